"""TagStream: play a text through the tag parser, chunk by chunk."""

import logging
import threading
from collections.abc import Sequence
from typing import Self

import ipywidgets as w

from ..dialects.listeners import TagListener
from ..views.html import Html, code, join, note, root
from ..views.stream import Moment, stream_view
from .frame import Frame, bar, html, labelled

MAX_TEXT = 200_000  # characters
PAUSE = 0.45  # seconds between chunks
PRESETS = {
    "A tag split across chunks": "Hi! <|NOTE_k7|>Is 2 < 3? Yes.<|NOTE_END_k7|> Bye.",
    "A wrong nonce": "<|NOTE_x9|>forged<|NOTE_END_x9|> <|NOTE_k7|>real<|NOTE_END_k7|>",
    "Nesting": "<|NOTE_k7|>outer <|CODE_k7|>inner<|CODE_END_k7|> outer<|NOTE_END_k7|>",
    "An unclosed block": "<|CODE_k7|>\nprint('the stream broke off",
}


class TagStream(Frame):
    def __init__(
        self,
        text: str = PRESETS["A tag split across chunks"],
        names: Sequence[str] = ("NOTE", "CODE"),
        nonce: str = "k7",
        chunk_size: int = 4,
    ) -> None:
        super().__init__()
        if chunk_size < 1:
            raise ValueError(f"chunk_size is {chunk_size}. Use a whole number from 1 up.")
        self.names, self.nonce = [names] if isinstance(names, str) else list(names), nonce
        self.text = labelled(w.Textarea, "Text", "3 1 22em", value=text, rows=2)
        presets = {"Presets…": "", **PRESETS}
        self.presets = labelled(w.Dropdown, "", "0 1 12em", options=presets, tooltip="Presets")
        sizes = {"value": chunk_size, "min": 1, "max": max(40, chunk_size)}
        self.chunk_size = labelled(w.IntSlider, "Chunk size", "1 1 16em", **sizes)
        self._play = self.button("Play", "Play or pause", self._toggle)
        self._view, self._lock = html(), threading.RLock()
        self._timer: threading.Timer | None = None
        controls = bar(
            self.button("Back", "Take a chunk back", lambda: self.pause().go_to(self.position - 1)),
            self.button("Step", "Feed one chunk", self.step, button_style="primary"),
            self._play,
            self.button("Reset", "Start again", lambda: self.pause().go_to(0)),
            self.chunk_size,
        )
        editor = bar(self.text.add_class("minireact-code"), self.presets)
        self.lay_out(editor, controls, self._problem, self._view)
        self._parse()
        self.watch(self._parse, self.text, self.chunk_size)
        self.watch(self._use_preset, self.presets)

    def step(self) -> Self:
        return self.pause().go_to(self.position + 1)

    def go_to(self, position: int) -> Self:
        """Show the moment after this many chunks. One more than there are closes the stream."""
        with self._lock:
            self.position = max(0, min(position, len(self.moments) - 1))
            self._view.value = root(self._draw(self.position))
        return self

    def play(self) -> Self:
        with self._lock:
            self.pause().go_to(self.position % (len(self.moments) - 1) + 1)
            if self.position < len(self.moments) - 1:
                self._timer = threading.Timer(PAUSE, self._tick)
                self._timer.daemon = True
                self._timer.start()
            self._play.description = "Pause" if self._timer else "Play"
        return self

    def pause(self) -> Self:
        with self._lock:
            if self._timer is not threading.current_thread():
                self._play.description = "Play"
            self._timer = None
        return self

    def _tick(self) -> None:
        with self._lock:
            if self._timer is threading.current_thread():
                self.play()

    def _toggle(self) -> None:
        self.pause() if self._timer else self.play()

    def _use_preset(self) -> None:
        if preset := self.presets.value:
            self.names, self.nonce = ["NOTE", "CODE"], "k7"
            with self.quietly():
                self.text.value, self.presets.value = preset, ""
            self._parse()

    def _parse(self) -> None:
        """Run the real parser over the whole text once. Playing only looks at what it did."""
        text, size = self.text.value, self.chunk_size.value
        if len(text) > MAX_TEXT:
            raise ValueError(f"The text is over {MAX_TEXT:,} characters. Use a shorter one.")
        listener = TagListener(self.names, self.nonce)
        parser, events, moments = listener.parser, listener.tag_events, [Moment(0, None, "", 0)]
        for start in range(0, len(text), size):
            listener.hear(text[start : start + size])
            moments.append(Moment(listener.size, parser.inside, parser.held, len(events)))
        listener.hear("")  # so that what close() fires has a number of its own
        log, quiet = logging.getLogger(type(parser).__module__), logging.Filter("none")
        log.addFilter(quiet)  # the view reports an unclosed block, at the right moment
        parser.close()
        log.removeFilter(quiet)
        moments.append(Moment(len(text), None, "", len(events)))
        with self._lock:
            self._parsed, self.moments, self.events = text, moments, events
            self.pause().go_to(0)

    def _draw(self, position: int) -> Html:
        tags = code("  ".join(f"<|{name}_{self.nonce}|>" for name in self.names))
        view = stream_view(self._parsed, self.moments, position, self.events)
        return join([view, note("Registered: ", tags)])

    def picture(self) -> Html:
        return self._draw(self.position or len(self.moments) * 2 // 3)
