"""The package's own source, read as it is now, so that what a lesson shows cannot drift."""

import inspect
from functools import cache
from textwrap import dedent
from typing import Any

from ..agent import agent_loop
from ..dialects.native import as_written
from ..trace import Step
from .colours import ORANGE, tint
from .html import MONO, Html, block, bold, div, note, pane, root, row, tag
from .marks import clip
from .run import step_lines

PHASES = ("ask", "parse", "act", "remember")


def _listing(lines: list[str], first: int, stressed: range = range(0)) -> Html:
    drawn = []
    for number, line in enumerate(lines, first):
        style = f"{tint(ORANGE, 0.28)};font-weight:bold" if number in stressed else ""
        gutter = f"{'▶' if number in stressed else ' '}{number:3}  "
        code = tag("i", "opacity:0.8", line) if line.lstrip().startswith("#") else line
        drawn.append(div(style, tag("span", "opacity:0.6;user-select:none", gutter), code))
    return div(f"{MONO};font-size:0.85em;white-space:pre;overflow-x:auto", *drawn)


def show_source(thing: Any, numbered: bool = True) -> Html:
    """Draw a module, class or function."""
    text = dedent(inspect.getsource(thing))
    listing = _listing(text.splitlines(), 1) if numbered else tag("pre", MONO, text)
    return root(row(pane(thing.__name__, listing)))


@cache
def loop_pane(phase: str) -> Html:
    """The loop, with the paragraph that `phase` runs stressed. Its comment names it."""
    source, first = inspect.getsourcelines(agent_loop)
    top = next(n for n, line in enumerate(source) if line.lstrip().startswith("while"))
    lines, first = dedent("".join(source[top:])).splitlines(), first + top
    start = next(n for n, line in enumerate(lines) if f"# {phase.title()}." in line)
    end = [*lines, ""].index("", start)
    return pane(
        "agent.py", _listing(lines, first, range(first + start, first + end)), width=42, grow=3
    )


def phase_pane(phase: str, step: Step | None, number: int) -> Html:
    """What those lines made, in the step on show."""
    if step is None:
        return pane("No step yet", note("Press Step."), width=15)
    made: list[object]
    if phase == "ask":
        made = [note(f"{len(step.messages)} messages went to the model, and this came back:")]
        made.append(block(clip(as_written(step).strip(), 600)))
    elif phase == "parse":
        reply = step.reply
        found = {"thought": reply.thought, "action": reply.action, "final": reply.final}
        parts = (found | {"error": reply.error}).items()
        made = [block(bold(f"{name}: "), clip(str(part), 300)) for name, part in parts if part]
    elif phase == "act":
        nothing = note("A Final needs no tool." if step.reply.final else "The tool is running.")
        made = [block(clip(step.observation, 600)) if step.observation else nothing]
    else:
        made = [note("These lines join the history:"), *step_lines(step, limit=300)]
    return pane(f"Step {number}: {phase}", *made, width=15)
