"""A calculator that cannot run code: simpleeval walks the expression's syntax tree."""

import ast
import math
import operator
import re
from typing import Any

MAX_LENGTH = 1_000  # characters in an expression
MAX_DIGITS = 1_000  # in a power
SYMBOLS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "（": "(", "）": ")"})
THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!,?\d)")
HELP = "Use only numbers and + - * / ** ( ). If a number is missing, find it first."


def _power(base: float, exponent: float) -> float:
    if base and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    return math.pow(base, exponent) if base < 0 and exponent % 1 else base**exponent


OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS: dict[str, Any] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda number, places=0: round(number, max(places, -MAX_DIGITS)),
    **{name: getattr(math, name) for name in ("sqrt", "log", "sin", "cos", "tan", "floor", "ceil")},
}


def calculator(expression: str) -> str:
    """Work out arithmetic on numbers."""
    from simpleeval import InvalidExpression, SimpleEval

    if len(expression) > MAX_LENGTH:
        raise ValueError(f"The expression is over {MAX_LENGTH:,} characters. Do it in parts.")
    text = expression.translate(SYMBOLS).strip().removesuffix("=")
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", "*", text)
    if ", " in text or not re.search("min|max", text):  # in max(100,200) it parts two arguments
        text = THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    if re.search(r"\d%\s*[-+]", text):  # to Python, 10% + 5 is the remainder of 10 / 5
        raise ValueError("Write a percentage as a fraction, such as 10 / 100.")
    try:
        if not re.fullmatch(r"[\w\s.,+\-*/%()]+", text):
            raise SyntaxError
        evaluator = SimpleEval(OPERATORS, FUNCTIONS, {"pi": math.pi, "e": math.e})
        for node in (ast.Attribute, ast.IfExp, ast.BoolOp):
            del evaluator.nodes[node]
        result = evaluator.eval(text, ast.parse(text, mode="eval").body)
        if type(result) not in (int, float):
            raise TypeError
        if abs(result) >= 10**MAX_DIGITS or result != result:
            raise OverflowError
    except OverflowError:
        raise ValueError("That number is too large. Use smaller numbers.") from None
    except ZeroDivisionError:
        raise ValueError("That divides by zero.") from None
    except (InvalidExpression, SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"I cannot work out {expression!r:.80}. {HELP}") from None
    # 15 digits hide binary rounding, so that 0.1 + 0.2 is 0.3.
    return str(result) if isinstance(result, int) else f"{result + 0.0:.15g}"
