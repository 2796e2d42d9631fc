"""Ranked full-text search over a folder, with SQLite's FTS5."""

import os
import re
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

REFERENCE = Path(__file__).parents[1] / "data" / "reference"
PASSAGE = 600  # characters; a small model loses its way in more
MAX_FILE = 20_000_000  # bytes
MAX_TERMS = 64

HAN = "\u3040-\u30ff\u3400-\u9fff"
HEADING = re.compile(r"(?ms)^```.*?^```|^#{1,6}[ \t]+([^\n]+)")  # a # in a code block is no heading
SENTENCE = re.compile(
    rf"(?s).{{1,{PASSAGE}}}?(?:[.!?](?=\s)|[。！？]|\n(?=\n)|\Z)|.{{1,{PASSAGE}}}"
)
STOP_WORDS = frozenset(
    "a an and are at by did do does for from how in is it its of on or s the to was were what "
    "when where which who whose why with".split()
)
# A question asks for "the depth", and a text says "57 metres deep".
MEASURES = {
    "height": "high tall",
    "length": "long",
    "width": "wide",
    "depth": "deep",
    "age": "old aged",
    "speed": "fast",
    "price": "cost costs",
    "population": "inhabitants residents",
}
MEASURE_OF = {word: measure for measure, words in MEASURES.items() for word in words.split()}


def search_in(folder: str | os.PathLike[str]) -> Callable[[str], str]:
    """A `search` tool over the .md and .txt files in a folder and its subfolders."""
    import sqlite3

    root = Path(folder).expanduser()
    if not root.is_dir():
        raise FileNotFoundError(f"There is no folder {root.resolve()}. Check the path.")
    lock = threading.Lock()  # widgets search from their own threads
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute("CREATE VIRTUAL TABLE page USING fts5(title, opening, body, tokenize='porter')")
    passages = list(_read_folder(root))
    if not passages:
        raise ValueError(f"{root.resolve()} has no readable .md or .txt file with text. Add one.")
    index.executemany(
        "INSERT INTO page VALUES (?, ?, ?)",
        ((_spaced(title), _spaced(text[:24]), _spaced(text)) for title, text in passages),
    )

    def search(query: str) -> str:
        """Look up a name or topic."""
        with lock:
            # A passage that has the words in its title, or opens with them, is about them.
            best = index.execute(
                "SELECT rowid FROM page WHERE page MATCH ? ORDER BY bm25(page, 10, 3, 1) LIMIT 1",
                [_any_of(query)],
            ).fetchone()
        if best is None:
            return "Nothing was found. Try other words."
        return present(query, *passages[best[0] - 1])

    weakref.finalize(search, index.close)
    return search


@cache
def _reference() -> Callable[[str], str]:
    return search_in(REFERENCE)


def search(query: str) -> str:
    """Look up a name or topic."""
    return _reference()(query)


def _read_folder(root: Path) -> Iterator[tuple[str, str]]:
    unreadable = []
    for folder, subfolders, names in os.walk(root, onerror=lambda e: unreadable.append(str(e))):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            try:
                if path.suffix.lower() in (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx"):
                    raise ValueError("not plain text")
                if path.suffix.lower() in (".md", ".markdown", ".txt"):
                    yield from _passages(path.stem, _read_text(path))
            except (OSError, ValueError) as error:
                why = "not UTF-8" if isinstance(error, UnicodeError) else error
                unreadable.append(f"{path.relative_to(root)} ({why})")
    if unreadable:
        advice = "Save them as UTF-8 .txt or .md files to search them."
        warnings.warn(f"search_in left out: {', '.join(unreadable)}. {advice}", stacklevel=3)


def _read_text(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_FILE:
        raise ValueError(f"not a file of at most {MAX_FILE // 10**6} MB")
    text = path.read_text(encoding="utf-8-sig")
    if "\0" in text:
        raise ValueError("not plain text")
    return text


def _passages(title: str, text: str) -> Iterator[tuple[str, str]]:
    """Split at headings, then between sentences. Each passage has its heading or file's name."""
    start = 0
    for heading in [*(match for match in HEADING.finditer(text) if match[1]), None]:
        section = text[start : heading.start() if heading else None].strip()
        passage = ""
        for sentence in SENTENCE.findall(section) if len(section) > PASSAGE else [section]:
            new_paragraph = sentence.startswith("\n") and len(passage) > PASSAGE // 3
            if passage.strip() and (new_paragraph or len(passage) + len(sentence) > PASSAGE):
                yield title, " ".join(passage.split())
                passage = ""
            passage += sentence
        if passage.strip():
            yield title, " ".join(passage.split())
        if heading:
            title, start = heading[1].strip(), heading.end()


def _spaced(text: str) -> str:
    """Chinese has no spaces, so each character is indexed as a word."""
    return text if text.isascii() else re.sub(f"([{HAN}])", r" \1 ", text)


def _words(text: str) -> list[str]:
    return re.findall(rf"[{HAN}]+|[^\W_{HAN}]+", text[:2000].lower())


def _terms(words: list[str]) -> list[str]:
    """The words worth searching for. Chinese is cut into overlapping pairs of characters."""
    terms: list[str] = []
    for word in [word for word in words if word not in STOP_WORDS] or words:
        chinese = len(word) > 1 and re.match(f"[{HAN}]", word)
        terms += map("".join, pairwise(word)) if chinese else [word]
    return terms[:MAX_TERMS]


def _any_of(query: str) -> str:
    """An FTS5 query. Every term is quoted, so no punctuation or keyword has a meaning."""
    words = _words(query)
    phrase = [" ".join(words)] if len(words) > 1 else []  # the exact phrase earns extra
    return " OR ".join(f'"{_spaced(term)}"' for term in phrase + _terms(words)) or '""'


def present(query: str, title: str, text: str) -> str:
    """The passage, and then the one sentence that fits best: a small model leans on the last."""

    topic = set(_terms(_words(title)))  # every sentence is about this, so it tells none apart

    def stems(words: str) -> set[str]:
        return {MEASURE_OF.get(term, term)[:4] for term in set(_terms(_words(words))) - topic}

    wanted, sentences = stems(query), SENTENCE.findall(text)
    fits = [len(wanted & stems(sentence)) for sentence in sentences]
    if len(sentences) < 2 or fits.count(max(fits)) > 1:
        return f"{title}: {text}"
    return f"{title}: {text} Best match: {sentences[fits.index(max(fits))].strip()}"
