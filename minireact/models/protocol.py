"""What the loop and every model agree on."""

from collections.abc import Callable, Iterable
from typing import Any

from ..trace import Trace

Model = Callable[..., str | Iterable[str]]


class ModelError(Exception):
    """The model could not reply. `trace` holds the steps that came before."""

    def __init__(self, message: str, trace: Trace | None = None) -> None:
        super().__init__(message)
        self.trace = trace

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of pages of traceback. A learner's own bug keeps its own."""
        import traceback

        cause = traceback.format_exception(self.__cause__) if self.__cause__ else []
        return [*cause, f"ModelError: {self}"]


class Note(str):
    """An empty chunk that carries facts about a reply, such as its source or token count.

    Code that only joins chunks never notices one. The loop copies the facts into the Step.
    """

    facts: dict[str, Any]

    def __new__(cls, **facts: Any) -> "Note":
        note = super().__new__(cls)
        note.facts = facts
        return note
