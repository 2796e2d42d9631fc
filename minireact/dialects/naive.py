"""The text dialect as the 80-line article reads it, faults included. It is here to be studied."""

from ..trace import Action, Match, Reply
from ..walkthrough import ACTION_CALL, FINAL_LINE, THOUGHT_LINE, js_match, parse_response
from .reader import too_long
from .text import Dialect, Listener

MAX_REPLY = 50_000  # the Action pattern takes quadratic time, so a longer reply could hang


class NaiveListener(Listener):
    def hear(self, chunk: str) -> bool:
        super().hear(chunk)
        return self.size > MAX_REPLY

    def reply(self, tool_calls: tuple[dict[str, str], ...]) -> Reply:
        if self.size > MAX_REPLY:
            return too_long(MAX_REPLY)
        text = "".join(self.chunks)
        parsed = parse_response(text)
        thought = parsed["thought"] or ""
        matches = (
            _match("Thought line", THOUGHT_LINE, text),
            _match("Action call", ACTION_CALL, text),
            _match("Final line", FINAL_LINE, text),
        )
        if parsed["final"]:  # the article's rule: a Final wins, wherever it stands
            return Reply(thought, final=parsed["final"], matches=matches)
        if call := parsed["action"]:
            action = Action(call["tool"], call["input"], (call["input"],))
            return Reply(thought, (action,), matches=matches)
        return Reply(thought, error="Expected an Action or a Final.", matches=matches)


def _match(name: str, pattern: str, text: str) -> Match:
    found = js_match(text, pattern)
    whole, *groups = found.spans if found else [None]
    return Match(name, pattern, whole, tuple((str(n), span) for n, span in enumerate(groups, 1)))


class NaiveDialect(Dialect):
    def listener(self) -> Listener:
        return NaiveListener()
