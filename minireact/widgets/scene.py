"""What the inspector draws: a line on where the run stands, and the panes under it."""

from contextlib import suppress

from ..agent import resume
from ..models import Model, ModelError, RecordedModel, ScriptedModel
from ..trace import Step
from ..views.html import Html, block, bold, div, join, note, row
from ..views.run import outcome, panes
from ..views.step import messages_pane, provenance
from .frame import problem
from .player import Player

DOING = {"ask": "asking the model…", "parse": "reading the reply…", "act": "running the tool…"}


def live_scene(player: Player, playing: bool) -> Html:
    """`playing` says that the learner is the model."""
    index, step = player.on_show
    streaming = player.event is not None and player.event.phase == "ask"
    parts = [
        _headline(_status(player, playing), None if player.busy else step),
        block(player.download) if player.download else "",
        problem(player.error) if player.error else "",
    ]
    your_turn = playing and player.needs_a_reply and not player.busy
    if step or not your_turn:
        parts.append(panes(player.trace, index, step, streaming))
    if your_turn:
        title = "All that the model sees. You are the model: what do you reply?"
        parts.append(row(messages_pane(title, player.next_request().messages)))
    return join(parts)


def _status(player: Player, playing: bool) -> str:
    trace, number = player.trace, player.cursor
    if player.busy:
        return f"Step {number + 1}: {DOING[player.event.phase if player.event else 'ask']}"
    if number == 0:
        return "Your turn." if playing else "Ready. Press Step."
    if not player.at_the_end:
        return f"Step {number} of {len(trace.steps)}, looking back. Nothing runs again."
    if trace.finished:
        return f"{outcome(trace)}."
    return f"Step {number} is done. {'Your turn.' if playing else 'Press Step.'}"


def still_scene(player: Player, model: Model | None) -> Html:
    """The picture for a notebook with no kernel. None stands for the learner as the model."""
    trace, (index, step) = player.trace, player.on_show
    if model is None and not trace.steps:
        return row(messages_pane("You are the model, and see this", player.next_request().messages))
    if isinstance(model, RecordedModel):
        model = RecordedModel(fall_through=False)
    harmless = isinstance(model, RecordedModel | ScriptedModel) and trace.setup.tools is None
    if harmless and not trace.steps and trace.lost_tools is None:  # so it can be run unasked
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
