"""What the sandbox runs. Each job takes and returns plain JSON values."""

import re
from itertools import islice
from typing import Any

from ..javascript import js_match
from .pieces import Piece, pieces

MAX_MATCHES = 100


def _compile(pattern: str, flags: str) -> re.Pattern[str]:
    bits = {"i": re.I, "m": re.M, "s": re.S}
    return re.compile(pattern, sum(bit for letter, bit in bits.items() if letter in flags))


def python(pattern: str, flags: str, text: str, start: int) -> dict[str, Any]:
    compiled = _compile(pattern, flags)
    matches = list(islice(compiled.finditer(text, start), MAX_MATCHES + 1))
    shown = matches[: MAX_MATCHES if "g" in flags else 1]
    rows = [match.groups("") or (match[0],) for match in matches[:MAX_MATCHES]]
    findall = [row if row[1:] else row[0] for row in rows]
    return {
        "spans": [[match.span(n) for n in range(compiled.groups + 1)] for match in shown],
        "names": {number: name for name, number in compiled.groupindex.items()},
        "more": len(matches) > MAX_MATCHES,
        "search": repr(matches[0] if matches else None),
        "findall": repr(findall)[:3000],
        "seen": _looked_at(pattern, flags, text, start, len(shown)),
        "progress": None if matches else _progress(pattern, flags, text, start),
    }


def javascript(pattern: str, flags: str, text: str, start: int) -> dict[str, Any]:
    found = js_match(text[start:], pattern, flags)
    if found is None:
        return {"result": "null"}
    items = ["undefined" if item is None else repr(item[:300]) for item in found[:MAX_MATCHES]]
    if "g" not in flags:
        items += [f"index: {found.index}", f"input: {found.input[:30] + '…' * (len(text) > 30)!r}"]
    return {"result": f"[{', '.join(items)}]"}


def _looked_at(pattern: str, flags: str, text: str, start: int, count: int) -> list[Any]:
    """Where each look-ahead or look-behind looked, found by giving it a group of its own."""
    parts, looks, renumbered, groups = [], [], {}, 0
    opened: list[Piece] = []
    for piece in pieces(pattern):
        written = piece.text
        groups += piece.kind == "group" or written in ("(?=", "(?<=")
        if piece.kind in ("group", "look", "bundle"):
            opened.append(piece)
        if piece.kind == "group":
            renumbered[f"\\{piece.inside[-1]}"] = f"\\{groups}"
        elif written in ("(?=", "(?<="):
            looks.append(groups)
            written += "("
        elif piece.kind == "close" and opened and opened.pop().text in ("(?=", "(?<="):
            written += ")"
        parts.append(renumbered.get(written, written))
    if not looks:
        return []
    try:
        matches = islice(_compile("".join(parts), flags).finditer(text, start), count)
        return [match.span(n) for match in matches for n in looks if match[n]]
    except re.error:  # the pieces of a verbose pattern may not be what they seem
        return []


def _progress(pattern: str, flags: str, text: str, start: int) -> dict[str, Any]:
    """The longest start of the pattern that does match, and where."""
    best = {"length": 0, "span": (start, start)}
    for piece in pieces(pattern):
        still_open = len(piece.inside) - (piece.kind == "close")
        shortest = piece.start + 1 if piece.kind == "text" else piece.end
        for length in range(shortest, piece.end + 1):
            head = pattern[:length]
            if "look" in piece.inside[:still_open]:  # consume it, to see how far the look got
                head = "(?:".join(head.rsplit("(?=", 1))
            try:
                match = _compile(head + ")" * still_open, flags).search(text, start)
            except re.error:
                continue
            if match and "|" in pattern[:length] and not match[0]:
                continue  # an empty branch matches anywhere, and shows nothing
            if match:
                best = {"length": length, "span": match.span()}
    return best
