"""Replies that the local model really gave, keyed by the whole request."""

import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

from ..trace import Message
from .local import LocalModel
from .protocol import ModelError, Note

RECORDINGS = Path(__file__).parents[1] / "data" / "recordings.jsonl"


@cache
def _recordings() -> dict[str, dict[str, Any]]:
    lines = RECORDINGS.read_text(encoding="utf-8").splitlines()
    return {recording["request"]: recording for recording in map(json.loads, lines)}


class RecordedModel:
    """Replays a request that was recorded, and asks the same model live for any other."""

    takes_tools = True

    def __init__(self, fall_through: bool = True) -> None:
        self.live, self.fall_through = LocalModel(), fall_through

    def __call__(self, messages: list[Message], tools: list[Any] | None = None) -> Iterator[str]:
        from hashlib import sha256

        request = json.dumps([self.live.name, messages, tools or None], sort_keys=True)
        key = sha256(request.encode()).hexdigest()[:24]
        recordings = _recordings()
        recording = recordings.get(key)
        # Only `python -m minireact.course.record` sets this.
        if os.environ.get("MINIREACT_RECORDING"):
            recording = recordings[key] = recording or self._record(key, messages, tools)
            with RECORDINGS.open("a", encoding="utf-8") as file:
                file.write(json.dumps(recording) + "\n")
        if recording is None:
            if not self.fall_through:
                raise ModelError("That request was not recorded: use the live model.")
            yield from self.live(messages, tools)
            return
        facts = {k: tuple(v) if isinstance(v, list) else v for k, v in recording["facts"].items()}
        yield Note(**facts, source="recorded", model=self.live.name)
        yield from recording["chunks"]

    def _record(self, key: str, messages: list[Message], tools: list[Any] | None) -> dict[str, Any]:
        started = perf_counter()
        chunks = list(self.live(messages, tools))
        facts: dict[str, Any] = {"seconds": round(perf_counter() - started, 2)}
        for chunk in chunks:
            facts |= getattr(chunk, "facts", {})
        kept = {
            name: fact for name, fact in facts.items() if fact and name not in ("source", "model")
        }
        return {"request": key, "facts": kept, "chunks": [chunk for chunk in chunks if chunk]}
