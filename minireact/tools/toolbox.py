"""Describe functions to a model, and run the calls that it asks for."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from ..trace import Action
from .arithmetic import calculator
from .documents import search

Tool = Callable[..., Any]

DEFAULT_TOOLS: list[Tool] = [search, calculator]
MAX_RESULT = 4_000  # characters of a result that the model is shown
EXAMPLE = re.compile(r"(?im)^\s*example:\s*(.+(?:->|=>|→).+)$")


class Described:
    """A function, with what the prompt says about it."""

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
        doc = inspect.getdoc(inner) or ""
        # "Example: add(2, 3) -> 5" is for people. One for the model has an arrow before its call.
        for_the_model = re.compile(rf" -> .* -> |[>→]\s*{self.name}\(")
        self.examples = [line for line in EXAMPLE.findall(doc) if for_the_model.search(line)]
        self.summary = " ".join(EXAMPLE.sub("", doc).strip().split("\n\n")[0].split())
        self.usage = f"{self.name}({', '.join(map(str, self.parameters))})"

    def bind(self, action: Action) -> inspect.BoundArguments:
        """Fit a call to the signature. Raises TypeError if it does not fit."""
        args, kwargs = action.args, action.kwargs
        required = [p for p in self.parameters if p.default is p.empty]
        single = (
            len(self.parameters) == 1 and self.parameters[0].kind < inspect.Parameter.VAR_POSITIONAL
        )
        if action.bare and single and action.input and kwargs.keys() != {self.parameters[0].name}:
            args, kwargs = (action.input,), {}  # in Search[Paris, France] the comma is only a comma
        elif args == ("",) and not required:
            args = ()  # the prompt's format shows quotes, so models write clock("")
        elif single and not args and "dict" in str(self.parameters[0].annotation):
            args, kwargs = (kwargs.get(self.parameters[0].name, kwargs),), {}
        bound = self.signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            parameter = self.signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(_convert(item, parameter) for item in value)
            elif parameter.kind is not parameter.VAR_KEYWORD:
                bound.arguments[name] = _convert(value, parameter)
        return bound

    def schema(self) -> dict[str, Any]:
        named = [p for p in self.parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        parameters = {
            "type": "object",
            "properties": {p.name: _adapter(_type_of(p) or str).json_schema() for p in named},
            "required": [p.name for p in named if p.default is p.empty],
        }
        function = {"name": self.name, "description": self.summary, "parameters": parameters}
        return {"type": "function", "function": function}


def _type_of(parameter: inspect.Parameter) -> Any:
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    return type(parameter.default) if isinstance(parameter.default, int | float) else None


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _convert(value: Any, parameter: inspect.Parameter) -> Any:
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


class Toolbox:
    def __init__(self, functions: Sequence[Tool] | None) -> None:
        if callable(functions) or isinstance(functions, str | dict):
            raise TypeError("tools must be a list of functions, such as tools=[calculator].")
        tools = [Described(f) for f in (DEFAULT_TOOLS if functions is None else functions)]
        self.by_name = {tool.name: tool for tool in tools}
        if len(self.by_name) < len(tools):
            names = ", ".join(tool.name for tool in tools)
            raise ValueError(f"Two tools have the same name ({names}). Rename one of them.")
        self.examples = tuple(line for tool in tools for line in tool.examples)
        lines = [f"- {tool.usage}: {tool.summary}".removesuffix(": ") for tool in tools]
        self.menu = "\n".join(lines) or "(none)"

    def find(self, name: str) -> Described | None:
        alike = (tool for tool in self.by_name.values() if tool.name.lower() == name.lower())
        return self.by_name.get(name) or next(alike, None)

    def schemas(self) -> tuple[dict[str, Any], ...]:
        return tuple(tool.schema() for tool in self.by_name.values())

    def name_arguments(self, action: Action) -> dict[str, Any]:
        tool = self.find(action.tool)
        names = [parameter.name for parameter in tool.parameters] if tool else []
        return dict(zip(names, action.args, strict=False)) | action.kwargs

    def run(self, action: Action) -> str:
        """The observation. Whatever goes wrong is put in words, so that the model can try again."""
        tool = self.find(action.tool)
        if tool is None:
            names = ", ".join(self.by_name) or "none"
            return f"Error: there is no tool called {action.tool:.80}. The tools are: {names}."
        try:
            bound = tool.bind(action)
        except TypeError as mismatch:
            return _clip(f"Error: {mismatch}. Call it as {tool.usage}.")
        try:
            result = tool.function(*bound.args, **bound.kwargs)
            return _clip(_as_text(_wait(result) if inspect.isawaitable(result) else result))
        except (Exception, SystemExit) as error:
            return _clip(f"Error: {tool.name} raised {type(error).__name__}: {error}")


def _wait(result: Awaitable[Any]) -> Any:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    # Jupyter's own event loop is busy running this cell, so the tool gets another thread.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(result, None)).result()


def _as_text(result: Any) -> str:
    if result is None:
        return "(the tool returned nothing)"
    if isinstance(result, Iterator):
        result = [item for _, item in zip(range(MAX_RESULT), result, strict=False)]
    if isinstance(result, dict | list):
        with suppress(TypeError, ValueError):
            return json.dumps(result, ensure_ascii=False)
    text = str(result)
    return text if text.strip() else "(the tool returned no text)"


def _clip(text: str) -> str:
    if len(text) <= MAX_RESULT:
        return text
    return f"{text[:MAX_RESULT]}… [cut: the first {MAX_RESULT:,} of {len(text):,} characters]"
