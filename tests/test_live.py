"""The real model, on the real Ollama."""

import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import psutil
import pytest
from loopback import Server
from samples import ROOT, sample_questions

from minireact import ModelError, calculator, run_agent, search, search_in
from minireact.course import evaluate, is_right
from minireact.models import install, server
from minireact.models.local import Weights


def python(script, **environment):
    done = subprocess.run(
        [sys.executable, *script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("dialect", ["text", "bracket", "naive", "tags", "native"])
def test_a_question_that_is_not_recorded_falls_through_to_live(live, dialect):
    trace = run_agent("What is 352 * 27?", dialect=dialect, nonce="kemtau")
    assert {step.source for step in trace.steps} == {"local"}
    assert trace.steps[0].observation == "9504" and is_right(trace.answer, "9504")
    assert len(trace.steps[0].chunks) > 3


def test_operators_are_tokenised_as_in_training(live):
    def tokens(question):
        return run_agent(question, live, dialect="alone", max_steps=1).steps[0].tokens[0]

    assert tokens("a" + " * b" * 10) - tokens("a") == 20


def test_accuracy_on_the_sample(live, tmp_path):
    questions = sample_questions(tmp_path)
    assert evaluate(questions, model=live, tools=[search_in(tmp_path), calculator]).right >= 32


def tide(harbour: str) -> str:
    """The time of high tide.

    Example: When is high tide at Dover? -> tide("Dover") -> 9:15
    """
    return {"Whitby": "16:40"}[harbour]


def backwards(word: str) -> str:
    """Spell a word backwards.

    Example: Spell cat backwards. -> backwards("cat") -> tac
    Example: What is lamp in reverse? -> backwards("lamp") -> pmal
    """
    return word[::-1]


@pytest.mark.parametrize("others", [[], [search, calculator]], ids=["alone", "among others"])
@pytest.mark.parametrize(
    ("tool", "question", "answer"),
    [
        (tide, "When is high tide at Whitby?", "16:40"),
        (backwards, "Spell planet backwards.", "tenalp"),
    ],
)
def test_a_tool_that_the_bank_has_never_seen(live, tool, question, answer, others):
    assert is_right(run_agent(question, live, [*others, tool]).answer, answer)


@pytest.mark.parametrize("dialect", ["text", "native"])
def test_a_history_past_the_context_is_refused_and_not_cut(live, dialect):
    dense = "".join(random.Random(0).choices("ACGT", k=18_000))  # few characters, many tokens
    for question in ("word " * 9000, dense):
        with pytest.raises(ModelError, match="too long for the local model"):
            run_agent(question, live, dialect=dialect)


def test_a_long_history_that_fits_is_sent_whole(live):
    question = "What is 12 * 34? Please be " + "very thoroughly " * 500 + "careful."
    step = run_agent(question, live, dialect="native", max_steps=1).steps[0]
    assert step.tokens[0] > 1000 + 200  # the examples are still there


def test_a_reply_that_is_stuck_on_one_word_is_cut_off_and_no_failure(live):
    step = run_agent("Hi" + " understanding" * 700, live, dialect="native", max_steps=1).steps[0]
    assert "cut off" in step.reply.error


@pytest.fixture
def own_home(live, tmp_path):
    """A home of its own, with the model already in it."""
    shutil.copytree(server.home() / "models", tmp_path / "models")
    yield tmp_path
    server.stop(tmp_path)


def test_eight_notebooks_share_one_private_server_that_ends_by_itself(own_home):
    theirs = own_home / "their-models"
    environment = {"OLLAMA_MODELS": str(theirs), "MINIREACT_HOME": str(own_home)}
    start = ["-c", "from minireact.models import server; print(server.start())"]
    with ThreadPoolExecutor(8) as pool:
        addresses = set(pool.map(lambda _: python(start, **environment), range(8)))
    state = json.loads((own_home / "server.json").read_bytes())
    ollama = psutil.Process(state["ollama"][0])
    listening = [c.laddr for c in ollama.net_connections() if c.status == psutil.CONN_LISTEN]
    assert addresses == {f"{ip}:{port}" for ip, port in listening} == {f"127.0.0.1:{state['port']}"}
    assert ollama.environ()["OLLAMA_NO_CLOUD"] == "1" and not theirs.exists()
    os.utime(own_home / "last-used", (0, 0))  # as if nobody had asked for a long time
    ollama.wait(30)
    assert server.running(own_home) is None
    assert python(start, **environment) == server.running(own_home)


NO_NETWORK = """
import os, sys

def guard(event, arguments):
    address = {"socket.connect": 1, "socket.getaddrinfo": 0}.get(event)
    if address is not None:
        host = arguments[address][0] if event == "socket.connect" else arguments[0]
        if host not in ("127.0.0.1", "localhost", "::1", "/", None):
            print(host, file=open(os.environ["ATTEMPTS"], "a"), flush=True)
            raise OSError("no network")

sys.addaudithook(guard)
"""


def test_after_doctor_the_whole_course_needs_no_network(own_home):
    home = {"MINIREACT_HOME": str(own_home)}
    assert "Ready" in python(["-m", "minireact", "doctor"], **home)
    server.stop(own_home)
    (own_home / "sitecustomize.py").write_text(NO_NETWORK)
    attempts = own_home / "attempts"
    with Server() as proxy:  # Ollama is not Python, so its requests are caught here
        proxies = dict.fromkeys(
            ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), proxy.url
        )
        offline = {**home, **proxies, "PYTHONPATH": str(own_home), "ATTEMPTS": str(attempts)}
        python(["-m", "pytest", "-q", "notebooks"], **offline)
        said = python(["-m", "minireact", "ask", "What is 61 * 73?"], **offline)
        assert "live" in said and "4453" in said
        assert not proxy.requests and not attempts.exists()
        lookup = "import socket\ntry: socket.getaddrinfo('127.0.0.2', 1)\nexcept OSError: pass"
        python(["-c", lookup], **offline)
        assert attempts.exists(), "the guard must be able to notice"


def test_an_interrupted_download_goes_on_from_where_it_was(tmp_path, monkeypatch):
    data = random.Random(0).randbytes(200_000)
    weights = Weights("main", len(data), sha256(data).hexdigest())
    monkeypatch.setattr(install, "SMALL_FILES", ())
    with Server() as hub:
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: hub.url)
        hub.responses = [
            (206, {"Content-Length": "200000"}, [data[:50_000]]),
            (206, {"Content-Length": "150000"}, [data[50_000:]]),
        ]
        with pytest.raises(Exception, match="peer closed"):
            install.download("a/b", weights, tmp_path, sys.stderr)
        install.download("a/b", weights, tmp_path, sys.stderr)
    assert [request.headers["Range"] for request in hub.requests] == ["bytes=0-", "bytes=50000-"]
    assert (tmp_path / "model.safetensors").read_bytes() == data
