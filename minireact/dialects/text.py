"""The default dialect: Thought, Action and Final lines. The others change parts of it."""

import re
from typing import Any

from ..tools import Toolbox
from ..trace import Message, Reply, Step, TagEvent, Trace
from .examples import choose_examples
from .reader import END_OF_THINK, LABEL, parse_reply, read_from

# A model server turns text such as <|im_start|> into the token that opens a new turn.
CONTROL_TOKEN = re.compile(r"<(?=\|[a-z_]+\|>|｜\w|(?:start|end)_of_turn>)")
# After a call: an invented Observation, or enough text to be sure that no </think> undoes it.
INVENTED = re.compile(r"(?im)^[^\w\n]*+observation.{0,6}[:：]")
ENOUGH = re.compile(r"[^\n]*+(?:\s*+\S){200}")
MENU_ITEM = re.compile(r"(?m)^- (\w+)\(")
WATCHED = 20_000  # characters; a call that comes later than this is read at the end of the reply


def user(text: str) -> Message:
    return {"role": "user", "content": as_text(text)}


def as_text(text: str) -> str:
    return CONTROL_TOKEN.sub("< ", text)


class Listener:
    """Hears one reply as it streams, and says when the rest is not worth waiting for."""

    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.tag_events: list[TagEvent] = []
        self.size = 0

    def hear(self, chunk: str) -> bool:
        self.chunks.append(chunk)
        self.size += len(chunk)
        return False

    def reply(self, tool_calls: tuple[dict[str, str], ...]) -> Reply:
        raise NotImplementedError


class TextListener(Listener):
    stop: int | None = None
    next_look = 0

    def hear(self, chunk: str) -> bool:
        super().hear(chunk)
        if self.size >= self.next_look and self.size - len(chunk) < WATCHED:
            self.next_look = self.size * 21 // 20  # ever less often, so that time stays linear
            self.stop = stop_point("".join(self.chunks)[:WATCHED])
        return self.stop is not None

    def reply(self, tool_calls: tuple[dict[str, str], ...]) -> Reply:
        text = "".join(self.chunks)
        return parse_reply(text[: self.stop or stop_point(text[:WATCHED])])


def stop_point(text: str) -> int | None:
    """Where to stop reading. It depends on the text alone, never on how that was cut up."""
    if len(text) < 200 and "observation" not in text.lower():
        return None
    first = LABEL.search(text)
    if first is None or re.sub(r"```\w*", "", text[: first.start()]).strip():
        return None  # a reply that opens with prose may be a draft, which </think> will end
    end = read_from(text, 0).end
    if end is None:
        return None
    stops = [
        found.end() for found in (INVENTED.search(text, end), ENOUGH.match(text, end)) if found
    ]
    return min(stops) if stops and not END_OF_THINK.search(text, end, min(stops)) else None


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
        return TextListener()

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
        heard = [user(f"Observation: {observation}") for observation in step.observations]
        return [{"role": "assistant", "content": as_text(said)}, *heard]

    def conversation(self, prompt: str, trace: Trace) -> list[Message]:
        """The system prompt, worked examples, then the real question and its steps so far."""
        if trace.steps and trace.setup.tools is None:  # a file holds no functions
            used = MENU_ITEM.findall("".join(m["content"] for m in trace.steps[0].messages[:1]))
            if used != list(self.tools.by_name):
                raise ValueError(
                    f"This run had other tools ({', '.join(used) or 'none'}). "
                    "To go on with it, pass them again: trace.using(tools=[…])."
                )
        messages = [{"role": "system", "content": prompt}]
        for run in [*choose_examples(trace.question, self.tools, trace.setup.examples), trace]:
            messages.append(user(f"Question: {run.question}"))
            for step in run.steps:
                messages += self.turns(step)
        return messages
