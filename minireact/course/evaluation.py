"""Score an agent on questions whose answers are known."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from ..agent import agent_loop
from ..models import Model, ModelError
from ..trace import Trace

QUESTIONS = Path(__file__).parents[1] / "data" / "questions"
Question = Mapping[str, Any] | tuple[str, Any]


def question_set(name: str = "tuning") -> tuple[list[dict[str, str]], Path]:
    """A bundled list of questions, and the folder of documents that answers them."""
    if name not in ("tuning", "unseen"):
        raise ValueError(f'There is no question set {name!r}. Use "tuning" or "unseen".')
    return json.loads((QUESTIONS / f"{name}.json").read_bytes()), QUESTIONS / name


def is_right(answer: str | None, expected: str) -> bool:
    """Whether the expected words stand in the answer, whole: 1,214 is 1214, but 12140 is not."""

    def words(text: str) -> str:
        text = re.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b", "", text.casefold())
        pieces = re.findall(
            r"(?:(?<![\w)])-)?\d+(?:\.\d+)?|[\u3400-\u9fff]|[^\W\d\u3400-\u9fff]+", text
        )
        return f" {' '.join(pieces or text.split())} "

    return answer is not None and words(expected) in words(answer)


@dataclass(frozen=True)
class Result:
    trace: Trace
    expected: str
    kind: str = ""
    error: str = ""  # why the model could not reply, if it could not

    @property
    def right(self) -> bool:
        return is_right(self.trace.answer, self.expected)


@dataclass(repr=False)
class Scores:
    """One set-up's results. `planned` is more than their number if it was stopped early."""

    name: str
    planned: int
    results: list[Result] = field(default_factory=list)
    stopped: str = ""  # why

    @property
    def right(self) -> int:
        return sum(result.right for result in self.results)

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.right]

    @property
    def accuracy(self) -> float:
        return self.right / len(self.results) if self.results else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Where the true accuracy lies, 95 times in 100: Wilson's score interval."""
        count, z = len(self.results), 1.96
        centre = self.right + z * z / 2
        spread = z * math.sqrt(self.right * (1 - self.accuracy) + z * z / 4)
        low, high = (centre - spread) / (count + z * z), (centre + spread) / (count + z * z)
        return max(0, low), min(1, high)

    @property
    def costs(self) -> tuple[float, float, float]:
        """The mean steps, tokens and seconds for a question."""
        runs = [result.trace.steps for result in self.results] or [()]
        return (
            fmean(len(steps) for steps in runs),
            fmean(sum(sum(step.token_counts) for step in steps) for steps in runs),
            fmean(sum(step.seconds for step in steps) for steps in runs),
        )

    def __repr__(self) -> str:
        return f"<Scores {self.name!r}: {self.right} of {len(self.results)}>"

    def _ipython_display_(self) -> None:
        from IPython.display import display

        from ..widgets import Scoreboard

        display(Scoreboard(self))


def evaluate(
    questions: Iterable[Question],
    name: str = "",
    *,
    model: Model | None = None,
    tools: Any = None,
    dialect: str = "text",
    max_steps: int = 5,
    nonce: str = "",
    examples: Any = None,
) -> Scores:
    """Run the agent on each (question, answer). If you interrupt it, you get the scores so far."""
    from tqdm.auto import tqdm

    tasks = [_read_question(item) for item in questions]
    starts = [Trace(question, dialect, max_steps, nonce) for question, _, _ in tasks]
    if not tasks:
        raise ValueError('There are no questions. Try [("What is 6 * 7?", "42")].')
    scores = Scores(name or dialect, len(tasks))
    quiet = not ("ipykernel" in sys.modules or sys.stderr.isatty())
    # A run from recordings ends within the delay, so a lesson's outputs stay the same.
    bar = tqdm(total=len(tasks), desc=scores.name, leave=False, delay=2, disable=quiet)
    with suppress(KeyboardInterrupt), bar:
        scores.stopped = "It was interrupted."
        for start, (_, expected, kind) in zip(starts, tasks, strict=True):
            trace, error = start.using(model, tools, examples), ""
            try:
                for event in agent_loop(trace):  # not resume, which would swallow the interrupt
                    trace = event.trace
            except ModelError as failure:
                error = str(failure)
            scores.results.append(Result(trace, expected, kind, error))
            bar.update()
            if error and [result.error for result in scores.results[-3:]] == [error] * 3:
                scores.stopped = f"The model failed three times running. {error}"
                return scores
        scores.stopped = ""
    return scores


def _read_question(item: Question) -> tuple[str, str, str]:
    match item:
        case {"question": str(question), "answer": answer, **rest} if str(answer).strip():
            return question, str(answer), str(rest.get("kind", ""))
        case (str(question), answer) if str(answer).strip():
            return question, str(answer), ""
    raise ValueError(f'I cannot read {item!r:.80}. Give a pair such as ("What is 6 * 7?", "42").')
