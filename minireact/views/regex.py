"""A pattern at work. A group has one colour and number in the pattern, the text and the table."""

from typing import Any, NamedTuple

from ..regexes.pieces import Piece, pieces
from .colours import GREY, RED, group_style, tint
from .html import Html, block, bold, callout, code, join, note, pane, row, table
from .marks import MATCH, Mark, clip, marked, quoted

SEEN = f"border-bottom:3px dotted;{tint(GREY, 0.25)}"
FAULT = f"border-bottom:3px double rgb({RED});{tint(RED, 0.35)}"
MAX_ROWS = 60


class Trial(NamedTuple):
    """A pattern and a text, with what the sandbox's two jobs made of them."""

    pattern: str
    flags: str
    text: str
    start: int
    python: dict[str, Any]
    javascript: dict[str, Any]


def trial_view(trial: Trial) -> Html:
    parts = pieces(trial.pattern)
    if "error" in trial.python:
        result = _error(trial)
    elif trial.python["progress"]:
        result = _failure(trial, parts)
    else:
        result = _success(trial, parts)
    rows = [
        [code(clip(p.text, 60), style=_style(p)), clip(p.meaning, 200)] for p in parts[:MAX_ROWS]
    ]
    more = note(f"… and {len(parts) - MAX_ROWS} more pieces") if parts[MAX_ROWS:] else ""
    meaning = pane("The pattern, piece by piece", table([], rows), more)
    return join([row(pane("Matches", *result, width=24), meaning), _languages(trial)])


def _style(piece: Piece) -> str:
    for opened in reversed(piece.inside):
        if opened != "bundle":
            return SEEN if isinstance(opened, str) else group_style(opened)
    return ""


def _success(trial: Trial, parts: list[Piece]) -> list[Html]:
    in_pattern = [
        Mark((p.start, p.end), _style(p), str(p.inside[-1]) if p.kind == "group" else "")
        for p in parts
    ]
    marks = [Mark((0, trial.start), "opacity:0.5")]
    marks += [Mark(tuple(span), SEEN, "seen") for span in trial.python["seen"]]
    rows: list[list[object]] = []
    for count, spans in enumerate(trial.python["spans"], 1):
        for number, (start, end) in enumerate(spans[: max(0, 10 * MAX_ROWS - len(rows))]):
            style = group_style(number) if number else MATCH
            name = f"group {number} {trial.python['names'].get(str(number), '')}".strip()
            label = code(name if number else f"match {count}", style=style)
            if start < 0:
                rows.append([label, "", "took no part"])
                continue
            marks.append(Mark((start, end), style, str(number or "")))
            rows.append([label, f"{start} to {end}", quoted(trial.text[start:end])])
    drawn = [block(marked(trial.pattern, in_pattern)), block(marked(trial.text, marks))]
    if trial.python["seen"]:
        drawn.append(note("Dotted: seen by a look-ahead or look-behind, but not consumed."))
    drawn.append(table(["", "Position", "Text"], rows[:MAX_ROWS]))
    if rows[MAX_ROWS:] or (trial.python["more"] and "g" in trial.flags):
        drawn.append(note("There are more. Only the first are shown."))
    return drawn


def _failure(trial: Trial, parts: list[Piece]) -> list[Html]:
    length, (start, end) = trial.python["progress"]["length"], trial.python["progress"]["span"]
    stuck_end = next((piece.end for piece in parts if piece.end > length), length)
    in_pattern = [Mark((0, length), MATCH), Mark((length, stuck_end), FAULT, "✗")]
    in_text = [Mark((start, end), MATCH), Mark((end, min(end + 1, len(trial.text))), FAULT, "✗")]
    wanted = code(trial.pattern[length:stuck_end])
    met = quoted(trial.text[end : end + 12]) if trial.text[end:] else "the end of the text"
    how_far = ["It got as far as position ", end, ", then wanted ", wanted, " and met ", met, "."]
    if not length:
        how_far, in_text = ["Even its start, ", wanted, ", is nowhere in the text."], []
    return [
        block(marked(trial.pattern, in_pattern)),
        block(marked(trial.text, in_text)),
        callout(RED, bold("No match. "), *how_far),
    ]


def _error(trial: Trial) -> list[Html]:
    place = trial.python["position"]
    if place is None:
        return [callout(RED, bold("✗ "), trial.python["error"])]
    pointed = marked(trial.pattern + " ", [Mark((place, place + 1), FAULT, "✗")])
    words = f"at position {place} of the pattern: {trial.python['error']}."
    return [block(pointed), callout(RED, bold("Syntax error "), words)]


def _languages(trial: Trial) -> Html:
    def example(call: str, result: str) -> Html:
        return join([code(call), block(clip(result, 600))])

    result = trial.javascript.get("result") or f"No result: {trial.javascript['error']}"
    javascript = example(f"text.match(/pattern/{trial.flags})", result)
    search = example("re.search(pattern, text)", trial.python.get("search", "No result"))
    findall = example("re.findall(pattern, text)", trial.python.get("findall", "No result"))
    return row(pane("JavaScript", javascript), pane("Python", search, findall))
