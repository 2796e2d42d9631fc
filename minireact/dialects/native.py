"""The API's own tool calls. The server does the parsing, and sends a name and JSON arguments."""

import json
import re

from ..tools import Toolbox
from ..trace import Action, Message, Reply, Step
from .calls import action_from_values
from .text import Dialect, Listener, as_text

# A call in the model's own words: one that the server could not parse, or that a learner typed.
WRITTEN_CALL = re.compile(r"(?s)<tool_call>(.*?)(?:</tool_call>|\Z)")


def as_written(step: Step) -> str:
    """A step's reply with any native calls spelled out, for a learner to edit."""
    return step.output + "".join(
        f'\n<tool_call>{{"name": "{call["name"]}", "arguments": {call["arguments"] or "{}"}}}'
        "</tool_call>"
        for call in step.tool_calls
    )


class NativeListener(Listener):
    def reply(self, tool_calls: tuple[dict[str, str], ...]) -> Reply:
        text = "".join(self.chunks)
        thought = WRITTEN_CALL.sub("", text).strip()
        try:
            calls = [(call["name"], json.loads(call["arguments"] or "{}")) for call in tool_calls]
            for written in map(json.loads, WRITTEN_CALL.findall(text)):
                calls.append((written["name"], written["arguments"]))
            if not all(isinstance(name, str) and isinstance(given, dict) for name, given in calls):
                raise ValueError("the arguments are not an object")
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            return Reply(thought, error=f"Expected a tool's name and JSON arguments ({error}).")
        if calls:
            return Reply(thought, tuple(action_from_values(name, [], got) for name, got in calls))
        return Reply(final=thought) if thought else Reply(error="Expected a call or an answer.")


class NativeDialect(Dialect):
    format = "Call a tool when you need one. When you know the answer, reply with only the answer."

    def __init__(self, tools: Toolbox, nonce: str) -> None:
        super().__init__(tools, nonce)
        self.tool_schemas = tools.schemas()
        self.calls_so_far = 0

    def listener(self) -> Listener:
        return NativeListener()

    def arguments(self, action: Action) -> str:
        return json.dumps(self.tools.name_arguments(action), ensure_ascii=False)

    def turns(self, step: Step) -> list[Message]:
        if step.reply.error:
            return super().turns(step)  # servers refuse a history that holds broken JSON
        if not step.reply.actions:
            return [{"role": "assistant", "content": as_text(step.reply.final or "")}]
        calls, results = [], []
        # A learner's edit is one observation, however many calls there were.
        observations = [*step.observations, *[""] * len(step.reply.actions)]
        for action, observation in zip(step.reply.actions, observations, strict=False):
            self.calls_so_far += 1
            call_id = f"call{self.calls_so_far:05}"
            function = {"name": action.tool, "arguments": self.arguments(action)}
            calls.append({"id": call_id, "type": "function", "function": function})
            results.append(
                {"role": "tool", "tool_call_id": call_id, "content": as_text(observation)}
            )
        said = {"role": "assistant", "content": as_text(step.reply.thought), "tool_calls": calls}
        return [said, *results]
