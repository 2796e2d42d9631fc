"""The parts that every view is built from.

Text is escaped unless it is already Html, so nothing that a model, tool or user wrote can become
markup. Styles are inline, because an untrusted notebook drops style sheets.
"""

import re
from collections.abc import Iterable, Sequence
from html import escape

from .colours import GREY, tint

MONO = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace;font-size:0.92em"
WRAP = "white-space:pre-wrap;overflow-wrap:anywhere"
SURROGATE = re.compile("[\ud800-\udfff]")


class Html(str):
    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<a picture, drawn in a notebook>"


def join(parts: Iterable[object]) -> Html:
    def safe(part: object) -> str:
        # Half an emoji cannot be sent to a browser.
        return part if isinstance(part, Html) else SURROGATE.sub("\ufffd", escape(str(part)))

    return Html("".join(map(safe, parts)))


def tag(name: str, style: str, *children: object, **attributes: str) -> Html:
    attributes |= {"style": style} if style else {}
    written = "".join(f' {key.strip("_")}="{join([value])}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(children)}</{name}>")


def div(style: str, *children: object) -> Html:
    return tag("div", style, *children)


def root(*children: object) -> Html:
    style = "font-size:1.1em;line-height:1.45;text-align:left;width:100%"
    # Without these classes MathJax would typeset "$5 and $6".
    return tag("div", style, *children, class_="minireact tex2jax_ignore mathjax_ignore")


def row(*panes: object) -> Html:
    """Side by side where there is room, and stacked where there is not."""
    return div("display:flex;flex-wrap:wrap", *panes)


def pane(title: str, *children: object, width: int = 19, grow: int = 1) -> Html:
    border = f"border:1px solid rgba({GREY},0.45);border-radius:8px"
    style = f"flex:{grow} 1 {width}em;min-width:0;margin:3px;padding:8px 10px;{border}"
    return div(style, div("font-weight:bold;margin-bottom:6px", title), *children)


def callout(colour: str, *children: object, strength: float = 0.13) -> Html:
    edge = f"border-left:4px solid rgb({colour});border-radius:4px;padding:3px 8px;margin:4px 0"
    return div(f"{edge};{tint(colour, strength)};{WRAP}", *children)


def badge(text: str, colour: str = GREY) -> Html:
    shape = "border-radius:9px;padding:1px 7px;margin-right:5px;white-space:nowrap"
    return tag("span", f"{shape};font-size:0.8em;font-weight:bold;{tint(colour, 0.3)}", text)


def note(*children: object) -> Html:
    return div("font-size:0.88em;opacity:0.8;margin:3px 0", *children)


def bold(*children: object) -> Html:
    return tag("b", "", *children)


def code(*children: object, style: str = "") -> Html:
    return tag("span", f"{MONO};{WRAP};{style}", *children)


def block(*children: object, style: str = "") -> Html:
    box = f"padding:6px 8px;border-radius:4px;margin:4px 0;{tint(GREY, 0.09)}"
    return div(f"{MONO};{WRAP};{box};line-height:1.7;{style}", *children)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    # Divs, because Jupyter gives real tables its own alignment, stripes and type size.
    cell = f"display:table-cell;padding:3px 10px 3px 0;border-top:1px solid rgba({GREY},0.3)"
    cell += ";min-width:3em"
    lines = [[bold(title) for title in header]] if header else []
    drawn = (div("display:table-row", *(div(cell, c) for c in line)) for line in [*lines, *rows])
    return div("display:table;width:100%;font-size:0.92em;margin:4px 0", *drawn)
