"""What an agent and a check are called with, and how a check's `assert` becomes its reply."""

from __future__ import annotations

import ast
import inspect
import os
import re
import sys
import textwrap
import traceback
from typing import Any, Callable

Function = Callable[..., object]

_STANDARD_LIBRARY = os.path.dirname(ast.__file__) + os.sep


class Record(dict[str, Any]):
    """A dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"There is no {name!r} among {', '.join(self)}") from None


class _FixedRecord(Record):
    """It always has the same keys, so any other is a misspelling, on whose default a check could pass."""

    def get(self, key: str, default: Any = None) -> Any:
        value = self[key]
        return default if value is None else value


class _Evidence(_FixedRecord):
    """A part of a sample. A check that mistakes it for text must not pass, as `"sorry" not in sample` would."""

    def __contains__(self, key: object) -> bool:
        if not super().__contains__(key):
            raise TypeError(f"There is no {key!r} among {', '.join(self)}. The answer's text is sample.output")
        return True


class _Sample(_Evidence):
    """Nor must `len(sample) < 500`."""

    def __len__(self) -> int:
        raise TypeError("A sample has no length. The answer's text is sample.output")

    def __bool__(self) -> bool:
        return True


class WithheldError(BaseException):
    """A check read what could not be seen, such as the tool calls of a text. `except Exception` does not hide it."""


class _Withholding(Record):
    """Stands for a record of the sample from which the engine has left out some keys."""

    def __init__(self, known: Record, place: str, keys: dict[str, str]) -> None:
        """`keys` gives the engine's name for each key that it left out."""
        super().__init__(known)
        self._known, self._place, self._keys = known, place, keys

    def _refuse(self, key: object) -> None:
        if key in self._keys or "*" in self._keys:
            raise WithheldError(self._place, self._keys.get(str(key), key))

    def __missing__(self, key: str) -> Any:
        self._refuse(key)
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        self._refuse(key)
        return key in self._known

    def __len__(self) -> int:
        return len(self._known)

    def get(self, key: str, default: Any = None) -> Any:
        self._refuse(key)
        return self._known.get(key, default)


def agent_call(function: Function, request: dict[str, Any]) -> Callable[[], object]:
    """Bind an agent to its input, and to its context if it asks for one."""
    given = request.pop("input")
    context = _FixedRecord(request)
    try:
        parameters = list(inspect.signature(function).parameters.values())[1:]
    except (TypeError, ValueError):
        parameters = []
    for index, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        # In `def agent(question, model="small")`, the second parameter is not meant for a context.
        if parameter.name in ("context", "ctx") or (index == 0 and parameter.default is parameter.empty):
            if index == 0 and parameter.kind is not parameter.KEYWORD_ONLY:
                return lambda: function(given, context)
            keywords = {parameter.name: context}
            return lambda: function(given, **keywords)
    return lambda: function(given)


def check_call(function: Function, request: dict[str, Any]) -> Callable[[], object]:
    """Bind a check to its sample."""
    withheld: dict[str, list[str]] = request.pop("withheld")

    def guarded(record: Record, place: str, rename: Callable[[str], str] = str) -> Record:
        keys = {rename(key): key for key in withheld[place]}
        return _Withholding(record, place, keys) if keys else record

    transcript = _in_snake_case(request["transcript"])
    for key in ("tool_calls", "messages", "context", "tools"):
        if transcript.get(key):
            kind = _Evidence if key == "tool_calls" else Record
            transcript[key] = [kind(_in_snake_case(item)) for item in transcript[key]]
    transcript["usage"] = transcript["usage"] and _in_snake_case(transcript["usage"])
    request["extra"] = transcript["extra"] = guarded(Record(request["extra"]), "extra")
    request["transcript"] = guarded(_Evidence(transcript), "transcript", _snake_case)
    sample = guarded(_Sample(request), "sample")
    return lambda: function(sample)


def _in_snake_case(fields: dict[str, Any]) -> Record:
    """Rename only the top level, so that a tool's arguments keep their keys."""
    return Record({_snake_case(key): value for key, value in fields.items()})


def _snake_case(key: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", key).lower()


def failed_assertion(error: BaseException) -> dict[str, object] | None:
    """Give the reply for a check's own assertion. One inside a library says nothing about the answer."""
    failures = (AssertionError, getattr(sys.modules.get("_pytest.outcomes"), "Failed", AssertionError))
    if not isinstance(error, failures):
        return None
    # unittest, pytest and NumPy mark the functions that assert on their caller's behalf.
    own = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if "__unittest" not in frame.f_globals and "__tracebackhide__" not in frame.f_locals
    ]
    frame = traceback.StackSummary.extract(iter(own))[-1]
    folders = frame.filename.split(os.sep)
    if "site-packages" in folders or "dist-packages" in folders or frame.filename.startswith(_STANDARD_LIBRARY):
        return None
    return {"passed": False, "comment": str(error) or frame.line or "An assertion failed"}


def only_asserts(function: Function) -> bool:
    """Tell whether a check speaks by `assert` alone. If not, its `None` is a forgotten `return`, and no pass."""
    try:
        # The code's source, since that of the function would look through a decorator, which may drop a reply.
        definition = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))).body[0]
    except (AttributeError, OSError, SyntaxError, TypeError):
        return False
    nodes = list(ast.iter_child_nodes(definition))
    for node in nodes:
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            nodes.extend(ast.iter_child_nodes(node))
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    return __debug__ and not returns and any(map(_is_assertion, nodes))


def _is_assertion(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("pytest.fail", "pytest.raises")
    return isinstance(node, ast.Assert)
