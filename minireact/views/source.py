"""The package's own source, read as it is now, so that what a lesson shows cannot drift."""

import inspect
from functools import cache
from textwrap import dedent
from typing import Any

from ..agent import agent_loop
from .colours import ORANGE, tint
from .html import MONO, Html, div, pane, root, row, tag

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
    lines = [line.rstrip() for line in source]
    start = next(n for n, line in enumerate(lines) if f"# {phase.title()}." in line)
    end = [*lines, ""].index("", start)
    return pane("agent.py", _listing(lines, first, range(first + start, first + end)), width=46)
