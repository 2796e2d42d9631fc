"""One function as a tool: what a model is told about it, and how a call is fitted to it."""

import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from inspect import BoundArguments, Parameter
from typing import Any

from ..trace import Action

Tool = Callable[..., Any]

EXAMPLE = re.compile(r"(?im)^\s*example:\s*(.+(?:->|=>|→).+)$")
SECRET = re.compile(r"(?i)(?:key|token|secret|password|credentials?)$")
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class Described:
    def __init__(self, function: Tool) -> None:
        if not callable(function):
            raise TypeError(
                f"{function!r:.60} is not a function. Pass tools without calling them: "
                "tools=[calculator], not tools=[calculator()]."
            )
        self.function = function
        inner = function.func if isinstance(function, partial) else function
        self.name = getattr(inner, "__name__", type(inner).__name__)
        if not self.name.isidentifier() or self.name.lower() in ("finish", "final", "final_answer"):
            raise ValueError(f"A tool cannot be named {self.name}. Use def, with another name.")
        try:
            self.signature = inspect.signature(function, eval_str=True)
        except NameError:  # a type hint names something that exists only for type checkers
            self.signature = inspect.signature(function)
        except ValueError:
            raise ValueError(f"{self.name} has no signature. Wrap it in a def.") from None
        self.parameters = list(self.signature.parameters.values())
        self.usage = f"{self.name}({', '.join(map(_shown, self.parameters))})"
        # A tool's error may quote one of these, as in a URL.
        secrets = (p.default for p in self.parameters if SECRET.search(p.name))
        self.secrets = [secret for secret in secrets if isinstance(secret, str) and len(secret) > 7]

        doc = inspect.getdoc(inner) or ""
        self.summary = " ".join(EXAMPLE.sub("", doc).strip().split("\n\n")[0].split())
        # "Example: add(2, 3) -> 5" is for people. One for the model has an arrow before its call.
        for_the_model = re.compile(rf" -> .* -> |(?:->|=>|→)\s*{self.name}\(")
        self.examples = [line for line in EXAMPLE.findall(doc) if for_the_model.search(line)]

    def bind(self, action: Action) -> BoundArguments:
        """Fit a call to the signature. Raises TypeError if it does not fit."""
        args, kwargs = action.args, action.kwargs
        if args == ("",) and all(p.default is not p.empty for p in self.parameters):
            args = ()  # the prompt's format shows quotes, so models write clock("")
        elif len(self.parameters) == 1 and (only := self.parameters[0]).kind in POSITIONAL:
            if action.bare and action.input and kwargs.keys() != {only.name}:
                args, kwargs = (action.input,), {}  # in Search[Paris, France] a comma is only text
            elif _type_of(only) is str and [*map(type, args)] == [float] and not kwargs:
                args = (action.input,)  # 3.10 is not 3.1
            elif not args and "dict" in str(only.annotation):
                args, kwargs = (kwargs.get(only.name, kwargs),), {}
        bound = self.signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            parameter = self.signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(_convert(item, parameter) for item in value)
            elif parameter.kind is not parameter.VAR_KEYWORD:
                bound.arguments[name] = _convert(value, parameter)
        return bound

    def schema(self) -> dict[str, Any]:
        named = [p for p in self.parameters if p.kind not in STARRED]
        parameters = {
            "type": "object",
            "properties": {p.name: _adapter(_type_of(p) or str).json_schema() for p in named},
            "required": [p.name for p in named if p.default is p.empty],
        }
        function = {"name": self.name, "description": self.summary, "parameters": parameters}
        return {"type": "function", "function": function}


def _shown(parameter: Parameter) -> str:
    """The parameter for the prompt. A default might hold a key, so only a plain one is shown."""
    default = parameter.default
    plain = default is None or isinstance(default, int | float)
    word = isinstance(default, str) and re.fullmatch(r"[A-Za-z ]{0,16}", default)
    if default is parameter.empty or ((plain or word) and not SECRET.search(parameter.name)):
        return str(parameter)
    return f"{parameter.replace(default=parameter.empty)} = ..."


def _type_of(parameter: Parameter) -> Any:
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    return type(parameter.default) if isinstance(parameter.default, int | float) else None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import PydanticSchemaGenerationError, TypeAdapter

    try:
        return TypeAdapter(kind)
    except PydanticSchemaGenerationError:  # a class of the user's own: the tool must judge
        return TypeAdapter(Any)


def _convert(value: Any, parameter: Parameter) -> Any:
    kind = _type_of(parameter)
    if kind is None or type(value) is kind:
        return value
    if kind is str and type(value) in (int, float):
        return str(value)
    try:
        return _adapter(kind).validate_python(value)
    except ValueError:
        try:  # a model often puts a list in quotes
            return _adapter(kind).validate_json(value)
        except ValueError:
            wanted = inspect.formatannotation(kind)
            raise TypeError(f"{parameter.name} must be {wanted}, not {value!r:.80}") from None
