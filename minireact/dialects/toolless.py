"""Two baselines with no tools and no format: the whole reply is the answer."""

from ..trace import Message, Reply, Trace
from .text import Dialect, Listener, user


class WholeListener(Listener):
    def reply(self, tool_calls: tuple[dict[str, str], ...]) -> Reply:
        text = "".join(self.chunks).strip()
        return Reply(final=text) if text else Reply(error="Expected an answer.")


class AloneDialect(Dialect):
    format = "Answer the question in one short sentence."

    shown: tuple[tuple[str, str], ...] = ()  # worked examples: a question and its reply

    def listener(self) -> Listener:
        return WholeListener()

    def write(self, reply: Reply) -> str:
        return reply.final or ""

    def conversation(self, prompt: str, trace: Trace) -> list[Message]:
        messages = [{"role": "system", "content": self.format}]
        for question, reply in self.shown:
            messages += [user(question), {"role": "assistant", "content": reply}]
        so_far = [turn for step in trace.steps for turn in self.turns(step)]
        return [*messages, user(trace.question), *so_far]


class ChainDialect(AloneDialect):
    """Chain of thought: the model reasons in writing, but cannot act."""

    format = "Think step by step in at most three short sentences, then give the answer."
    shown = (
        (
            "What is twice the number of days in a week?",
            "Let me think. A week has 7 days. Twice 7 is 14. So the answer is 14.",
        ),
        (
            "Where was the author of Hamlet born?",
            "Let me think. Shakespeare wrote Hamlet. He was born in Stratford. "
            "So the answer is Stratford.",
        ),
    )
