"""The tags dialect: THOUGHT, ACTION and FINAL blocks, read while the reply is still arriving."""

import re
from functools import partial

from ..tags import Block, TagParser
from ..tools import Toolbox
from ..trace import Match, Reply, TagEvent
from .calls import Unreadable
from .reader import CALL, describe, read_call, seen, seen_call
from .text import Dialect, Listener

ANSWER = re.compile(r"(?s)\s*+(?P<answer>.+)")  # a FINAL block must hold more than spaces


class TagsListener(Listener):
    def __init__(self, nonce: str) -> None:
        super().__init__()
        self.nonce = nonce
        self.blocks: list[Block] = []
        self.done = False
        self.parser = TagParser()
        for name in ("THOUGHT", "ACTION", "FINAL"):
            self.parser.on(name, nonce, self.on_start, partial(self.on_text, name), self.on_end)

    def on_start(self, name: str, nonce: str) -> None:
        if not self.done:
            self.tag_events.append(TagEvent(len(self.chunks) - 1, "start", name, ""))

    def on_text(self, name: str, text: str) -> None:
        if not self.done:
            self.tag_events.append(TagEvent(len(self.chunks) - 1, "text", name, text))

    def on_end(self, block: Block) -> None:
        if not self.done:
            self.tag_events.append(TagEvent(len(self.chunks) - 1, "end", block.name, block.content))
            self.blocks.append(block)
            self.done = block.name != "THOUGHT"

    def hear(self, chunk: str) -> bool:
        super().hear(chunk)
        self.parser.feed(chunk)
        return self.done

    def reply(self, tool_calls: tuple[dict[str, str], ...]) -> Reply:
        text = "".join(self.chunks)
        thoughts = [block.content for block in self.blocks if block.name == "THOUGHT"]
        thought = thoughts[0].strip() if thoughts else ""
        if not self.done:
            tag = f"<|ACTION_{self.nonce}|> or <|FINAL_{self.nonce}|>"
            if self.parser.inside:
                tag = f"<|{self.parser.inside}_END_{self.nonce}|>"
            return Reply(thought, error=describe(Unreadable(tag, len(text)), text))
        end = 0
        for block in self.blocks:  # find the last block's content in the reply, to draw matches
            opener = f"<|{block.name}_{self.nonce}|>"
            start = text.index(block.content, text.index(opener, end) + len(opener))
            end = start + len(block.content)
        if block.name == "FINAL":
            if answer := ANSWER.match(block.content):
                matches = (seen("Answer", answer, start),)
                return Reply(thought, final=block.content, matches=matches)
            missed = Match("Answer", ANSWER.pattern, None)
            return Reply(thought, error="Expected an answer in the FINAL block.", matches=(missed,))
        try:
            found = read_call(block.content, 0)
            if found is None:
                raise Unreadable('a call such as tool("input") in the ACTION block', 0)
        except Unreadable as problem:
            error = describe(Unreadable(problem.expected, start + problem.position), text)
            return Reply(thought, error=error, matches=(Match("Tool call", CALL.pattern, None),))
        return Reply(thought, (found[0],), matches=seen_call(found[2], found[1], start))


class TagsDialect(Dialect):
    def __init__(self, tools: Toolbox, nonce: str) -> None:
        super().__init__(tools, nonce)
        thought = self.block("THOUGHT", "your reasoning")
        action = self.block("ACTION", 'tool_name("input")')
        final = self.block("FINAL", "answer")
        self.format = (
            f"Reply in this format:\n\n{thought}\n{action}\n\n"
            f"Or, when you know the answer:\n\n{thought}\n{final}"
        )

    def block(self, name: str, content: str) -> str:
        # Each tag has its own line. After a full stop, a small model would end its turn instead.
        return f"<|{name}_{self.nonce}|>\n{content}\n<|{name}_END_{self.nonce}|>"

    def listener(self) -> Listener:
        return TagsListener(self.nonce)

    def write(self, reply: Reply) -> str:
        move = ("ACTION", str(reply.action)) if reply.action else ("FINAL", reply.final or "")
        thought = f"{self.block('THOUGHT', reply.thought)}\n" * bool(reply.thought)
        # If turns ended at an end tag, a small model would learn to stop after its THOUGHT too.
        return f"{thought}{self.block(*move)}\nYour turn."
