"""Traces as JSON files. docs/api.md describes the format."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from .tools.toolbox import DEFAULT_TOOLS, Toolbox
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


def with_shared(steps: Sequence[Step]) -> Iterator[tuple[Step, int]]:
    """Each step, and how many of its messages the step before sent. A file holds those once."""
    previous: tuple[Message, ...] = ()
    for step in steps:
        yield step, len(previous) if step.messages[: len(previous)] == previous else 0
        previous = step.messages


def _own_tools(trace: Trace) -> tuple[str, ...] | None:
    tools = trace.setup.tools
    if tools is None:
        return trace.lost_tools
    return None if list(tools) == DEFAULT_TOOLS else tuple(Toolbox(tools).by_name)


def _tools_in_prompt(trace: Trace) -> tuple[str, ...] | None:
    """For a file with no "tools" key: those that its prompt names, if they are not the default."""
    prompt = (
        trace.steps[0].messages[0]["content"] if trace.steps and trace.steps[0].messages else ""
    )
    _, has_menu, menu = prompt.partition("Available tools:")
    names = tuple(re.findall(r"(?m)^- (\w+)\(", menu))
    return names if has_menu and names != tuple(Toolbox(None).by_name) else None


def save_trace(trace: Trace, path: str | os.PathLike[str]) -> None:
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}. Make it, or save elsewhere.")
    steps = [
        {**vars(step), "shared": shared, "messages": step.messages[shared:]}
        for step, shared in with_shared(trace.steps)
    ]
    record = {"format": FORMAT, **vars(trace), "steps": steps}
    del record["setup"], record["lost_tools"]
    if (names := _own_tools(trace)) is not None:
        record["tools"] = names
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
            record["lost_tools"] = record.get("tools")
            trace = _restore_messages(TypeAdapter(Trace).validate_python(record), shared)
            return (
                trace if "tools" in record else replace(trace, lost_tools=_tools_in_prompt(trace))
            )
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
