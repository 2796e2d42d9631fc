import io
import random
import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import cases, cut

from minireact.tags import Block, TagParser, parse_tags, split_tags

REGISTERED = [("A", "n"), ("B", "n"), ("A", "nn")]
BITS = [
    *("<|A_n|>", "<|A_END_n|>", "</|A_END_n|>", "<|B_n|>", "<|B_END_n|>", "<|A_nn|>", "<|A_x|>"),
    *(
        "<|A_END_nn|>",
        "<|A_END_",
        "|A_END_n|>",
        "<",
        "</",
        "<|",
        "|>",
        "\n",
        "\r",
        "\r\n",
        "x",
        "中",
    ),
]


def blocks_of(chunks, registered):
    """The blocks, after checking that on_start and on_text told the same story as on_end."""
    blocks, heard, only_text = [], [], []
    parser, lean = TagParser(), TagParser()
    for name, nonce in registered:
        parser.on(
            name,
            nonce,
            on_start=lambda *tag: heard.append([*tag, ""]),
            on_text=lambda text: heard[-1].append(heard[-1].pop() + text),
            on_end=blocks.append,
        )
        lean.on(name, nonce, on_text=only_text.append)
    for each in (parser, lean):
        for chunk in chunks:
            each.feed(chunk)
        each.close()
    assert heard == [list(block[:3]) for block in blocks]
    assert "".join(only_text) == "".join(block.content for block in blocks)
    return blocks


def oracle(text):
    """The specification, as one regex over the whole text."""
    tags = "|".join(f"{name}_{nonce}" for name, nonce in REGISTERED)
    pattern = (
        rf"(?s)<\|(?=(?:{tags})\|>)(\w)_(\w+)\|>(?:\r?\n)?+"
        r"(.*?)(?:(?:\r?\n)?(</?\|\1_END_\2\|>)|\Z)"
    )
    return [Block(*m.groups()[:3], bool(m[4])) for m in re.finditer(pattern, text)]


@pytest.mark.parametrize("case", cases("tags.jsonl"), ids=lambda case: case["id"])
def test_case_whole_by_character_and_at_every_split(case):
    text, expected = case["text"], [Block(**block) for block in case["expect"]]
    splits = [[text[:n], text[n:]] for n in range(len(text) + 1)]
    for chunks in [[text], list(text), *splits]:
        assert blocks_of(chunks, case["register"]) == expected, chunks


def test_random_streams_agree_with_the_oracle_in_many_threads():
    def agree(seed):
        rng = random.Random(seed)
        for _ in range(500):
            text = "".join(rng.choices(BITS, k=rng.randint(0, 16)))
            assert blocks_of(cut(text, rng), REGISTERED) == oracle(text), text
            assert "".join(map(str, split_tags(text, ["A", "B"]))) == text

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(agree, range(8)))


def test_text_is_passed_on_as_soon_as_it_is_safe():
    heard = []
    parser = TagParser().on("A", "n", on_text=heard.append)
    for chunk, so_far in [("<|A_n|>2 <", "2 "), (" 3\n<|A_E", "2 < 3"), ("x", "2 < 3\n<|A_Ex")]:
        parser.feed(chunk)
        assert "".join(heard) == so_far


TEXT = "<|A_n|>茶🍵<|A_END_n|>"
BYTES = [bytes([byte]) for byte in TEXT.encode()]


@pytest.mark.parametrize("source", [TEXT, io.StringIO(TEXT), io.BytesIO(TEXT.encode()), BYTES])
def test_every_kind_of_source(source):
    blocks = []
    parse_tags(source, {"A": {"n": blocks.append}})
    assert blocks == [Block("A", "n", "茶🍵", True)]


def test_a_failing_source_still_delivers_its_open_block(caplog):
    def failing():
        yield "<|A_n|>half"
        raise OSError("gone")

    blocks = []
    with pytest.raises(OSError, match="gone"):
        parse_tags(failing(), {"A": {"n": blocks.append}})
    assert blocks == [Block("A", "n", "half", False)]
    assert "<|A_n|>" in caplog.text


@pytest.mark.parametrize(
    "tag", [("", "n"), ("A B", "n"), ("B", ""), ("B", "n|>"), ("A", "n"), ("A_END", "n")]
)
def test_an_impossible_or_colliding_tag_is_refused(tag):
    with pytest.raises(ValueError, match="cannot be|already belongs"):
        TagParser().on("A", "n").on(*tag)


def test_split_tags_takes_any_nonce():
    pieces = split_tags("a<|A_q1|>\nb\n<|A_END_q1|>c<|Z_q1|>", ["A"])
    assert pieces == ["a", Block("A", "q1", "b", True), "c<|Z_q1|>"]


def test_memory_stays_constant_on_a_gigabyte():
    sizes = set()
    parser, chunk = (
        TagParser().on("A", "n", on_text=lambda t: sizes.add(len(t))),
        "x" * 999_999 + "\n",
    )
    parser.feed("<|A_n|>")
    tracemalloc.start()
    for _ in range(1000):
        parser.feed(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(sizes) == 1_000_000 and peak < 10_000_000
