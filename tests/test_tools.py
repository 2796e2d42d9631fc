import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Literal
from urllib.parse import parse_qs, urlsplit

import pytest
from loopback import Server, as_json
from samples import scripted

from minireact import calculator, parse_reply, search, search_in, wikipedia
from minireact.tools import Toolbox
from minireact.tools.documents import REFERENCE


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("127 * 43", "5461"),
        ("0.1 + 0.2", "0.3"),
        ("1,200 × 3 =", "3600"),
        ("2^10 / 4", "256"),
        ("sqrt(144) + max(1, 200)", "212"),
        ("99999999999 * 99999999999", "9999999999800000000001"),
    ],
)
def test_calculator(expression, result):
    assert calculator(expression) == result


@pytest.mark.parametrize(
    "expression",
    ["9**9**9", "1e999", "__import__('os')", "(1).real", "'a' * 9", "1/0", "", "1+" * 600 + "1"],
)
def test_calculator_refuses(expression):
    with pytest.raises(ValueError):
        calculator(expression)


def clock():
    return "noon"


def repeat(word: str, times: int = 2, case: Literal["upper", "lower"] = "lower"):
    return getattr(word, case)() * times


def total(numbers: list[float]):
    return {"total": sum(numbers)}


async def slow(text):
    await asyncio.sleep(0)
    return text[::-1]


def huge():
    return "x" * 10**6


def silent():
    pass


@pytest.mark.parametrize(
    ("call", "observation"),
    [
        ("clock()", "noon"),
        ('clock("")', "noon"),
        ("Clock[]", "noon"),
        ('repeat("ab")', "abab"),
        ('repeat("ab", "3", case="upper")', "ABABAB"),
        ('repeat({"word": "a", "times": 1})', "a"),
        ("total([1, 2.5])", '{"total": 3.5}'),
        ("slow[Paris, France]", "ecnarF ,siraP"),
        ("silent()", "(the tool returned nothing)"),
        ("huge()", "x" * 4000 + "… [cut: the first 4,000 of 1,000,000 characters]"),
        ('repeat("a", "many")', "Error: times must be int, not 'many'. Call it as repeat("),
        ("repeat()", "Error: missing a required argument: 'word'. Call it as repeat("),
        ('clock("now")', "Error: too many positional arguments. Call it as clock()."),
    ],
    ids=lambda value: value[:30],
)
def test_any_function_is_a_tool(call, observation):
    tools = Toolbox([clock, repeat, total, slow, huge, silent])
    result = tools.run(parse_reply(f"Action: {call}").action)
    assert result == observation or (observation.startswith("Error") and observation in result)


def test_an_async_tool_runs_inside_a_running_event_loop():
    async def as_in_jupyter():
        return Toolbox([slow]).run(parse_reply('Action: slow("ab")').action)

    with ThreadPoolExecutor() as pool:  # Playwright may own this thread's loop
        assert pool.submit(asyncio.run, as_in_jupyter()).result() == "ba"


def test_every_reference_entry_is_found_by_its_title():
    texts = [path.read_text(encoding="utf-8") for path in REFERENCE.glob("*.md")]
    titles = [line[2:] for text in texts for line in text.splitlines() if line.startswith("# ")]
    assert len(titles) >= 100
    for title in titles:
        assert search(title.removesuffix(" (invented)")).startswith(f"{title}: ")


@pytest.mark.parametrize("options", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_teachers_folder(tmp_path, options):
    filler = "Pupils walk to the hall and sit down quietly. " * 300
    files = {
        "trips/2027/ZOO.TXT": f"{filler}\n\nThe coach to the zoo leaves at 8:40.\n\n{filler}",
        "规则.md": "# 图书馆\n\n每人可以借五本书。\n\n# 食堂\n\n午饭十二点开始。",
        "c.md": "# C++\n\nPointers are hard.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, **{"encoding": "utf-8", **options})
    (tmp_path / "old.txt").write_bytes("café".encode("latin-1"))
    with pytest.warns(UserWarning, match=r"old.txt \(not UTF-8\)"):
        find = search_in(tmp_path)
    assert "8:40" in find("When does the coach leave?") and len(find("coach")) < 700
    assert find("午饭") == find("午饭几点开始？") == "食堂: 午饭十二点开始。"
    assert find('"C++" AND (NEAR* -') == "C++: Pointers are hard."
    for query in ("", "?!", '"', "quasar", "\0", "\ud83d"):
        assert find(query).startswith("Nothing was found")


def test_a_missing_or_empty_folder_is_explained(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        search_in(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="no readable"):
        search_in(tmp_path)


def test_wikipedia(monkeypatch):
    with Server() as wiki:
        monkeypatch.setenv("MINIREACT_WIKIPEDIA", wiki.url + "/w/api.php")
        monkeypatch.setenv("MINIREACT_CONTACT", "teacher@school.example")
        wiki.responses = [
            as_json({"query": {"pages": [{"title": "Oslo", "extract": "A city.\nIn Norway."}]}}),
            as_json({"batchcomplete": True}),
            as_json({"error": {"code": "x", "info": "Search is busy"}}),
            as_json({}, 429, **{"Retry-After": "30"}),
        ]
        assert wikipedia("Oslo & 奥斯陆") == "Oslo: A city. In Norway."
        assert wikipedia("zzzz").startswith("Nothing was found")
        with pytest.raises(ValueError, match="Search is busy"):
            wikipedia("a")
        with pytest.raises(ConnectionError, match="429. Wait 30 seconds"):
            wikipedia("a")
    first = wiki.requests[0]
    assert parse_qs(urlsplit(first.path).query)["gsrsearch"] == ["Oslo & 奥斯陆"]
    assert first.headers["User-Agent"].startswith("minireact/0.1 (teacher@school.example)")


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("depth of Moss Pool", "It is 8 metres deep."),
        ("how tall is the Moss Pool fence", "Its fence has a height of 2 metres."),
        ("Moss Pool's poolkeeper", "The poolkeeper is Ann."),
    ],
)
def test_the_best_sentence_is_repeated(tmp_path, query, best):
    text = "Moss Pool has a fence. It is 8 metres deep. Its fence has a height of 2 metres. "
    (tmp_path / "Moss Pool.txt").write_text(text + "The poolkeeper is Ann.")
    assert search_in(tmp_path)(query).endswith(f"Best match: {best}")


@pytest.mark.parametrize(
    ("expression", "result"),
    [("round(1,200 * 3)", "3600"), ("max(1,200, 950)", "1200"), ("max(100,200)", "200")],
)
def test_a_comma_inside_a_function(expression, result):
    assert calculator(expression) == result


def test_a_percentage_is_not_taken_for_a_remainder():
    assert calculator("10%3") == calculator("10 % 3") == "1"
    with pytest.raises(ValueError, match="percentage"):
        calculator("200 + 10% + 5")


@pytest.mark.parametrize("dialect", ["text", "native"])
def test_a_tools_key_stays_out_of_the_run(dialect):
    def weather(city, api_key, units="metric", proxy="http://me:pw-4711@proxy"):
        raise OSError(f"cannot reach /?key={api_key}")

    call = '<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}}</tool_call>'
    replies = [call if dialect == "native" else 'Action: weather("Oslo")', "Final: no"]
    trace = scripted(*replies, tools=[partial(weather, api_key="sk-12345678")], dialect=dialect)
    page = trace.to_html()
    assert (
        "key=[key]" in page and "metric" in page and "12345678" not in page and "4711" not in page
    )


def test_a_tool_may_have_a_hint_of_its_own_class():
    class Shelf: ...

    def look(query: str, shelf: Shelf = Shelf()):  # noqa: B008
        return query

    assert scripted('Action: look("a", "b")', tools=[look], max_steps=1).steps[0].observation == "a"
    assert scripted("b", tools=[look], dialect="native").answer == "b"


def test_a_number_reaches_a_text_argument_as_it_was_written():
    def release(version: str):
        return version

    step = scripted("Action: release(3.10)", tools=[release], max_steps=1).steps[0]
    assert step.observation == step.reply.action.input == "3.10"
