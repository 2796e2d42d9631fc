"""Worked examples. A small model imitates them, so each question gets those most like it.

An example is one line: question -> call -> result -> answer. It may have more calls and
results, and a call or the answer may open with a thought: "I must add. => calculator(…)".
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from ..tools import Toolbox
from ..trace import Reply, Step, Trace
from .reader import parse_reply

BANK = Path(__file__).parents[1] / "data" / "examples.txt"
SHOWN = 3
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
NAME = re.compile(r"(?:\b[Tt]he )?(?<!^)(?<![.?!:] )\b[A-Z][\w-]+(?: [A-Z][\w-]+)*")
WORD = re.compile(r"'s\b|[\u3400-\u9fff]|\w+|[-+*/×÷^%]")


@lru_cache(maxsize=1024)
def read_example(line: str) -> Trace:
    question, *parts = (part.strip() for part in line.split(" -> "))
    if len(parts) % 2 == 0:
        parts += parts[-1:]  # with no answer given, the last result is the answer
    steps = []
    for move, result in zip(parts[:-1:2], parts[1::2], strict=True):
        thought, _, call = move.rpartition(" => ")
        if action := parse_reply(f"Action: {call}").action:
            reply = Reply(thought or f"I need to use {action.tool}.", (action,))
            steps.append(Step(reply=reply, observations=(result,)))
    if not parts or len(steps) < len(parts) // 2:
        raise ValueError(
            f"I cannot read the example {line!r}. "
            'Write it like this: What is 2 + 3? -> calculator("2 + 3") -> 5'
        )
    thought, _, answer = parts[-1].rpartition(" => ")
    last = Step(reply=Reply(thought or "I have the answer.", final=answer))
    return Trace(question, steps=(*steps, last))


def shape(question: str) -> set[str]:
    """A question's words and word pairs. Names and numbers are masked: they don't shape a plan."""
    masked = NAME.sub(" NAME ", NUMBER.sub("0", question[:1000].replace("’", "'")))
    words = WORD.findall(masked.lower())
    return {*words, *map(" ".join, pairwise(["^", *words, "$"]))}


class Shelf:
    """Examples, ranked by TF-IDF cosine: sharing a rare word counts for more than sharing "the"."""

    def __init__(self, examples: Sequence[Trace]) -> None:
        self.examples = examples
        shapes = [shape(example.question) for example in examples]
        counts = Counter(feature for features in shapes for feature in features)
        weight = {feature: math.log(1 + len(shapes) / n) ** 2 for feature, n in counts.items()}
        self.index: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, features in enumerate(shapes):
            length = math.sqrt(math.fsum(weight[feature] for feature in features))
            for feature in features:
                self.index[feature].append((number, weight[feature] / length))

    def closest(self, question: str) -> list[Trace]:
        """The best match comes last, because a model leans most on what it read last."""
        scores = [0.0] * len(self.examples)
        for feature in sorted(shape(question)):  # a fixed order, so that sums never vary
            for number, weight in self.index.get(feature, ()):
                scores[number] += weight
        ranked = sorted(range(len(scores)), key=scores.__getitem__)
        return [self.examples[number] for number in ranked[-SHOWN:]]


@cache
def bank() -> tuple[str, ...]:
    lines = BANK.read_text(encoding="utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


@lru_cache(maxsize=32)
def _shelf(lines: tuple[str, ...], tool_names: frozenset[str]) -> Shelf:
    def usable(example: Trace) -> bool:
        return all(a.tool in tool_names for step in example.steps for a in step.reply.actions)

    return Shelf(list(filter(usable, map(read_example, lines))))


def choose_examples(question: str, tools: Toolbox, given: Sequence[str] | None) -> list[Trace]:
    """Pick from the tools' own examples, and from those given or else the bank."""
    lines = bank() if given is None else (given,) if isinstance(given, str) else tuple(given)
    for line in (*tools.examples, *(() if given is None else lines)):
        for step in read_example(line).steps:
            if step.reply.action and step.reply.action.tool not in tools.by_name:
                raise ValueError(
                    f"The example {line!r} calls {step.reply.action.tool}, which is not among "
                    "the tools. Add the tool, or correct the name."
                )
    return _shelf(lines + tools.examples, frozenset(tools.by_name)).closest(question)
