"""A small open model on this computer, served by Ollama. It needs no key."""

import json
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from ..trace import Message
from .chat import ChatModel
from .protocol import ModelError, Note

CONTEXT = 8192  # tokens, the most that these models were trained on
MAX_TOKENS = 200
ROOM = CONTEXT - MAX_TOKENS  # for the history


class Weights(NamedTuple):
    revision: str
    size: int
    sha256: str


# Pinned, so that the recordings and the live model stay the same model.
WEIGHTS = {
    "SmolLM2-135M-Instruct": Weights(
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        269_060_552,
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    ),
    "SmolLM2-360M-Instruct": Weights(
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        723_674_912,
        "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
    ),
    "SmolLM2-1.7B-Instruct": Weights(
        "31b70e2e869a7173562077fd711b654946d38674",
        3_422_777_952,
        "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
    ),
}
DEFAULT = "SmolLM2-135M-Instruct"


class OllamaChat(ChatModel):
    """Refuses a history that is too long. Ollama would drop its oldest messages without a word."""

    source = "local"
    silent_finish = "length"  # this is how Ollama ends a reply that keeps repeating one token

    def _request(self, **request: Any) -> Any:
        # A token is at least one byte, so a short request needs no count.
        if len(json.dumps(request)) > ROOM and not self._fits(request):
            raise ModelError(
                f"The history is too long for the local model's context of {CONTEXT:,} tokens: "
                "shorten the question or the tools' results."
            )
        return super()._request(**request)

    def _fits(self, request: dict[str, Any]) -> bool:
        """Only Ollama's own API can be told not to cut. What it reads here, it keeps in cache."""
        import openai

        body = deepcopy(request)
        for call in (call for sent in body["messages"] for call in sent.get("tool_calls", ())):
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
        body |= {"model": self.name, "options": {"num_predict": 1}}
        body |= {"stream": False, "truncate": False, "shift": False}
        try:
            reply = self._client().post(f"http://{self.host}/api/chat", body=body, cast_to=object)
        except openai.BadRequestError as error:
            if "context length" in str(error):
                return False
            raise
        return reply["prompt_eval_count"] <= ROOM


class LocalModel:
    """Does nothing until it is asked, and starts the server again if that has gone idle."""

    takes_tools = True

    def __init__(self, name: str = DEFAULT) -> None:
        if name not in WEIGHTS:
            raise ValueError(f"There is no local model {name!r}. Use {', '.join(WEIGHTS)}.")
        self.name = name

    def __repr__(self) -> str:
        return f"<local model {self.name}>"

    def connect(self) -> ChatModel:
        from . import install, server

        install.ensure_model(self.name, WEIGHTS[self.name])
        url = f"http://{server.start()}/v1"
        return OllamaChat(self.name, url, api_key="", max_tokens=MAX_TOKENS, timeout=300)

    def __call__(self, messages: list[Message], tools: list[Any] | None = None) -> Iterator[str]:
        yield Note(source="local", model=self.name)
        yield from self.connect()(messages, tools)


def local_model(name: str = DEFAULT) -> LocalModel:
    """The local model, live. The first use downloads it; after that it works offline."""
    model = LocalModel(name)
    model.connect()
    return model
