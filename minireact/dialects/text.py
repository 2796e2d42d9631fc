"""The default dialect: Thought, Action and Final lines. The others change parts of it."""

import re
from typing import Any

from ..tools import Toolbox
from ..trace import Message, Reply, Step, Trace
from .examples import choose_examples
from .listeners import INVENTED, CallListener, Listener, stop_point
from .reader import parse_reply

# A model server turns text such as <|im_start|> into the token that opens a new turn.
CONTROL_TOKEN = re.compile(r"<(?=\|[a-z_]+\|>|｜\w|(?:start|end)_of_turn>)")


def say(role: str, text: str, **more: Any) -> Message:
    return {"role": role, "content": CONTROL_TOKEN.sub("< ", text), **more}


class Dialect:
    format = """Reply in this format:

Thought: <your reasoning>
Action: <tool_name>("input")

Or, when you know the answer:

Thought: <your reasoning>
Final: <answer>"""

    def __init__(self, tools: Toolbox, nonce: str) -> None:
        self.tools, self.nonce = tools, nonce
        self.tool_schemas: tuple[dict[str, Any], ...] = ()

    def listener(self) -> Listener:
        return CallListener()

    def read(self, step: Step) -> Reply:
        """What the model's text means."""
        return parse_reply(step.output[: stop_point(step.output)])

    def write(self, reply: Reply) -> str:
        """The text that a model should send to mean this reply."""
        move = f"Action: {reply.action}" if reply.action else f"Final: {reply.final}"
        return f"Thought: {reply.thought}\n{move}" if reply.thought else move

    def feedback(self, error: str, question: str) -> str:
        # Without the question at its end, a small model only repeats the error.
        return f"Error: I could not read that. {error} Try again to answer: {question[:300]}"

    def turns(self, step: Step) -> list[Message]:
        """A step as chat messages. Only what was understood goes in, so no invention does."""
        if step.reply.error:
            said = INVENTED.split(step.output[:1000])[0].strip() or "…"
        else:
            said = self.write(step.reply)
        heard = [say("user", f"Observation: {observation}") for observation in step.observations]
        return [say("assistant", said), *heard]

    def conversation(self, prompt: str, trace: Trace) -> list[Message]:
        """The system prompt, worked examples, then the real question and its steps so far."""
        if trace.setup.tools is None and trace.lost_tools is not None:
            raise ValueError(
                f"This run had its own tools ({', '.join(trace.lost_tools) or 'none'}), and a file "
                "cannot hold functions. To go on with it, pass them again: trace.using(tools=[…])."
            )
        messages = [{"role": "system", "content": prompt}]
        for run in [*choose_examples(trace.question, self.tools, trace.setup.examples), trace]:
            messages.append(say("user", f"Question: {run.question}"))
            for step in run.steps:
                messages += self.turns(step)
        return messages
