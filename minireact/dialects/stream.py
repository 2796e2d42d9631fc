"""One call to a model: send the history, listen to the reply, and make a Step of it."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any, Literal, NamedTuple

from ..models import Model, ModelError, Note
from ..trace import Message, Step, Trace
from .reader import MAX_REPLY, too_long
from .text import Dialect

CUT_OFF = "Expected a whole reply, but it was cut off at the token limit. Be brief."


class ReplyStream:
    """Iterate over it to receive the reply chunk by chunk, then `parse` it."""

    def __init__(
        self, model: Model, history: list[Message], dialect: Dialect, trace: Trace
    ) -> None:
        self.model, self.dialect, self.trace = model, dialect, trace
        self.messages, self.tool_schemas = tuple(history), dialect.tool_schemas
        self.listener = dialect.listener()
        # These become fields of the Step. A model adds to them by sending a Note.
        self.facts: dict[str, Any] = {"model": getattr(model, "__name__", type(model).__name__)}
        self.reasoning: list[str] = []
        self.cut_off = False

    def __iter__(self) -> Iterator[str]:
        started, chunks = perf_counter(), None
        try:
            yield ""  # nothing yet, but the question is on its way
            chunks = self._call()
            for chunk in chunks:
                if isinstance(chunk, Note):
                    self._note(**chunk.facts)
                elif not isinstance(chunk, str):
                    raise ModelError(f"The model gave {type(chunk).__name__}. Make it give text.")
                elif chunk:
                    self.listener.hear(chunk)
                yield chunk
                if self.listener.done or self.listener.size > MAX_REPLY:
                    break
        except ModelError as error:
            error.trace = self.trace
            raise
        except Exception as error:
            message = f"The model failed with {type(error).__name__}: {error}"
            raise ModelError(message, self.trace) from error
        finally:
            if hasattr(chunks, "close"):
                chunks.close()  # type: ignore[union-attr]  # this is what stops the server
        self.facts.setdefault("seconds", round(perf_counter() - started, 3))

    def _call(self) -> Iterator[object]:
        if self.trace.next_output is not None:
            return iter([Note(source="learner", model=""), self.trace.next_output])
        messages = list(map(dict, self.messages))  # the model may change its own copy
        if self.tool_schemas and getattr(self.model, "takes_tools", False):
            output = self.model(messages, tools=list(self.tool_schemas))
        else:
            output = self.model(messages)
        streamed = hasattr(output, "__iter__") and not isinstance(output, str | dict)
        return iter(output if streamed else [output])

    def _note(self, reasoning: str = "", cut_off: bool = False, **facts: Any) -> None:
        self.reasoning.append(reasoning)
        self.cut_off |= cut_off
        self.facts |= facts

    def so_far(self) -> Step:
        return Step(
            self.messages,
            tuple(self.listener.chunks),
            tag_events=tuple(self.listener.tag_events),
            tool_schemas=self.tool_schemas,
            reasoning="".join(self.reasoning),
            **self.facts,
        )

    def parse(self) -> Step:
        step = self.so_far()
        reply = self.dialect.read(step)
        # Only a call with more text after it is sure to be whole.
        if self.cut_off and not (reply.end and "\n" in step.output[reply.end :]):
            reply = replace(reply, actions=(), final=None, error=CUT_OFF, end=None)
        elif self.listener.size > MAX_REPLY and not reply.actions:
            reply = too_long(MAX_REPLY)
        return replace(step, reply=reply)


class Event(NamedTuple):
    """A moment in the loop. `trace` holds the finished steps, and `step` is the current one."""

    phase: Literal["ask", "parse", "act", "remember"]
    trace: Trace
    current: Step | ReplyStream

    @property
    def step(self) -> Step:
        # Built only on request: a copy for every chunk would take quadratic time.
        return self.current if isinstance(self.current, Step) else self.current.so_far()
