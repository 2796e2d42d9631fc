"""Check an exercise, offline. Nothing here raises for a wrong answer, so a notebook runs on."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ..views.colours import BLUE, GREEN, GREY, RED
from ..views.html import Html, bold, callout, code, root, table
from ..views.marks import clip
from ..views.source import show_source
from . import solutions
from .exercises import EXERCISES, Exercise


@dataclass(frozen=True)
class Attempt:
    call: str
    expected: Any
    got: str
    right: bool


@dataclass(frozen=True, repr=False)
class Report:
    name: str
    attempts: list[Attempt]
    prints: bool  # whether the function calls print

    @property
    def passed(self) -> bool:
        return all(attempt.right for attempt in self.attempts)

    def __repr__(self) -> str:
        right = sum(attempt.right for attempt in self.attempts)
        return f"{self.name}: {right} of {len(self.attempts)} right"

    @property
    def empty(self) -> bool:
        return all(attempt.got == "None" for attempt in self.attempts)

    @property
    def advice(self) -> str:
        wrong = [attempt.got for attempt in self.attempts if not attempt.right]
        if self.empty and self.prints:
            return "Your function prints, but returns nothing. Write return in place of print."
        if self.empty:
            return "Your function returns nothing yet."
        if any(got.startswith("<re.Match") for got in wrong):
            return f"{self!r}. It returns a Match. match[1] is text, and bool(match) True or False."
        return f"{self!r}."

    def _repr_html_(self) -> str:
        rows = [
            [
                bold("✓" if a.right else "✗"),
                code(a.call),
                code(repr(a.expected)),
                code(clip(a.got, 300)),
            ]
            for a in self.attempts
        ]
        if self.passed:
            verdict = callout(GREEN, bold("✓ Solved. "), repr(self))
        else:
            ways = [code(f'hint("{self.name}")'), " or ", code(f'solution("{self.name}")')]
            colour = GREY if self.empty else RED
            verdict = callout(colour, bold("Not yet. "), self.advice, " For help, run ", *ways, ".")
        return root(verdict, table(["", "Call", "Expected", "Yours"], rows))


def _find(exercise: object) -> tuple[str, Exercise]:
    name = exercise if isinstance(exercise, str) else getattr(exercise, "__name__", "")
    if name not in EXERCISES:
        raise ValueError(
            "That is not one of the exercises. Keep the name that the lesson gave your function, "
            "and pass it without calling it: check(name), not check(name(…))."
        )
    return name, EXERCISES[name]


def check(function: Callable[..., Any]) -> Report:
    """Try your function on its exercise's cases."""
    name, exercise = _find(function)
    if not callable(function):
        raise TypeError(f"Pass the function itself, without quotes: check({name}).")
    attempts = []
    for *arguments, expected in exercise.cases:
        shown = (getattr(argument, "__name__", None) or repr(argument) for argument in arguments)
        try:
            result = function(*deepcopy(arguments))
            got, right = repr(result), bool(result == expected)
        except Exception as error:
            got, right = f"raised {type(error).__name__}: {error}", False
        attempts.append(Attempt(f"{name}({', '.join(shown)})", expected, got, right))
    names_used = getattr(getattr(function, "__code__", None), "co_names", ())
    return Report(name, attempts, "print" in names_used)


def hint(exercise: str | Callable[..., Any]) -> Html:
    return root(callout(BLUE, bold("Hint: "), _find(exercise)[1].hint))


def solution(exercise: str | Callable[..., Any]) -> Html:
    return show_source(getattr(solutions, _find(exercise)[0]), numbered=False)
