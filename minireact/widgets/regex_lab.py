"""RegexLab: edit a pattern and a text, and see the matches as you type."""

import threading
from typing import Self

import ipywidgets as w

from ..course.gallery import GALLERY
from ..regexes.sandbox import GAVE_UP, Sandbox
from ..trace import Step
from ..views.html import Html, root
from ..views.regex import Trial, trial_view
from ..walkthrough import PATTERNS, THOUGHT_UNTIL_ACTION
from .frame import Frame, Throttle, bar, html, labelled, show

MAX_PATTERN, MAX_TEXT = 5_000, 2_000_000  # characters
FLAGS = {
    "g": "all matches",
    "i": "ignore case",
    "m": "^ and $ at each line",
    "s": ". takes line ends",
}
SANDBOX = Sandbox()


class RegexLab(Frame):
    def __init__(
        self, pattern: str = THOUGHT_UNTIL_ACTION, text: str = GALLERY["clean"], flags: str = ""
    ) -> None:
        super().__init__()
        if set(flags) - FLAGS.keys():
            raise ValueError(f"The flags are {', '.join(FLAGS)}, but you gave {flags!r}.")
        self.pattern = labelled(w.Text, "Pattern", "3 1 22em", value=pattern)
        self.text = labelled(w.Textarea, "Text", "3 1 22em", value=text, rows=4)
        self.flags = {
            flag: labelled(w.Checkbox, f"{flag}: {words}", value=flag in flags, indent=False)
            for flag, words in FLAGS.items()
        }
        self.start = labelled(w.BoundedIntText, "From position", max=MAX_TEXT)
        self.patterns = labelled(w.Dropdown, "", "0 1 12em", tooltip="Patterns to try")
        replies = {"Scripted replies…": "", **GALLERY}
        self.replies = labelled(w.Dropdown, "", "0 1 12em", options=replies, tooltip="Texts to try")
        self._offer({})
        self._view, self._running = html(), threading.Lock()
        show(self.start, False)
        self.lay_out(
            bar(self.pattern.add_class("minireact-code"), self.patterns),
            bar(*self.flags.values(), self.start),
            bar(self.text.add_class("minireact-code"), self.replies),
            self._problem,
            self._view,
        )
        self._asked: tuple[str, str, str, int] | None = None
        self.wait()
        # Matching happens on a timer's thread, so typing never waits for a slow pattern.
        soon = Throttle(self.guarded(self.wait))
        self.watch(soon, self.pattern, self.text, self.start, *self.flags.values())
        self.watch(self._use_pattern, self.patterns)
        self.watch(self._use_reply, self.replies)

    def open_step(self, step: Step) -> None:
        """Load a step's reply, with the pattern that decided it."""
        tried = {}
        for match in step.reply.matches:
            if match.pattern:
                # The reader tries a call or an answer only at the place where one should start.
                placed = match.span and match.name in ("Tool call", "Answer")
                start = match.span[0] if match.span and placed else 0
                tried[f"This step: {match.name}"] = (match.pattern, start, bool(match.span))
        self._offer({name: found[:2] for name, found in tried.items()})
        self.text.value = step.output
        missed = [name for name in tried if not tried[name][2]]
        matched = [name for name in tried if tried[name][2]]
        self.patterns.label = missed[0] if missed and step.reply.error else matched[-1]

    def _offer(self, more: dict[str, tuple[str, int]]) -> None:
        articles = {name: (pattern, 0) for name, pattern in PATTERNS.items()}
        self.patterns.options = {"Patterns…": "", **more, **articles}
        self.patterns.value = ""

    def _use_pattern(self) -> None:
        if self.patterns.value:
            self.pattern.value, self.start.value = self.patterns.value
            show(self.start, self.start.value)
            self.patterns.value = ""

    def _use_reply(self) -> None:
        if self.replies.value:
            self.text.value, self.start.value, self.replies.value = self.replies.value, 0, ""

    def wait(self) -> Self:
        """Bring `trial` and the view up to date."""
        with self._running:
            flags = "".join(flag for flag, box in self.flags.items() if box.value)
            pattern, text = self.pattern.value, self.text.value
            asked = (pattern, flags, text, min(self.start.value, len(text)))
            if len(pattern) > MAX_PATTERN or len(text) > MAX_TEXT:
                raise ValueError(
                    f"The lab takes {MAX_PATTERN:,} characters of pattern and {MAX_TEXT:,} of "
                    "text. Use a shorter one."
                )
            if asked != self._asked:
                python = SANDBOX.run("python", *asked)
                ran_away = python.get("error") == GAVE_UP
                javascript = (
                    {"error": "not tried"} if ran_away else SANDBOX.run("javascript", *asked)
                )
                self._asked, self.trial = asked, Trial(*asked, python, javascript)
                self._view.value = root(self.picture())
        return self

    def picture(self) -> Html:
        return trial_view(self.trial)
