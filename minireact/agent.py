"""A ReAct agent: ask the model, run the tool it names, show it the result, and repeat."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from .dialects import make_dialect
from .dialects.stream import Event, ReplyStream
from .models import Model, default_model
from .tools import Tool, Toolbox
from .trace import Trace

SYSTEM_PROMPT = """You are a ReAct agent.

{format}

Available tools:
{tools}"""


def agent_loop(trace: Trace) -> Iterator[Event]:
    """Carry a run on from where it stands.

    Each `yield` pauses the loop, so that a widget can draw. Skip them on a first reading.
    """
    model = trace.setup.model or default_model()
    tools = Toolbox(trace.setup.tools)
    dialect = make_dialect(trace, tools)
    prompt = SYSTEM_PROMPT.format(format=dialect.format, tools=tools.menu)
    history = dialect.conversation(prompt, trace)

    while not trace.finished:
        # Ask. A model remembers nothing, so it gets the whole history every time.
        stream = ReplyStream(model, history, dialect, trace)
        for _chunk in stream:  # this calls the model, and the stream keeps what arrives
            yield Event("ask", trace, stream)

        # Parse. The reply is only text: find the Action or the Final in it.
        step = stream.parse()
        yield Event("parse", trace, step)

        # Act. Tools run here, on your computer. A mistake becomes feedback.
        if step.reply.error:
            step = step.observe([dialect.feedback(step.reply.error, trace.question)])
        elif step.reply.actions:
            yield Event("act", trace, step)
            step = step.observe([tools.run(action) for action in step.reply.actions])

        # Remember. The step joins the history, and a Final ends the loop.
        history += dialect.turns(step)
        trace = trace.add(step)
        yield Event("remember", trace, step)


def resume(trace: Trace) -> Trace:
    """Run a trace to its end. If you interrupt it, you get the steps so far."""
    with suppress(KeyboardInterrupt):
        for event in agent_loop(trace):
            trace = event.trace
    return trace


def run_agent(
    question: str,
    model: Model | None = None,
    tools: Sequence[Tool] | None = None,
    dialect: str = "text",
    max_steps: int = 5,
    nonce: str = "",
    examples: Sequence[str] | None = None,
) -> Trace:
    """Answer a question. The trace that comes back holds every step."""
    return resume(Trace(question, dialect, max_steps, nonce).using(model, tools, examples))
