"""The API's own tool calls. The server does the parsing, and sends a name and JSON arguments."""

import json
import re
from itertools import chain, repeat

from ..tools import Toolbox
from ..trace import Message, Reply, Step
from .calls import action_from_values
from .listeners import Listener
from .text import Dialect, say

# A call in the model's own words: one that the server could not parse, or that a learner typed.
WRITTEN_CALL = re.compile(r"(?s)<tool_call>(.*?)(?:</tool_call>|\Z)")


def as_written(step: Step) -> str:
    """A step's reply with any native calls spelled out, for a learner to edit."""
    return step.output + "".join(
        f'\n<tool_call>{{"name": "{call["name"]}", "arguments": {call["arguments"] or "{}"}}}'
        "</tool_call>"
        for call in step.tool_calls
    )


class NativeDialect(Dialect):
    format = "Call a tool when you need one. When you know the answer, reply with only the answer."

    def __init__(self, tools: Toolbox, nonce: str) -> None:
        super().__init__(tools, nonce)
        self.tool_schemas = tools.schemas()
        self.calls_so_far = 0

    def listener(self) -> Listener:
        return Listener()

    def read(self, step: Step) -> Reply:
        thought = WRITTEN_CALL.sub("", step.output).strip()
        try:
            calls = [(c["name"], json.loads(c["arguments"] or "{}")) for c in step.tool_calls]
            for written in map(json.loads, WRITTEN_CALL.findall(step.output)):
                calls.append((written["name"], written["arguments"]))
            if not all(isinstance(name, str) and isinstance(given, dict) for name, given in calls):
                raise ValueError("the arguments are not an object")
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            return Reply(thought, error=f"Expected a tool's name and JSON arguments ({error}).")
        if calls:
            return Reply(thought, tuple(action_from_values(name, [], got) for name, got in calls))
        return Reply(final=thought) if thought else Reply(error="Expected a call or an answer.")

    def turns(self, step: Step) -> list[Message]:
        if step.reply.error:
            return super().turns(step)  # servers refuse a history that holds broken JSON
        if not step.reply.actions:
            return [say("assistant", step.reply.final or "")]
        calls, results = [], []
        # A learner's edit is one observation, however many calls there were.
        observations = chain(step.observations, repeat(""))
        for action, observation in zip(step.reply.actions, observations, strict=False):
            self.calls_so_far += 1
            call_id = f"call{self.calls_so_far:05}"
            arguments = json.dumps(self.tools.name_arguments(action), ensure_ascii=False)
            function = {"name": action.tool, "arguments": arguments}
            calls.append({"id": call_id, "type": "function", "function": function})
            results.append(say("tool", observation, tool_call_id=call_id))
        return [say("assistant", step.reply.thought, tool_calls=calls), *results]
