"""A whole run: its history, with each line marked by its author."""

from ..trace import Line, Step, Trace
from .colours import BLUE, GREEN, ORANGE, PINK, RED
from .html import Html, badge, bold, callout, div, join, note, pane, root, row
from .marks import LIMIT, clip
from .step import SOURCES, callbacks_pane, reply_pane

AUTHORS = {
    "user": ("user", BLUE),
    "model": ("model", ORANGE),
    "tool": ("tool", GREEN),
    "loop": ("loop", RED),
    "learner": ("you", PINK),
}
WINDOW = 6  # steps
NEW = div("float:right;font-size:0.75em;font-weight:bold;margin-left:6px", "NEW")


def history_line(line: Line, new: bool = False, limit: int | None = LIMIT) -> Html:
    name, colour = AUTHORS[line.author]
    words = join([bold(f"{line.label}: "), clip(line.text, limit)])
    flag = NEW if new else ""
    return callout(colour, flag, badge(name, colour), words, strength=0.26 if new else 0.07)


def step_lines(step: Step, new: bool = False, limit: int | None = LIMIT) -> list[Html]:
    lines = list(step.lines())
    if step.reply.error:  # nothing was understood, so show what the feedback is about
        raw = Line("learner" if step.source == "learner" else "model", "Unreadable", step.output)
        lines = [raw, *(line for line in lines if line.label == "Observation")]
    return [history_line(line, new, limit) for line in lines]


def history(trace: Trace, count: int, new: Step | None = None, window: int = WINDOW) -> Html:
    """The question, the first `count` steps, and the lines of a new one."""
    first = max(0, count - window)
    parts = [history_line(Line("user", "Question", trace.question))]
    if first:
        parts.append(note(f"… {first} earlier steps not shown …"))
    parts += [line for step in trace.steps[first:count] for line in step_lines(step)]
    return join([*parts, *(step_lines(new, True) if new else ())])


def panes(trace: Trace, index: int, step: Step | None, streaming: bool = False) -> Html:
    """The three panes for the step at `index`, which may still be under way."""
    lines = pane("① History", history(trace, index, step), grow=3)
    if step is None:
        waiting = pane("② Reply and regex matches", note("No reply yet."), width=22, grow=3)
        return row(lines, waiting, callbacks_pane((), trace.dialect == "tags"))
    callbacks = callbacks_pane(step.tag_events, trace.dialect == "tags")
    return row(lines, reply_pane(step, streaming), callbacks)


def outcome(trace: Trace) -> str:
    return {
        "answered": f"Answered in {trace.steps_in_words}",
        "max_steps": f"No answer: it reached the limit of {trace.steps_in_words}",
        "stopped": f"Stopped after {trace.steps_in_words}",
    }[trace.status]


def _whole(title: str, trace: Trace) -> Html:
    sources = dict.fromkeys((SOURCES[step.source], step.model) for step in trace.steps)
    by = [badge(f"{source}: {model}".removesuffix(": ")) for source, model in sources]
    return pane(title, history(trace, len(trace.steps), window=20), note(outcome(trace), " ", *by))


def summary(trace: Trace) -> Html:
    titles = {"text": "A run", "alone": "The model alone", "chain": "Chain of thought"}
    title = titles.get(trace.dialect, f"A run in the {trace.dialect} dialect")
    return root(row(_whole(title, trace)))


def side_by_side(*unnamed: Trace, **named: Trace) -> Html:
    """Draw runs next to each other: side_by_side(original=trace, fork=other)."""
    runs = {f"Run {number}": trace for number, trace in enumerate(unnamed, 1)} | named
    titles = (name[:1].upper() + name[1:].replace("_", " ") for name in runs)
    return root(row(*map(_whole, titles, runs.values())))
