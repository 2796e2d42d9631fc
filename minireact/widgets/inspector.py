"""AgentInspector: step through a run, go back, fork it, or be the model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import ipywidgets as w

from ..agent import agent_loop
from ..models import Model
from ..tools import Tool
from ..trace import Trace
from ..views.html import Html, root
from .drawers import Drawers
from .frame import Frame, Throttle, bar, enable, html, labelled, show
from .pickers import DIALECT_LABELS, SUGGESTIONS, YOU, list_server_models, model_choices
from .player import Player
from .scene import live_scene, still_scene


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
        if isinstance(question, Trace):
            nonce = nonce or question.nonce
        else:
            question = Trace(question, dialect, max_steps, nonce)
        trace = question.using(model, tools, examples)
        # A wrong set-up fails here, in plain sight.
        next(agent_loop(replace(trace, steps=(), lost_tools=None)))
        self._nonce = nonce
        self._models = model_choices(trace.setup.model, models or {})
        self.player = Player(trace, Throttle(self.draw))
        self.player.go_to(1)

        if suggestions is None:
            suggestions = SUGGESTIONS if trace.setup.tools is None else ()
        self._build(trace, suggestions, play)
        self.drawers = Drawers(self, with_code=not projector)
        self.lay_out(
            bar(self.question, self.suggested),
            bar(*self._buttons.values(), self.dialect, self.model, self.drawers.code),
            bar(self._run_choice, self._slider),
            self._problem,
            self.drawers.source_place,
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
        self._run_choice = labelled(w.Dropdown, "Showing", options=["Original"])
        self._slider = labelled(w.IntSlider, "Step", "1 1 14em")
        self._view = html()
        self.reply = labelled(w.Textarea, "Your reply", "1 1 24em", rows=3)
        self.reply.add_class("minireact-code")
        send = self.button("Send", "Reply as the model", self._submit, button_style="primary")
        self._your_turn = bar(self.reply, send)
        self.watch(self._suggest, self.suggested)
        self.watch(self.reset, self.dialect)
        self.watch(self._change_model, self.model)
        self.watch(lambda: self.go_to(self._slider.value), self._slider)
        self.watch(self._choose_run, self._run_choice)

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
        # While a step is under way, the one before it is the last that was finished.
        return self.go_to(self.player.cursor if self.player.busy else self.player.cursor - 1)

    def go_to(self, number: int) -> Self:
        """Show the step with this number, counting from 1."""
        self.player.go_to(number)
        return self.draw()

    def reset(self) -> Self:
        with self.player.lock:
            first = self.player.runs[0]
            fresh = Trace(self.question.value, self.dialect.value, first.max_steps, self._nonce)
            lost_tools = None if self._question_changed() else first.lost_tools
            self.player.start_over(replace(fresh, setup=first.setup, lost_tools=lost_tools))
            return self.draw()

    def fork(self, *, output: str | None = None, observation: str | None = None) -> Self:
        """Change the reply or observation of the step on show, and run on from there."""
        with self.player.lock:
            index = self.player.on_show[0]
            self.player.runs.append(self.trace.fork(index, output=output, observation=observation))
            self.player.choose(len(self.player.runs) - 1)
            return self._go(to_the_end=True)

    def reply_with(self, reply: str) -> Self:
        """Take the next step with your reply in place of the model's."""
        with self.player.lock:
            if self.player.busy or self.trace.finished:
                return self
            self.player.trace = replace(self.trace, next_output=reply)
            self.player.go_to(len(self.trace.steps))
            return self._go(to_the_end=False)

    def wait(self) -> Self:
        """Block until the run pauses, and raise any error that it met."""
        self.player.wait()
        return self.draw()

    @property
    def playing(self) -> bool:
        return self.model.value == YOU

    def _question_changed(self) -> bool:
        # A text box drops line ends, which must not pass for a new question.
        return "".join(self.question.value.split()) != "".join(self.trace.question.split())

    def _advance(self, to_the_end: bool) -> Self:
        with self.player.lock:
            if self._question_changed():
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
        if self.trace.finished and len(self.player.runs) == 1:
            self.reset()
        else:
            self.stop()

    def _add_models(self, more: dict[str, Model]) -> None:
        with self.player.lock, self.quietly():
            self._models |= more
            self.model.options, self.model.value = list(self._models), self.model.value

    def _choose_run(self) -> None:
        self.player.choose(self._run_choice.index)
        self.draw()

    def draw(self) -> Self:
        player = self.player
        with player.lock, self.quietly():
            steps, over = len(self.trace.steps), player.at_the_end and self.trace.finished
            your_turn = self.playing and player.needs_a_reply
            self._view.value = root(live_scene(player, self.playing))
            enable(self._buttons["back"], player.cursor)
            enable(self._buttons["stop"], player.busy)
            for name in ("step", "run"):
                enable(self._buttons[name], not (player.busy or over or your_turn))
            self._slider.max, self._slider.value = max(steps, 1), player.cursor
            forks = [f"Fork {number}" for number in range(1, len(player.runs))]
            self._run_choice.options = ("Original", *forks)
            self._run_choice.index = player.chosen
            show(self._slider, steps > 5)
            show(self._run_choice, forks)
            if over and self.playing and self._your_turn.layout.display != "none":
                self._buttons["step"].focus()  # or it would vanish with the reply box
            show(self._your_turn, your_turn)
            self.drawers.draw()
        return self

    def picture(self) -> Html:
        return still_scene(self.player, self._models[self.model.value])
