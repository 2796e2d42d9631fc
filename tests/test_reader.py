import random

import pytest
from samples import cases, cut, read_back, scripted

from minireact import Trace, parse_reply
from minireact.dialects import make_dialect
from minireact.dialects.calls import action_from_values
from minireact.dialects.reader import MAX_REPLY
from minireact.tools import Toolbox
from minireact.trace import Reply

CASES = cases("replies.jsonl") + cases("more_replies.jsonl")
BITS = [
    *("Thought:", "Action:", "Action Input:", "Final:", "Observation:", "**", "Finish", "search"),
    *("<think>", "</think>", "```", "\n", "\n", "\r\n", " ", "：", "杭州", "🍵", "\\", "x", "1"),
    *"()[]{}\"'“”,=:`",
]


def meaning(reply):
    if reply.action:
        return {"type": "action", "tool": reply.action.tool, "input": reply.action.input}
    return {"type": "error"} if reply.error else {"type": "final", "answer": reply.final}


def streamed(chunks):
    return scripted(chunks, max_steps=1, tools=[]).steps[0].reply


def noise(rng, most=14):
    return "".join(rng.choices(BITS, k=rng.randint(0, most)))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case_whole_and_streamed(case):
    text = case["reply"]
    for reply in (parse_reply(text), streamed([text]), streamed(list(text))):
        assert meaning(reply) == case["expect"]


def test_any_text_has_exactly_one_meaning_however_it_is_cut():
    rng = random.Random(1)
    for _ in range(3000):
        text = rng.choice(["", "Action: ", 'Action: search("a")\n']) + noise(rng, 30)
        reply = parse_reply(text)
        assert [reply.action, reply.final, reply.error].count(None) == 2, text
        for match in reply.matches:
            assert not match.span or 0 <= match.span[0] <= match.span[1] <= len(text)
        assert meaning(streamed(cut(text, rng))) == meaning(streamed([text])), text


@pytest.mark.parametrize("name", ["text", "bracket", "tags"])
def test_a_written_action_reads_back_the_same(name):
    rng, tools = random.Random(2), Toolbox(None)
    dialect = make_dialect(Trace("?", name), tools)
    for _ in range(2000):
        args = [noise(rng) for _ in range(rng.choice([1, 1, 1, 2]))]
        action = action_from_values("search", args, {})
        back = read_back(dialect, Reply("I look.", (action,))).action
        assert back, action
        assert (back.tool, back.input if len(args) == 1 else back.args) == (
            "search",
            action.input if len(args) == 1 else action.args,
        ), action


def test_an_error_says_what_and_where():
    error = parse_reply('Thought: hm\nAction: search("Oslo').error
    assert error == 'Expected a closing " for the quote (line 2, column 16).'


def test_spans_point_at_the_text():
    text = '**Thought:** 🍵\nAction: search("杭州")'
    found = [(n, text[slice(*s)]) for m in parse_reply(text).matches for n, s in m.groups if s]
    assert {("label", "Action"), ("tool", "search"), ("input", '"杭州"')} <= set(found)


def test_a_reply_past_the_limit_is_refused():
    assert "at most 2,000,000" in parse_reply("Final: " + "x" * MAX_REPLY).error
