"""Scores as a table with a chart in it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .colours import BLUE, GREY, RED, tint
from .html import Html, bold, callout, div, note, pane, row, table

if TYPE_CHECKING:
    from ..course.evaluation import Scores


def _bar(scores: "Scores") -> Html:
    low, high = scores.interval
    bar = div(f"width:{scores.accuracy:.1%};height:13px;{tint(BLUE, 0.85)}")
    ends = "border-left:2px solid;border-right:2px solid;box-sizing:border-box;padding:3px 0"
    whisker = div(
        f"margin-left:{low:.1%};width:{high - low:.1%};{ends}", div("border-top:2px solid")
    )
    return div(f"min-width:8em;{tint(GREY, 0.14)}", bar, whisker)


def score_table(all_scores: Sequence["Scores"]) -> Html:
    rows, warnings = [], []
    for scores in all_scores:
        (low, high), (steps, tokens, seconds) = scores.interval, scores.costs
        rows.append(
            [
                bold(scores.name),
                f"{scores.right} of {len(scores.results)}",
                _bar(scores),
                f"{scores.accuracy:.0%} ({low:.0%} to {high:.0%})",
                f"{steps:.1f}",
                f"{tokens:,.0f}",
                f"{seconds:.1f}",
            ]
        )
        if scores.stopped:
            done = f"{scores.name} ran {len(scores.results)} of {scores.planned} questions. "
            warnings.append(callout(RED, done, scores.stopped))
    header = ["Set-up", "Right", "0 to 100%", "Accuracy", "Steps", "Tokens", "Seconds"]
    sources = {step.source for s in all_scores for r in s.results for step in r.trace.steps}
    key = note(
        "The line under each bar is the 95% interval. Steps, tokens and seconds are means for one "
        f"question. Replies: {', '.join(sorted(sources)) or 'none'}."
    )
    return row(pane("Scores", div("overflow-x:auto", table(header, rows)), key, *warnings))
