"""JavaScript's String.match, on Python's re. The two agree on most syntax; here is the rest."""

import re
from functools import lru_cache
from typing import Any

SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
NOT_LINE_END = "[^\n\r\u2028\u2029]"
SHORTHANDS = {"d": "0123456789", "s": SPACES, "w": "0-9A-Za-z_"}
ESCAPE = r"\\(?:x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|c[A-Za-z]|k<\w+>|\d+|[\s\S])"
PIECE = re.compile(
    rf"{ESCAPE}|\[(?:\\[\s\S]|[^\]\\])*\]|\(\?<(?![=!])|\(\?(?![:=!<])|[*+?]\+|\{{(?=,)|[\s\S]"
)
CLASS_ITEM = re.compile(rf"\\[dswDSW]|(?:{ESCAPE}|[\s\S])(?:-(?!\\[dswDSW])(?:{ESCAPE}|[\s\S]))?")


class MatchArray(list[Any]):
    """What match returns without g: [whole match, group 1, …] with index, input and groups."""

    index: int  # type: ignore[assignment]  # JavaScript's name hides list.index
    input: str
    groups: dict[str, str | None] | None
    spans: list[tuple[int, int] | None]  # not in JavaScript: positions for Python's slices


def js_match(text: str, pattern: str, flags: str = "") -> Any:
    """text.match(/pattern/flags): a MatchArray, or with g a list of whole matches, or None."""
    compiled, units = _compile(pattern, flags), _to_units(text)
    if "g" in flags:
        found, position = [], 0
        while position <= len(units) and (match := compiled.search(units, position)):
            found.append(_from_units(match[0]))
            position = match.end() + (not match[0])
        return found or None
    match = compiled.search(units)
    if match is None:
        return None
    result = MatchArray(group and _from_units(group) for group in (match[0], *match.groups()))
    result.index, result.input = match.start(), text
    result.groups = {name: result[number] for name, number in compiled.groupindex.items()} or None
    result.spans = [
        (len(_from_units(units[:start])), len(_from_units(units[:end]))) if start >= 0 else None
        for start, end in map(match.span, range(len(result)))
    ]
    return result


def js_trim(text: str) -> str:
    return text.strip(SPACES)


def _to_units(text: str) -> str:
    """JavaScript counts UTF-16 units, so to it an emoji is two characters."""

    def halves(match: re.Match[str]) -> str:
        high, low = divmod(ord(match[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return re.sub("[\U00010000-\U0010ffff]", halves, text)


def _from_units(units: str) -> str:
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


@lru_cache(maxsize=64)
def _compile(pattern: str, flags: str) -> re.Pattern[str]:
    if set(flags) - set("gims"):
        raise ValueError(f"js_match knows the flags g, i, m and s, but got {flags!r}.")
    anchors = {"^": f"(?<!{NOT_LINE_END})", "$": f"(?!{NOT_LINE_END})"}
    differences = {
        ".": r"[\s\S]" if "s" in flags else NOT_LINE_END,
        **(anchors if "m" in flags else {"$": r"\Z"}),
        "(?<": "(?P<",
        r"\b": r"(?a:\b)",
        r"\B": r"(?!(?a:\b))",
        r"[\s\S]": r"[\s\S]",
    }

    def translate(match: re.Match[str]) -> str:
        piece = match[0]
        if piece in differences:
            return differences[piece]
        if piece in ("(?", "*+", "++", "?+"):
            raise re.error("JavaScript does not have this syntax", pattern, match.start())
        if piece == "{" and pattern.startswith(",", match.end()):
            return r"\{"
        return _char_class(piece) if piece[0] == "[" and piece[1:] else _escape(piece)

    return re.compile(PIECE.sub(translate, _to_units(pattern)), re.I if "i" in flags else 0)


def _escape(piece: str) -> str:
    if piece[0] != "\\" or len(piece) == 1:
        return piece
    letter = piece[1]
    if letter in "dswDSW":
        return f"[{'^' * letter.isupper()}{SHORTHANDS[letter.lower()]}]"
    if letter == "k" and piece[2:]:
        return f"(?P={piece[3:-1]})"
    if letter == "c" and piece[2:]:
        return re.escape(chr(ord(piece[2]) % 32))
    # An escape that JavaScript does not know, such as \A, is only that letter.
    return piece if piece[2:] or letter in "bfnrtv0123456789" else re.escape(letter)


def _char_class(piece: str) -> str:
    """Python cannot nest [^…] in a class, so a class becomes a choice between its items."""
    negated = piece.startswith("[^")
    choices = []
    for item in CLASS_ITEM.findall(piece[1 + negated : -1]):
        if re.fullmatch(r"\\[dswDSW]", item):
            choices.append(_escape(item))
        else:
            ends = re.findall(rf"{ESCAPE}|[\s\S]", item)[::2]
            choices.append(
                f"[{'-'.join(_escape(end) if end[1:] else re.escape(end) for end in ends)}]"
            )
    return rf"(?:(?{'!' if negated else '='}{'|'.join(choices) or '(?!)'})[\s\S])"
