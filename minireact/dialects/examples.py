"""Worked examples. A small model imitates them, so each question gets those most like it.

An example is one line: question -> call -> result -> answer. It may have more calls and
results, and a call or the answer may open with a thought: "I must add. => calculator(…)".
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from ..tools import Toolbox
from ..trace import Reply, Step, Trace
from .reader import parse_reply
from .shelf import SHOWN, Shelf, plan

BANK = Path(__file__).parents[1] / "data" / "examples.txt"
# One example alone is copied word for word. These, on other tools, show which parts should change.
PADDING = (
    'How do you say dog in French? -> translate("dog") -> chien',
    'What is the postcode of Pike Mill? -> postcode("Pike Mill") -> 4471',
)


@lru_cache(maxsize=1024)
def read_example(line: str) -> Trace:
    question, *parts = (part.strip() for part in line.split(" -> "))
    if len(parts) % 2 == 0:
        parts += parts[-1:]  # with no answer given, the last result is the answer
    steps = []
    for move, result in zip(parts[:-1:2], parts[1::2], strict=True):
        thought, _, call = move.rpartition(" => ")
        if action := parse_reply(f"Action: {call}").action:
            reply = Reply(thought or f"I must call the {action.tool} tool.", (action,))
            steps.append(Step(reply=reply, observations=(result,)))
    no_result = len(parts) == 1 and parse_reply(f"Action: {parts[0]}").action
    if not parts or no_result or len(steps) < len(parts) // 2:
        raise ValueError(
            f"I cannot read the example {line!r}. "
            'Write it like this: What is 2 + 3? -> calculator("2 + 3") -> 5'
        )
    thought, _, answer = parts[-1].rpartition(" => ")
    last = Step(reply=Reply(thought or f"The tool gave the answer, {answer}.", final=answer))
    return Trace(question, steps=(*steps, last))


@cache
def bank() -> tuple[Trace, ...]:
    lines = BANK.read_text(encoding="utf-8").splitlines()
    return tuple(read_example(line) for line in lines if line and not line.startswith("#"))


@lru_cache(maxsize=32)
def _shelf(own: tuple[str, ...], with_bank: bool, tool_names: frozenset[str]) -> Shelf:
    for line in own:
        if missing := set(plan(read_example(line))) - tool_names:
            raise ValueError(
                f"The example {line!r} calls {min(missing)}, which is not among the tools. "
                "Add the tool, or correct the name."
            )
    usable = [example for example in bank() if with_bank and tool_names.issuperset(plan(example))]
    return Shelf(usable, [read_example(line) for line in own])


def choose_examples(question: str, tools: Toolbox, given: Sequence[str] | None) -> list[Trace]:
    """Pick from the tools' own examples, and from those given or else the bank."""
    lines = (given,) if isinstance(given, str) else tuple(given or ())
    shelf = _shelf(lines + tools.examples, given is None, frozenset(tools.by_name))
    chosen = shelf.closest(question)
    if not tools.by_name or (given is not None and not chosen):
        return chosen
    return [*map(read_example, PADDING[: max(0, SHOWN - len(chosen))]), *chosen]
