"""Traces as JSON files. docs/api.md describes the format."""

import json
import os
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from .trace import Message, Step, Trace

FORMAT = 1
MAX_BYTES = 200_000_000


def write_atomically(path: Path, text: str) -> None:
    """Replace the file in one move, so that a crash leaves either the old text or the new."""
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        # Half an emoji cannot be UTF-8. Its backslash form is also its JSON form.
        with draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_trace(trace: Trace, path: str | os.PathLike[str]) -> None:
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Make it, or save elsewhere.")
    steps = []
    previous: tuple[Message, ...] = ()
    for step in trace.steps:
        # Each step resends the messages of the one before. Storing them once keeps files small.
        shared = len(previous) if step.messages[: len(previous)] == previous else 0
        steps.append({**vars(step), "shared": shared, "messages": step.messages[shared:]})
        previous = step.messages
    record = {"format": FORMAT, **vars(trace), "steps": steps}
    del record["setup"]
    write_atomically(path, json.dumps(record, ensure_ascii=False, default=vars) + "\n")


def load_trace(path: str | os.PathLike[str]) -> Trace:
    from pydantic import TypeAdapter, ValidationError

    path = Path(path).expanduser()
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES // 10**6} MB, too large to be a trace.")
    try:
        record = json.loads(path.read_bytes())
        version = record.pop("format")
        if version < 1:
            raise ValueError("its format number is below 1")
        if version == FORMAT:
            shared = [step.pop("shared") for step in record["steps"]]
            if any(step.keys() != vars(Step()).keys() for step in record["steps"]):
                raise ValueError("a step has missing or unknown fields")
            return _restore_messages(TypeAdapter(Trace).validate_python(record), shared)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise ValueError(
            f"{path} is damaged or is not a minireact trace ({cause}). "
            "Open another copy, or save the run again."
        ) from None
    raise ValueError(
        f"{path} is in trace format {version!r}, and this minireact reads format {FORMAT}. "
        "Upgrade to a newer minireact to open it."
    )


def _restore_messages(trace: Trace, shared_counts: list[int]) -> Trace:
    steps: list[Step] = []
    for step, shared in zip(trace.steps, shared_counts, strict=True):
        previous = steps[-1].messages if steps else ()
        if not 0 <= shared <= len(previous):
            raise ValueError("a step shares messages that are not there")
        if not all(
            isinstance(m["role"], str) and isinstance(m["content"], str) for m in step.messages
        ):
            raise ValueError("a message's role or content is not text")
        steps.append(replace(step, messages=previous[:shared] + step.messages))
    return replace(trace, steps=tuple(steps))
