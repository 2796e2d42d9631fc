"""The inspector's state: a run and its forks, a place in one, and a thread that takes it on."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, cast

from ..agent import agent_loop
from ..dialects.stream import Event, ReplyStream
from ..models.install import progress_file
from ..trace import Step, Trace

PACE = 0.012  # seconds for each recorded chunk, which would otherwise be too fast to see


class Player:
    def __init__(self, trace: Trace, changed: Callable[[], object]) -> None:
        self.changed = changed
        self.lock = threading.RLock()
        self._worker: threading.Thread | None = None
        self.start_over(trace)

    def start_over(self, trace: Trace) -> None:
        with self.lock:
            self.stop()
            self.runs = [trace]  # the original, then its forks
            self.chosen = 0  # which of them is on show
            self.cursor = 0  # how many of its steps are

    def choose(self, number: int) -> None:
        with self.lock:
            self.chosen = number
            self.go_to(len(self.trace.steps))

    @property
    def trace(self) -> Trace:
        return self.runs[self.chosen]

    @trace.setter
    def trace(self, trace: Trace) -> None:
        self.runs[self.chosen] = trace

    @property
    def at_the_end(self) -> bool:
        return self.cursor == len(self.trace.steps)

    @property
    def needs_a_reply(self) -> bool:
        """Whether the next step is a new one, which somebody has to write."""
        return self.at_the_end and not self.trace.finished

    @property
    def busy(self) -> bool:
        return self._worker is not None

    @property
    def on_show(self) -> tuple[int, Step | None]:
        """The step to draw, and its index."""
        if self.event:
            return len(self.trace.steps), self.event.step
        return (self.cursor - 1, self.trace.steps[self.cursor - 1]) if self.cursor else (0, None)

    def next_request(self) -> Step:
        """What the loop would send next. Its first event comes before it calls the model."""
        if self.at_the_end:
            return next(agent_loop(self.trace)).step
        return self.trace.steps[self.cursor]

    def stop(self) -> None:
        """Takes effect at once. The thread may linger in a slow call, but nobody hears it."""
        with self.lock:
            self._worker = None
            self.event: Event | None = None
            self.error: Exception | None = None
            self.download = ""

    def go_to(self, cursor: int) -> None:
        with self.lock:
            self.stop()
            self.cursor = max(0, min(cursor, len(self.trace.steps)))

    def advance(self, to_the_end: bool) -> None:
        """A step that has been taken is only shown again. A new one asks the model."""
        with self.lock:
            if self.busy:
                return
            known = not self.at_the_end
            self.go_to(len(self.trace.steps) if to_the_end else self.cursor + 1)
            if not self.trace.finished and (to_the_end or not known):
                self._worker = threading.Thread(
                    target=self._work, args=(self.trace, to_the_end), daemon=True
                )
                self._worker.start()

    def wait(self) -> None:
        while worker := self._worker:
            worker.join(0.05)
        if self.error:
            raise self.error

    def _report(self, **state: Any) -> bool:
        """Change the state, unless this thread has been stopped."""
        with self.lock:
            current = self._worker is threading.current_thread()
            if current:
                for name, value in state.items():
                    setattr(self, name, value)
        if current:
            self.changed()
        return current

    def _work(self, trace: Trace, to_the_end: bool) -> None:
        progress_file.set(_LastLines(lambda text: self._report(download=text)))
        try:
            with closing(cast(Any, agent_loop(trace))) as events:
                for event in events:
                    if event.phase != "remember":
                        going = self._report(event=event, download="")
                    else:
                        done = {"trace": event.trace, "cursor": len(event.trace.steps)}
                        going = self._report(event=None, **done) and to_the_end
                    if not going:
                        break
                    if _is_replay(event):
                        time.sleep(PACE)
            self._report(_worker=None, event=None)
        except Exception as error:
            self._report(_worker=None, event=None, error=error)


def _is_replay(event: Event) -> bool:
    stream = event.current
    return isinstance(stream, ReplyStream) and stream.facts.get("source") == "recorded"


class _LastLines:
    """A file that passes on what a terminal would be showing."""

    encoding = "utf-8"

    def __init__(self, tell: Callable[[str], object]) -> None:
        self.tell, self.text = tell, ""

    def write(self, text: str) -> None:
        lines = (self.text + text).split("\n")
        self.text = "\n".join(line.rpartition("\r")[2] for line in lines)
        self.tell(self.text.strip())

    def flush(self) -> None:
        pass
