"""Any OpenAI-compatible chat server, streamed through the openai package."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from ..settings import setting, sources
from ..trace import Message
from .protocol import ModelError, Note

OPENAI = "https://api.openai.com/v1"
MAX_CHARACTERS = 2_000_000  # in case a server ignores max_tokens


class ChatModel:
    """`timeout` is the longest silence, in seconds, and `time_limit` the longest request."""

    takes_tools = True
    source = "yours"
    silent_finish: str | None = None  # what it means if a stream ends and gives no reason

    def __init__(
        self,
        name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        temperature: float | None = 0,
        max_tokens: int = 4096,
        timeout: float = 120,
        time_limit: float = 600,
    ) -> None:
        self.name, self.timeout, self.time_limit = name, timeout, time_limit
        self.base_url = (base_url or setting("OPENAI_BASE_URL") or OPENAI).rstrip("/")
        address = urlsplit(self.base_url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError("The server's URL must look like http://localhost:11434/v1.")
        self.host = address.netloc.rpartition("@")[2]  # without any password in the URL
        self._key = (_key_for(self.base_url) if api_key is None else api_key).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError("The API key has a character that no key has. Copy it again.")
        self.options: dict[str, Any] = {
            "max_tokens": max_tokens,
            "stream_options": {"include_usage": True},
            **({} if temperature is None else {"temperature": temperature}),
        }

    def __repr__(self) -> str:
        return f"<ChatModel {self.name} at {self.host}>"

    def __call__(self, messages: list[Message], tools: list[Any] | None = None) -> Iterator[str]:
        yield Note(source=self.source, model=self.name)
        deadline = time.monotonic() + self.time_limit
        try:
            with self._request(messages=messages, **({"tools": tools} if tools else {})) as stream:
                # A server can keep a stream open for ever by sending comments.
                timer = threading.Timer(self.time_limit, stream.close)
                timer.daemon = True
                timer.start()
                try:
                    yield from split_reasoning(_read(stream, self.silent_finish))
                finally:
                    timer.cancel()
        except Exception as error:
            raise self._explain(TimeoutError() if time.monotonic() > deadline else error) from None

    def available(self) -> list[str]:
        """The names of the models on this server."""
        try:
            return sorted(model.id for model in self._client().models.list(timeout=10))
        except Exception as error:
            raise self._explain(error) from None

    def _client(self) -> Any:
        if not self._key and self.base_url == OPENAI:
            raise ModelError("OpenAI needs a key: set OPENAI_API_KEY, or choose another server.")
        return _client(self.base_url, self._key, self.timeout)

    def _request(self, **request: Any) -> Any:
        import openai

        while True:
            options = dict(self.options)
            try:
                create = self._client().chat.completions.create
                return create(model=self.name, stream=True, **request, **options)
            except openai.BadRequestError as error:
                # Some models refuse an option, and name it. Ask again without it.
                if error.param not in options:
                    raise
                value = options.pop(error.param)
                if error.param == "max_tokens":
                    options["max_completion_tokens"] = value
                elif error.param == "max_completion_tokens":
                    raise
                self.options = options

    def _explain(self, error: Exception) -> ModelError:
        """One plain sentence with the next step. A server may echo the key, so it is taken out."""
        status, kind = getattr(error, "status_code", None), type(error).__name__
        body = getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        clues = f"{said} {getattr(error, 'code', '')}".lower()
        said = " ".join((said.replace(self._key, "[key]") if self._key else said).split())[:300]
        if isinstance(error, ModelError):
            return ModelError(said)
        if status in (401, 403):
            problem = "refused the key: set OPENAI_API_KEY in the same place as OPENAI_BASE_URL"
        elif status == 402 or (status and any(c in clues for c in ("quota", "credit", "balance"))):
            problem = "says that the account has no credit: add some, or use the local model"
        elif status == 429:
            problem = "is getting too many requests: wait a minute, then try again"
        elif status == 404 or "model_not_found" in clues or "model not exist" in clues:
            problem = f"has no model {self.name!r}: check the name, and that the URL ends in /v1"
        elif status == 413 or (status == 400 and ("context" in clues or "too long" in clues)):
            problem = "says that the history is too long for its context: shorten the input"
        elif "Timeout" in kind:
            problem = "took too long to reply: try again, or raise timeout= or time_limit="
        elif status or kind == "APIError":
            problem = f"reported an error ({said}): check the settings, or try again later"
        elif kind == "APIConnectionError" and "Connect" in type(error.__cause__).__name__:
            problem = "could not be reached: check that it is running, and the URL and network"
        else:
            problem = "cut the reply off before its end: check the URL and network, and try again"
        return ModelError(f"The server at {self.host} {problem}.")


def _key_for(base_url: str) -> str:
    """A key goes only to the server that is named beside it: OpenAI, if none is."""
    for source in sources():
        server = (setting("OPENAI_BASE_URL", [source]) or OPENAI).rstrip("/")
        if server == base_url and (key := setting("OPENAI_API_KEY", [source])):
            return key
    return ""


@lru_cache(maxsize=16)
def _client(base_url: str, key: str, timeout: float) -> Any:
    import openai

    loopback = urlsplit(base_url).hostname in ("localhost", "127.0.0.1", "::1")
    # The client adds these headers from the environment. They may hold another server's secret.
    ambient = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [line.partition(":")[0].strip() for line in ambient if ":" in line]
    names += ["OpenAI-Organization", "OpenAI-Project"]
    configured = base_url == (os.environ.get("OPENAI_BASE_URL") or OPENAI).rstrip("/")
    headers: dict[str, Any] = {} if configured else dict.fromkeys(names, openai.Omit())
    return openai.OpenAI(
        default_headers=headers | {"Authorization": f"Bearer {key or 'none'}"},
        base_url=base_url,
        api_key=key or "none",  # left out, the client would take a key from the environment
        timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
        max_retries=1,
        http_client=openai.DefaultHttpxClient(trust_env=not loopback),  # a school proxy breaks it
    )


def _read(stream: Iterable[Any], finish: str | None) -> Iterator[str]:
    size = 0
    calls: dict[int, dict[str, str]] = {}
    for chunk in stream:
        if chunk.usage and chunk.usage.prompt_tokens:
            yield Note(tokens=(chunk.usage.prompt_tokens, chunk.usage.completion_tokens or 0))
        for choice in (chunk.choices or [])[:1]:
            finish = choice.finish_reason or finish
            delta = choice.delta.to_dict(warnings=False) if choice.delta else {}
            size += len(str(delta)) if delta.get("tool_calls") else 0
            if delta.get("refusal") or finish == "content_filter":
                raise ModelError("The model refused to answer: ask in other words.")
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning") or "":
                yield Note(reasoning=reasoning)
            if content := delta.get("content") or "":
                yield content
            for fragment in delta.get("tool_calls") or []:
                call = calls.setdefault(
                    fragment.get("index", len(calls)), {"name": "", "arguments": ""}
                )
                for part in call:
                    call[part] += (fragment.get("function") or {}).get(part) or ""
            size += len(content) + len(reasoning)
            if size > MAX_CHARACTERS:
                raise ModelError("The server sent far more than was asked for: try another model.")
    if finish is None:
        raise EOFError  # the client takes a stream that stops early for a finished one
    yield Note(tool_calls=tuple(calls.values()), cut_off=finish == "length")


def split_reasoning(chunks: Iterable[str]) -> Iterator[str]:
    """Turn a leading <think>…</think> into reasoning, as other servers send it."""
    held, state = "", "start"
    for chunk in chunks:
        if state == "reply" or not chunk:
            yield chunk
            continue
        held += chunk
        if state == "start" and held.lstrip().startswith("<think>"):
            held, state = held.lstrip().removeprefix("<think>"), "think"
        if state == "think":
            reasoning, closed, rest = held.partition("</think>")
            if not closed:  # its last characters may be the start of </think>
                reasoning, rest = held[:-7], held[-7:]
            yield Note(reasoning=reasoning)
            held, state = rest, "reply" if closed else "think"
        elif not "<think>".startswith(held.lstrip()):
            state = "reply"
        if state == "reply":
            yield held
    if state != "reply":
        yield Note(reasoning=held) if state == "think" else held
