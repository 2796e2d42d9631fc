"""What opens in the inspector on request: messages, source, an editor and the regex lab."""

from typing import TYPE_CHECKING

import ipywidgets as w

from ..dialects.native import as_written
from ..trace import Step
from ..views.html import Html, root, row
from ..views.run import side_by_side
from ..views.source import PHASES, loop_pane, phase_pane
from ..views.step import messages_pane
from .frame import bar, enable, html, labelled, show
from .regex_lab import RegexLab

if TYPE_CHECKING:
    from .inspector import AgentInspector


class Drawers(w.VBox):
    def __init__(self, inspector: "AgentInspector", with_code: bool) -> None:
        self.inspector, button = inspector, inspector.button
        self.messages = w.ToggleButton(description="Messages sent", layout={"width": "auto"})
        self.code = w.ToggleButton(description="agent.py", layout={"width": "auto"})
        self.phase = w.ToggleButtons(options=PHASES, style={"button_width": "auto"})
        self.editor = labelled(w.Textarea, "", "1 1 24em", rows=4).add_class("minireact-code")
        self.lab: RegexLab | None = None
        self._editing = ""  # "output" or "observation", while the editor is open
        self._edited: Step | None = None
        self._steps_seen = 0
        self._edit_reply = button("Edit reply", "Fork here", lambda: self.edit("output"))
        self._edit_result = button(
            "Edit observation", "Fork here", lambda: self.edit("observation")
        )
        self._open_lab = button("Open in regex lab", "Try this reply's pattern", self.open_lab)
        self._editor_bar = bar(
            self.editor,
            button("Run on from here", "The original stays", self.fork, button_style="primary"),
            button("Cancel", "Close the editor", lambda: self.edit("")),
        )
        self._sent, self._comparison, self._lab_place = html(), html(), w.VBox()
        show(self.code, with_code)
        # This one goes right under the buttons, so that Step and the lines are in view together.
        self._source = html()
        self.source_place = w.VBox([self.phase, self._source])
        openers = bar(self.messages, self._edit_reply, self._edit_result, self._open_lab)
        places = [self._editor_bar, self._sent, self._comparison, self._lab_place]
        super().__init__([openers, *places])
        inspector.watch(inspector.draw, self.messages, self.code, self.phase)

    def edit(self, part: str) -> None:
        step = self._finished_step() if part else None
        if step and part == "observation" and not step.observations:
            raise ValueError("This step is the answer, so it has no observation. Press Back.")
        self._editing, self._edited = part, step
        if step:
            self.editor.description = "Reply" if part == "output" else "Observation"
            self.editor.value = as_written(step) if part == "output" else step.observation
        self.inspector.draw()
        # A control that is hidden drops the keyboard's focus, so hand it on.
        (self.editor if part else self._edit_reply).focus()

    def fork(self) -> None:
        part, self._editing = self._editing, ""
        if part:  # a second click finds the editor closed
            self._edit_reply.focus()
            self.inspector.fork(**{part: self.editor.value})

    def open_lab(self) -> None:
        step = self._finished_step()
        if not step.reply.matches:
            raise ValueError("No regex read this reply. Choose the text or tags dialect.")
        self.lab = self.lab or RegexLab()
        self.lab.open_step(step)
        self._lab_place.children = [self.lab]

    def _finished_step(self) -> Step:
        step = self.inspector.player.on_show[1]
        if step is None or self.inspector.player.busy:
            raise ValueError("No finished step is on show. Press Step, and let it end.")
        return step

    def draw(self) -> None:
        player = self.inspector.player
        index, step = player.on_show
        ready = step is not None and not player.busy
        if step is not self._edited:
            self._editing = ""  # the edit was for another step
        enable(self._edit_reply, ready)
        enable(self._edit_result, ready and step and step.observations)
        enable(self._open_lab, ready and step and step.reply.matches)
        show(self._editor_bar, self._editing)
        show(self.source_place, self.code.value)
        if player.event:
            self.phase.value = player.event.phase
        elif len(player.trace.steps) > self._steps_seen:
            self.phase.value = "remember"
        self._steps_seen = len(player.trace.steps)
        if self.code.value:
            phase = self.phase.value
            self._source.value = root(row(loop_pane(phase), phase_pane(phase, step, index + 1)))
        self._sent.value = self._messages(step) if self.messages.value else ""
        original, *forks = player.runs
        fork = player.trace if player.chosen else player.runs[-1]
        self._comparison.value = side_by_side(original=original, fork=fork) if forks else ""

    def _messages(self, step: Step | None) -> Html:
        sent = step or self.inspector.player.next_request()
        title = f"The {len(sent.messages)} messages of this step, exactly"
        return root(row(messages_pane(title, sent.messages, sent.tool_schemas)))
