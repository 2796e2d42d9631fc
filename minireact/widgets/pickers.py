"""What the inspector offers: questions, dialects and models."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from ..models import ChatModel, LocalModel, Model, ModelError, RecordedModel, ScriptedModel
from ..settings import setting

SUGGESTIONS = (
    "What is twice the length of Heron Bridge?",
    "What is 127 * 43?",
    "Who is the mayor of Quillby?",
    "What is the height of the Eiffel Tower times 3?",
    "Where was the architect of Gull Tower born?",
    "What is the capital of Kenya?",
)
DIALECT_LABELS = {
    "text": "text: Action: tool(…)",
    "tags": "tags: <|ACTION_…|>",
    "bracket": "bracket: Action: Tool[…]",
    "native": "native: tool_calls",
    "naive": "naive: a simple, faulty parser",
    "alone": "alone: no tools",
    "chain": "chain of thought: no tools",
}
YOU = "You: type the replies"


def model_choices(given: Model | None, more: Mapping[str, Model]) -> dict[str, Model | None]:
    """Models by label, with the one to start on first. None stands for the learner."""
    choices: dict[str, Model | None] = {}
    configured = setting("MINIREACT_MODEL")
    if isinstance(given, ScriptedModel):
        choices["Scripted"] = given
    elif given is not None:
        name = getattr(given, "name", getattr(given, "__name__", type(given).__name__))
        choices[f"Yours: {name}"] = given
    elif configured not in ("", "recorded"):
        choices[f"Server: {configured}"] = ChatModel(configured)
    choices |= {"Recorded, then live": RecordedModel(), "Local, live": LocalModel(), YOU: None}
    return choices | {f"Yours: {label}": model for label, model in more.items()}


def list_server_models(found: Callable[[dict[str, Model]], object]) -> None:
    """In the background, because a server may be slow. A key alone never starts a request."""

    def ask() -> None:
        with suppress(ModelError, ValueError):  # choosing the configured model shows the reason
            found({f"Server: {name}": ChatModel(name) for name in ChatModel("").available()})

    name = setting("MINIREACT_MODEL")
    if name != "recorded" and (name or setting("OPENAI_BASE_URL")):
        threading.Thread(target=ask, daemon=True).start()
