"""Tells whether a function is still the same one, from its source and the values that it reaches."""

from __future__ import annotations

import ast
import dis
import enum
import functools
import hashlib
import inspect
import re
import sys
import sysconfig
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, MethodType, ModuleType

_MAX_DEPTH = 60
_PLAIN = (type(None), str, bytes, int, float, range, enum.Enum)
_PLAIN_MODULES = ("datetime", "decimal", "fractions", "uuid")


def fingerprint(function: object) -> str:
    return _describe(function, {}, frozenset(), 0)


def agent_fingerprint(function: object) -> str:
    """An agent's prompt and tools are mostly inside a library's object, so the code that sets one up counts too."""
    known: dict[object, tuple[object, str]] = {}
    parts = [_describe(function, known, frozenset(), 0)]
    holders: dict[object, list[tuple[ModuleType, str]]] = {}
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and _is_own(vars(module).get("__file__")):
            for name, value in list(vars(module).items()):
                if type(value).__module__ != "builtins" and not _is_own_class(type(value)):
                    holders.setdefault(id(value), []).append((module, name))
    while reached := [key for key in known if key in holders]:
        for module, name in [holder for key in reached for holder in holders.pop(key)]:
            parts += [_describe(part, known, frozenset(), 0) for part in _set_up(module, name)]
    return fingerprint(sorted(parts))


def _set_up(module: ModuleType, name: str) -> Iterator[object]:
    """Give the statements of a module that make or configure one of its globals, and the globals that they read."""
    try:
        statements: list[ast.AST] = list(ast.parse(inspect.getsource(module)).body)
    except (OSError, SyntaxError, TypeError):
        return
    for node in statements:
        if name in _names_set_up_by(node):
            yield ast.unparse(node)
            yield from (vars(module).get(each) for each in _names_in([node]))
        elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            statements.extend(part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr))


def _names_set_up_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Assign):
        return _names_in(node.targets)
    if isinstance(node, ast.AnnAssign):
        return _names_in([node.target])
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return [node.name, *_names_in(node.decorator_list)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return _names_in([node.value.func])
    return []


def _names_in(nodes: Iterable[ast.AST]) -> list[str]:
    return [part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


def _describe(value: object, known: dict[object, tuple[object, str]], names: frozenset[str], depth: int) -> str:
    """`names` are those that the code which reaches `value` uses, and so may read from a module."""
    kind = type(value)
    if issubclass(kind, _PLAIN) or kind.__module__ in _PLAIN_MODULES:
        return repr(value)
    key = (id(value), names) if issubclass(kind, ModuleType) else id(value)
    if key not in known:
        # This ends a circle. Keeping the value keeps its id from being used again.
        known[key] = value, "…"
        if type(value) is FunctionType:
            names = frozenset(name for code in _codes(value.__code__) for name in code.co_names)
        parts = []
        # A proxy, such as a web framework's current request, may refuse to be looked at.
        with suppress(Exception):
            for part in _reached_by(value, names) if depth < _MAX_DEPTH else ():
                parts.append(_describe(part, known, names, depth + 1))
        if issubclass(kind, (set, frozenset)):
            parts.sort()
        known[key] = value, hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
    return known[key][1]


def _reached_by(value: object, names: frozenset[str]) -> Iterator[object]:
    if isinstance(value, (list, tuple, set, frozenset)):
        yield from list(value)
    elif isinstance(value, re.Pattern):
        yield from (value.pattern, value.flags)
    elif isinstance(value, dict):
        yield from (part for item in list(value.items()) for part in item)
    elif isinstance(value, functools.partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, (staticmethod, classmethod, property)):
        yield value.fget if isinstance(value, property) else value.__func__
    elif isinstance(value, FunctionType):
        yield from _reached_by_function(value)
    elif isinstance(value, ModuleType):
        if _is_own(getattr(value, "__file__", None)):
            yield from (vars(value)[name] for name in sorted(names) if name in vars(value))
    elif isinstance(value, type):
        yield value.__qualname__
        if _is_own_class(value):
            yield value.__bases__
            yield from (part for name, part in vars(value).items() if name == "__call__" or not name.startswith("__"))
    else:
        yield type(value)
        # A library's object, such as a client, is mostly state, unless it wraps a function as `functools.cache` does.
        attributes = getattr(value, "__dict__", {})
        yield attributes if _is_own_class(type(value)) else attributes.get("__wrapped__")


def _reached_by_function(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            yield cell.cell_contents
    if not _is_own(function.__code__.co_filename):
        yield function.__qualname__
        return
    yield from (_source(function.__code__), function.__defaults__, function.__kwdefaults__)
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    for name in sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"}):
        yield function.__globals__.get(name)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _source(code: CodeType) -> object:
    """Bytecode differs between versions of Python, so it stands in only where there is no source."""
    try:
        if code.co_name != "<lambda>":
            return textwrap.dedent(inspect.getsource(code))
        # `getsource` can miss the later lines of a lambda.
        last = max(line or 0 for each in _codes(code) for _, line in dis.findlinestarts(each))
        lines = inspect.findsource(code)[0][code.co_firstlineno - 1 : last]
        return [line.strip() for line in lines]
    except (OSError, SyntaxError):
        return [
            (each.co_code, each.co_names, [value for value in each.co_consts if not isinstance(value, CodeType)])
            for each in _codes(code)
        ]


def _is_own_class(kind: type) -> bool:
    if kind.__module__ == "__main__":
        return True
    return _is_own(getattr(inspect.getmodule(kind), "__file__", None))


def _is_own(file: str | None) -> bool:
    """Tell the project's code from that of a library, whose version does not count."""
    if file is None or file.startswith(("<frozen", _standard_library())):
        return False
    return not re.search(r"[\\/](site|dist)-packages[\\/]", file)


@functools.cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")
