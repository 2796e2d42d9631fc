"""Two baselines with no tools and no format: the whole reply is the answer."""

from ..trace import Message, Reply, Step, Trace
from .listeners import Listener
from .text import Dialect, say


class AloneDialect(Dialect):
    format = "Answer the question in one short sentence."

    shown: tuple[tuple[str, str], ...] = ()  # worked examples: a question and its reply

    def listener(self) -> Listener:
        return Listener()

    def read(self, step: Step) -> Reply:
        answer = step.output.strip()
        return Reply(final=answer) if answer else Reply(error="Expected an answer.")

    def write(self, reply: Reply) -> str:
        return reply.final or ""

    def conversation(self, prompt: str, trace: Trace) -> list[Message]:
        messages = [say("system", self.format)]
        for question, reply in self.shown:
            messages += [say("user", question), say("assistant", reply)]
        so_far = [turn for step in trace.steps for turn in self.turns(step)]
        return [*messages, say("user", trace.question), *so_far]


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
