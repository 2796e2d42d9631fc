"""ChatModel, through the real openai client."""

import os

import pytest
from loopback import ChatServer, as_json, refusal, stream

from minireact import ChatModel, ModelError, default_model, run_agent
from minireact.models import RecordedModel

KEY = "sk-secret-123"
SUM = stream("Action: calcu", 'lator("2 + 3")')


def ask(server, *responses, dialect="text", **options):
    server.responses = list(responses)
    return run_agent("2 + 3?", ChatModel("m", server.url, KEY, **options), dialect=dialect)


def test_a_run_streams_and_counts_tokens(chat_server):
    trace = ask(chat_server, SUM, stream({"role": "assistant", "content": None}, "Final: 5"))
    first, request = trace.steps[0], chat_server.requests[0]
    assert (trace.answer, first.tokens, first.model, first.source) == ("5", (11, 7), "m", "yours")
    assert len(first.chunks) == 2 and request.body["messages"] == list(first.messages)
    assert "stop" not in request.body and request.body["max_tokens"] == 4096


def test_refused_options_are_dropped(chat_server):
    refused = [refusal(400, "Unsupported", param=name) for name in ("max_tokens", "temperature")]
    assert ask(chat_server, *refused, stream("Final: 5")).answer == "5"
    body = chat_server.requests[-1].body
    assert body["max_completion_tokens"] == 4096 and not {"max_tokens", "temperature"} & {*body}


@pytest.mark.parametrize(
    "parts",
    [
        [{"reasoning_content": "Final: 4"}],
        [{"reasoning": "Final: 4"}],
        ["<thi", "nk>Final: 4</t", "hink>"],
    ],
)
def test_reasoning_is_kept_apart(chat_server, parts):
    step = ask(chat_server, stream(*parts, "Final: 5")).steps[0]
    assert (step.reasoning, step.output, step.reply.final) == ("Final: 4", "Final: 5", "5")


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
        (refusal(429, "You exceeded your quota", code="insufficient_quota"), "no credit"),
        (refusal(402, "Insufficient Balance"), "no credit"),
        (refusal(429, "Slow down"), "too many requests"),
        (refusal(404, "model 'm' not found"), "has no model 'm'"),
        (refusal(400, "maximum context length is 8192"), "too long for its context"),
        (refusal(500, f"crashed on {KEY}"), r"crashed on \[key\]"),
        (stream("Final: 5", 3.0), "took too long"),
        (stream(*[b": keep-alive\n\n", 0.1] * 40), "took too long"),
        (stream("Final: 5", finish=None), "cut the reply off"),
        (
            (200, {"Content-Length": "9999"}, stream("Final: 5", finish=None)[2]),
            "cut the reply off",
        ),
        ((200, {"Content-Type": "text/html"}, [b"<p>Log in to the Wi-Fi"]), "cut the reply off"),
        (stream({"refusal": "No."}), "refused to answer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_one_sentence_and_keeps_the_trace(chat_server, response, words):
    with pytest.raises(ModelError, match=words) as caught:
        ask(chat_server, SUM, response, timeout=1, time_limit=2)
    error = caught.value
    assert [step.observation for step in error.trace.steps] == ["5"]
    assert KEY not in str(error) and "\n" not in str(error) and error.__cause__ is None


def test_a_refused_connection(clean_folder):
    with ChatServer() as gone:
        pass
    with pytest.raises(ModelError, match="could not be reached"):
        run_agent("?", ChatModel("m", gone.url))


def test_a_reply_cut_by_the_token_limit_is_no_answer(chat_server):
    trace = ask(chat_server, stream("Final: 54", finish="length"), stream("Final: 5461"))
    assert "token limit" in trace.steps[0].observation and trace.answer == "5461"


def test_stopping_early_closes_the_connection(chat_server):
    chatter = stream('Action: calculator("1")\nObservation: 9\n', *["more", 0.01] * 900)
    assert ask(chat_server, chatter, stream("Final: 1")).answer == "1"
    assert chat_server.hung_up.wait(8)


def test_a_key_alone_sends_no_question(clean_folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert isinstance(default_model(), RecordedModel)


def test_ambient_secrets_stay_away_from_another_server(chat_server, clean_folder, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}\nAuthorization: Bearer {KEY}")
    chat_server.responses = [stream("Final: 1")]
    run_agent("?", ChatModel("m", chat_server.url))
    (clean_folder / ".env").write_text(f"MINIREACT_MODEL=m\nOPENAI_BASE_URL={chat_server.url}")
    run_agent("?")
    assert len(chat_server.requests) == 2
    assert not any(KEY in str(request.headers) for request in chat_server.requests)


def test_a_dotenv_as_windows_saves_it(chat_server, clean_folder):
    lines = [
        "MINIREACT_MODEL = m",
        "",
        f"openai_base_url={chat_server.url}/",
        f'OPENAI_API_KEY="{KEY}"',
    ]
    (clean_folder / ".env").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    chat_server.responses = [stream("Final: 1")]
    trace = run_agent("?")
    trace.save("run.json")
    assert chat_server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in (clean_folder / "run.json").read_text() + trace.to_html() + str(os.environ)


def call(index, arguments, name=None):
    return {"tool_calls": [{"index": index, "function": {"name": name, "arguments": arguments}}]}


def test_native_calls_in_fragments_several_at_once_and_broken(chat_server):
    broken = stream(call(0, '{"expression": ', "calculator"), finish="tool_calls")
    fragments = [call(0, '{"expr', "calculator"), call(1, "", "search"), call(0, 'ession": "2+3"}')]
    both = stream(*fragments, call(1, '{"query": "Quillby"}'), finish="tool_calls")
    trace = ask(chat_server, broken, both, stream("5"), dialect="native")
    assert "JSON" in trace.steps[0].observation and trace.answer == "5"
    body = chat_server.requests[-1].body
    said, first, second = body["messages"][-3:]
    assert [c["id"] for c in said["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert first["content"] == "5" and "Oda Fennick" in second["content"]
    assert [tool["function"]["name"] for tool in body["tools"]] == ["search", "calculator"]


def test_the_servers_models_are_listed(chat_server):
    chat_server.responses = [as_json({"data": [{"id": "b"}, {"id": "a"}]})]
    assert ChatModel("", chat_server.url).available() == ["a", "b"]
