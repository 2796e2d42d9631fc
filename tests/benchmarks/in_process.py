import os
import random
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from timeit import repeat

from samples import long_run, scripted

from minireact import Trace, parse_reply, run_agent, search_in
from minireact.tags import TagParser

NO_PEER = "smolagents is not installed: pip install -e '.[bench]'"


def best(work, times=5):
    """Seconds."""
    return min(repeat(work, number=1, repeat=times))


def echo(text: str) -> str:
    """Say it back.

    Args:
        text: What to say.
    """
    return text


def ours(steps):
    def work():
        replies = iter(['Thought: Go on.\nAction: echo("hi")'] * (steps - 1) + ["Final: done"])
        trace = run_agent("Go.", lambda messages: next(replies), [echo], max_steps=steps)
        assert (trace.answer, len(trace.steps)) == ("done", steps)

    return work


def smolagents(steps):
    from smolagents import ChatMessage, Model, ToolCallingAgent, tool
    from smolagents.models import ChatMessageToolCall, ChatMessageToolCallFunction

    class Instant(Model):
        def generate(self, messages, **_):
            self.left -= 1
            name, key = ("echo", "text") if self.left else ("final_answer", "answer")
            function = ChatMessageToolCallFunction({key: "done"}, name)
            call = ChatMessageToolCall(function, str(self.left), "function")
            return ChatMessage("assistant", "Go on.", [call])

    model = Instant()  # built once and not timed, which favours it
    agent = ToolCallingAgent([tool(echo)], model, max_steps=steps, verbosity_level=-1)

    def work():
        model.left = steps
        assert agent.run("Go.") == "done"

    return work


def loop():
    for steps in (5, 200):
        mine = best(ours(steps), 20) / steps
        line = f"{steps} steps: {mine * 1000:.3f} ms a step"
        if find_spec("smolagents"):
            peer = best(smolagents(steps), 20) / steps
            yield f"{line}, smolagents {peer * 1000:.3f} ms, ratio {mine / peer:.2f}"
        else:
            yield f"{line}; {NO_PEER}"


def importing():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout is compiled at every import
    for name in filter(find_spec, ["minireact", "smolagents"]):
        script = f"from time import perf_counter as t; s = t(); import {name}; print(t() - s)"
        runs = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(9)]
        yield f"{name}: {median(runs) * 1000:.0f} ms"


def reader():
    hostile = {
        "spaces": ("Thought:", " "),
        "line ends": ("Action:", "\n"),
        "Thought labels": ("", "Thought:\n"),
        "Action labels": ("", "Action:\n"),
        "empty Finals": ("", "Final:\n"),
        "unclosed calls": ("", 'Action: a("'),
        "unclosed quotes": ("Action: a(", ', "'),
        "round brackets": ("Action: a", "("),
        "square brackets": ("Action: a", "["),
        "think blocks": ("", "<think></think>"),
        "backticks": ("Final: ", "``` "),
        "after a call": ('Action: a("b")', "\n "),
    }
    for name, (start, unit) in hostile.items():
        text = start + unit * (10**6 // len(unit))
        chunks = [text[n : n + 4] for n in range(0, len(text), 4)]
        whole = best(lambda text=text: parse_reply(text), 2)
        streamed = best(lambda chunks=chunks: scripted(chunks, max_steps=1), 2)
        yield f"1 MB of {name}: {whole:.2f} s whole, {streamed:.2f} s through the agent in 4s"


def tags():
    size, start, end = 14 * 10**6, "<|CODE_k7x9|>", "<|CODE_END_k7x9|>"
    code = Path(random.__file__).read_text()
    code = (code * (size // len(code) + 1))[:size]
    near = "<|CODE_k7x8|> <|CODE_END_k7x|> <|OTHER_k7x9|> some words "
    blocks = (f"{start}\n{code[n : n + 200]}\n{end}\n" for n in range(0, size * 200 // 233, 200))
    inputs = {
        "one block of code": ([start + code + end], "on_end"),
        "200-byte blocks": (["".join(blocks)], "on_end"),
        "near-miss tags": ([near * (size // len(near))], "on_end"),
        "4-character chunks": (
            [start, *(code[n : n + 4] for n in range(0, size, 4)), end],
            "on_text",
        ),
    }
    for name, (chunks, callback) in inputs.items():

        def parse(chunks=chunks, callback=callback):
            parser = TagParser().on("CODE", "k7x9", **{callback: len})
            for chunk in chunks:
                parser.feed(chunk)
            parser.close()

        def find(chunks=chunks):
            for chunk in chunks:
                chunk.find("<|CODE_END_zzzz|>")

        seconds = best(parse)
        yield f"{name}: {14 / seconds:,.0f} MB/s, {best(find) / seconds:.1%} of str.find"


def storage():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.json")
        for steps in (50, 200, 800):
            trace = long_run(steps)
            works = [lambda trace=trace: trace.save(path), lambda: Trace.load(path), trace.to_html]
            times = "/".join(f"{best(work) * 1000:.0f}" for work in works)
            sizes = f"{path.stat().st_size // 1000} kB file, {len(trace.to_html()) // 1000} kB page"
            yield f"{steps} steps: save/load/export {times} ms, {sizes}"


def search():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(20_000)]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(10_000):
            sentences = (" ".join(rng.choices(words, k=12)) + "." for _ in range(12))
            Path(folder, f"{number}.md").write_text(" ".join(sentences))
        yield f"index 10,000 documents of 1 kB: {best(lambda: search_in(folder), 2):.1f} s"
        find = search_in(folder)
        yield f"one query: {best(lambda: find(' '.join(words[:3]))) * 1000:.1f} ms"
