"""AgentInspector: step through a run, go back, fork it, or be the model."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

import ipywidgets as w

from ..agent import agent_loop, resume
from ..models import Model, ModelError, RecordedModel, ScriptedModel
from ..tools import Tool
from ..trace import Step, Trace
from ..views.html import Html, block, bold, div, join, note, root, row
from ..views.run import outcome, panes
from ..views.step import messages_pane, provenance
from .drawers import Drawers
from .frame import Frame, Throttle, bar, enable, html, labelled, problem, show
from .pickers import DIALECT_LABELS, SUGGESTIONS, YOU, list_server_models, model_choices
from .player import Player

DOING = {"ask": "asking the model…", "parse": "reading the reply…", "act": "running the tool…"}


class AgentInspector(Frame):
    """Give it a question, a Trace, or the Path of a saved one. The rest is as for run_agent."""

    def __init__(
        self,
        question: str | Trace | os.PathLike[str] = SUGGESTIONS[0],
        model: Model | None = None,
        tools: Sequence[Tool] | None = None,
        dialect: str = "text",
        max_steps: int = 5,
        nonce: str = "",
        examples: Sequence[str] | None = None,
        *,
        suggestions: Sequence[str] | None = None,
        models: Mapping[str, Model] | None = None,
        play: bool = False,
        projector: bool = False,
    ) -> None:
        super().__init__()
        if isinstance(question, os.PathLike):
            question = Trace.load(question)
        if not isinstance(question, Trace):
            question = Trace(question, dialect, max_steps, nonce)
        trace = question.using(model, tools, examples)
        next(agent_loop(replace(trace, steps=())))  # a wrong set-up fails here, in plain sight
        self._nonce = nonce
        self._models = model_choices(trace.setup.model, models or {})
        self.player = Player(trace, Throttle(self.draw))
        self.player.go_to(1)
        self.runs = [trace]  # the original and its forks
        self._drawing = False

        if suggestions is None:
            suggestions = SUGGESTIONS if trace.setup.tools is None else ()
        self._build(trace, suggestions, play)
        self.drawers = Drawers(self, with_code=not projector)
        self.lay_out(
            bar(self.question, self.suggested),
            bar(*self._buttons.values(), self.dialect, self.model),
            bar(self._run_choice, self._slider),
            self._problem,
            self._view,
            self._your_turn,
            self.drawers,
        )
        if projector:
            self.add_class("minireact-large")
        self.draw()
        list_server_models(self._add_models)

    def _build(self, trace: Trace, suggestions: Sequence[str], play: bool) -> None:
        self.question = labelled(w.Text, "Question", "3 1 22em", value=trace.question)
        self.question.on_msg(self._on_enter)
        offered = [("Try another…", ""), *((text, text) for text in suggestions)]
        self.suggested = labelled(w.Dropdown, "", "0 1 10em", options=offered, tooltip="Questions")
        show(self.suggested, suggestions)
        dialects = [(label, name) for name, label in DIALECT_LABELS.items()]
        self.dialect = labelled(w.Dropdown, "Dialect", options=dialects, value=trace.dialect)
        start = YOU if play else next(iter(self._models))
        self.model = labelled(w.Dropdown, "Model", options=list(self._models), value=start)
        self._buttons = {
            "back": self.button("Back", "Look at the step before", self.back),
            "step": self.button("Step", "Take one step", self.step, button_style="primary"),
            "run": self.button("Run", "Go on to the end", self.run),
            "stop": self.button("Stop", "Stop now, and keep the steps so far", self.stop),
            "reset": self.button("Reset", "Start this question again", self.reset),
        }
        self._run_choice = labelled(w.Dropdown, "Showing", options=[("Original", 0)])
        self._slider = labelled(w.IntSlider, "Step", "1 1 14em")
        self._view = html()
        self.reply = labelled(w.Textarea, "Your reply", "1 1 24em", rows=3)
        self.reply.add_class("minireact-code")
        send = self.button("Send", "Reply as the model", self._submit, button_style="primary")
        self._your_turn = bar(self.reply, send)
        self.watch(self._suggest, self.suggested)
        self.watch(lambda: self._drawing or self.reset(), self.dialect)
        self.watch(self._change_model, self.model)
        self.watch(lambda: self._drawing or self.go_to(self._slider.value), self._slider)
        self.watch(lambda: self._drawing or self._show_run(), self._run_choice)

    # What a button does, a notebook can do too.

    @property
    def trace(self) -> Trace:
        """The run on show."""
        return self.player.trace

    def step(self) -> Self:
        return self._advance(to_the_end=False)

    def run(self) -> Self:
        return self._advance(to_the_end=True)

    def stop(self) -> Self:
        self.player.stop()
        return self.draw()

    def back(self) -> Self:
        return self.go_to(self.player.cursor - (not self.player.busy))

    def go_to(self, number: int) -> Self:
        """Show the step with this number, counting from 1."""
        self.player.go_to(number)
        return self.draw()

    def reset(self) -> Self:
        with self.player.lock:
            first = self.runs[0]
            fresh = Trace(self.question.value, self.dialect.value, first.max_steps, self._nonce)
            self.runs = [replace(fresh, setup=first.setup)]
            self.player.open(self.runs[0])
            return self._select_run(0)

    def fork(self, *, output: str | None = None, observation: str | None = None) -> Self:
        """Change the reply or observation of the step on show, and run on from there."""
        with self.player.lock:
            index = self.player.on_show[0]
            forked = self.trace.fork(index, output=output, observation=observation)
            self.runs[self._run_choice.value] = self.trace
            self.runs.append(forked)
            self.player.open(forked, len(forked.steps))
            self._select_run(len(self.runs) - 1)
            return self._go(to_the_end=True)

    def reply_with(self, reply: str) -> Self:
        """Take the next step with your reply in place of the model's."""
        with self.player.lock:
            if self.player.busy or self.trace.finished:
                return self
            self.player.open(replace(self.trace, next_output=reply), len(self.trace.steps))
            return self._go(to_the_end=False)

    def wait(self) -> Self:
        """Block until the run pauses, and raise any error that it met."""
        self.player.wait()
        return self.draw()

    @property
    def playing(self) -> bool:
        return self.model.value == YOU

    def _advance(self, to_the_end: bool) -> Self:
        with self.player.lock:
            # A text box drops line ends, which must not pass for a new question.
            if "".join(self.question.value.split()) != "".join(self.trace.question.split()):
                self.reset()
            if self.playing:
                return self.go_to(len(self.trace.steps) if to_the_end else self.player.cursor + 1)
            return self._go(to_the_end)

    def _go(self, to_the_end: bool) -> Self:
        if not (self.playing and self.trace.next_output is None):
            self.player.trace = self.trace.using(self._models[self.model.value])
            self.player.advance(to_the_end and not self.playing)
        return self.draw()

    def _on_enter(self, _: w.Widget, message: dict[str, str], buffers: object) -> None:
        if message.get("event") == "submit":
            self.guarded(self.run)()

    def _suggest(self) -> None:
        if self.suggested.value:
            self.question.value, self.suggested.value = self.suggested.value, ""
            self.reset()

    def _submit(self) -> None:
        if not self.reply.value.strip():
            if self.player.busy or self.trace.steps:
                return  # the second half of a double click
            raise ValueError("Type a reply first, in the format that the system message asks for.")
        self._advance(to_the_end=True).reply_with(self.reply.value)
        self.reply.value = ""

    def _change_model(self) -> None:
        # An unfinished run goes on with the new model. A finished one is asked again.
        if not self._drawing:
            self.reset() if self.trace.finished and len(self.runs) == 1 else self.stop()

    def _add_models(self, more: dict[str, Model]) -> None:
        with self.player.lock:
            self._models |= more
            self._drawing, chosen = True, self.model.value
            self.model.options, self.model.value = list(self._models), chosen
            self._drawing = False

    def _show_run(self) -> Self:
        with self.player.lock:
            chosen = self.runs[self._run_choice.value]
            self.player.open(chosen, len(chosen.steps))
            return self.draw()

    def _select_run(self, number: int) -> Self:
        self._drawing = True
        names = ["Original", *(f"Fork {n}" for n in range(1, len(self.runs)))]
        self._run_choice.options = [(name, n) for n, name in enumerate(names)]
        self._run_choice.value, self._drawing = number, False
        return self.draw()

    def draw(self) -> Self:
        player = self.player
        with player.lock:
            self._drawing = True
            try:
                self.runs[self._run_choice.value] = trace = self.trace
                at_the_end = player.cursor == len(trace.steps)
                your_turn = self.playing and at_the_end and not trace.finished
                self._view.value = root(self._status(), self._panes(your_turn))
                can_go_on = not player.busy and not (at_the_end and trace.finished)
                enable(self._buttons["back"], player.cursor)
                enable(self._buttons["stop"], player.busy)
                for name in ("step", "run"):
                    enable(self._buttons[name], can_go_on and not your_turn)
                self._slider.max = max(len(trace.steps), 1)
                self._slider.value = player.cursor
                show(self._slider, len(trace.steps) > 5)
                show(self._run_choice, len(self.runs) > 1)
                show(self._your_turn, your_turn)
                self.drawers.draw()
            finally:
                self._drawing = False
        return self

    def _panes(self, your_turn: bool) -> Html:
        index, step = self.player.on_show
        event = self.player.event
        drawn = panes(self.trace, index, step, streaming=bool(event and event.phase == "ask"))
        if not your_turn or self.player.busy:
            return drawn
        request = self.next_request()
        title = "All that the model sees. You are the model: what do you reply?"
        return join([drawn if step else "", row(messages_pane(title, request.messages))])

    def next_request(self) -> Step:
        """What the loop would send next. Its first event comes before it calls the model."""
        ahead = self.trace.steps[self.player.cursor :]
        return ahead[0] if ahead else next(agent_loop(self.trace)).step

    def _status(self) -> Html:
        player, trace = self.player, self.trace
        index, step = player.on_show
        if player.busy:
            doing = DOING[player.event.phase if player.event else "ask"]
            words = f"Step {len(trace.steps) + 1}: {doing}"
        elif step is None:
            words = "Your turn." if self.playing else "Ready. Press Step."
        elif player.cursor < len(trace.steps):
            words = f"Step {index + 1} of {len(trace.steps)}, looking back. Nothing runs again."
        elif trace.finished:
            words = f"{outcome(trace)}."
        else:
            words = f"Step {index + 1} is done. {'Your turn.' if self.playing else 'Press Step.'}"
        return join(
            [
                _headline(words, step if not player.busy else None),
                block(player.download) if player.download else "",
                problem(player.error) if player.error else "",
            ]
        )

    def picture(self) -> Html:
        trace, (index, step) = self.trace, self.player.on_show
        if self.playing and not trace.steps:
            return row(
                messages_pane("You are the model, and see this", self.next_request().messages)
            )
        model = self._models[self.model.value]
        if isinstance(model, RecordedModel):
            model = RecordedModel(fall_through=False)
        free = isinstance(model, RecordedModel | ScriptedModel) and trace.setup.tools is None
        if free and not trace.steps:  # this model and these tools are safe to run unasked
            with suppress(ModelError):
                trace = resume(trace.using(model))
                index, step = 0, trace.steps[0]
        if step is None:
            return panes(trace, 0, None)
        ending = f": {trace.answer[:300]}" if trace.answer else "."
        title = _headline(f"Step {index + 1} of {len(trace.steps)}", step)
        return join([title, panes(trace, index, step), note(outcome(trace), ending)])


def _headline(words: str, step: Step | None) -> Html:
    return div("margin:6px 3px", bold(words), "  ", provenance(step) if step else "")
