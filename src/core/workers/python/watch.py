"""Sees what frameworks leave out of a result: the tools of an inner agent, and that a chat completion was cut."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import json
import sys
from collections.abc import Awaitable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Callable


class Watch:
    """What happened during one call of an agent."""

    def __init__(self) -> None:
        # These hold the tools' own values. Converting one while the agent runs could use up an iterator.
        self._runs: dict[object, dict[str, object]] = {}
        self.stop_reasons: dict[object, str] = {}
        self._ended = 0

    @property
    def runs(self) -> dict[object, dict[str, object]]:
        """A run without a name stands for those that could not be seen. The engine then refuses checks on calls."""
        unseen: dict[object, dict[str, object]] = {None: {"name": None}}
        return {**self._runs, **unseen} if any(map(is_blind_to, _TOOL_WATCHERS)) else self._runs

    def start(self, key: object, call_id: object, name: object, arguments: object) -> None:
        self._runs[key] = {"id": call_id, "name": name, "arguments": arguments, "batch": self._ended}

    def end(self, key: object, **outcome: object) -> None:
        if key in self._runs:
            self._runs[key]["outcome"] = outcome
            self._ended += 1


WATCH: ContextVar[Watch | None] = ContextVar("proofmark_watch", default=None)


def begin_watch() -> Watch:
    """Watch the frameworks for the rest of the current task. Other tasks' calls pass untouched."""
    _install()
    watch = Watch()
    WATCH.set(watch)
    return watch


@functools.cache
def _install() -> None:
    sys.meta_path.insert(0, _ImportWatch())
    for name in [name for name in _WATCHERS if name in sys.modules]:
        # This waits if another thread is still importing it.
        _attach(name, importlib.import_module(name))
    _follow_into_thread_pools()


class _ImportWatch:
    """Watches a module as soon as it has loaded, since an agent may import its framework only when it is called."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _WATCHERS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                spec.loader = _WatchingLoader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _WatchingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        _attach(module.__name__, module)


def _attach(name: str, module: ModuleType) -> None:
    """Another version of a framework must still run. `is_blind_to` tells of it."""
    with suppress(Exception):
        _WATCHERS[name](module)
        _attached.add(name)


def is_blind_to(name: str) -> bool:
    """Tell whether a framework is loaded, in a version that lacks this module or what is wrapped in it."""
    package = name.partition(".")[0]
    loaded = sys.modules.get(package)
    # Many projects have an `agents` of their own.
    if loaded is None or (package == "agents" and not hasattr(loaded, "RunContextWrapper")):
        return False
    # Nothing has run in a module that has not finished loading.
    spec = getattr(sys.modules.get(name), "__spec__", None)
    is_to_come = getattr(spec, "_initializing", False) if spec else _exists(name)
    if is_to_come or name in _attached:
        return False
    _warn_once(f"Proofmark cannot watch this version of {package}, whose {name} is not as it expects.")
    return True


@functools.cache
def _exists(name: str) -> bool:
    """Look for a module without importing the packages around it."""
    package, *parts = name.split(".")
    path = getattr(sys.modules[package], "__path__", [])
    for part in parts:
        spec = PathFinder.find_spec(part, path)
        if spec is None:
            return False
        path = spec.submodule_search_locations or []
    return True


@functools.cache
def _warn_once(message: str) -> None:
    print(message, file=sys.stderr)


def _follow_into_thread_pools() -> None:
    """A pool, also that of `run_in_executor`, runs its work without the caller's context variables."""
    submit: Callable[..., object] = ThreadPoolExecutor.submit

    @functools.wraps(submit)
    def watched(pool: ThreadPoolExecutor, work: Callable[..., object], /, *args: Any, **kwargs: Any) -> Any:
        watch = WATCH.get()
        # Work for another interpreter must stay fit to be pickled.
        if watch is None or type(pool).__name__ == "InterpreterPoolExecutor":
            return submit(pool, work, *args, **kwargs)

        def work_under_watch() -> object:
            token = WATCH.set(watch)
            try:
                return work(*args, **kwargs)
            finally:
                WATCH.reset(token)

        return submit(pool, work_under_watch)

    ThreadPoolExecutor.submit = watched  # type: ignore[assignment, method-assign]


def as_data(value: object, depth: int = 5) -> object:
    """Give a framework's own records as JSON data. What has no such form becomes text, as it does for the model."""
    if "pydantic_core" not in sys.modules:
        return value
    convert = sys.modules["pydantic_core"].to_json
    try:
        return json.loads(convert(value, bytes_mode="base64", inf_nan_mode="strings", serialize_unknown=True))
    except Exception:
        # A value that contains itself, or a serialiser that raises, spoils only the part in which it stands.
        fields = vars(value) if dataclasses.is_dataclass(value) else value
        if depth > 0 and isinstance(fields, dict):
            return {str(key): as_data(part, depth - 1) for key, part in fields.items()}
        if depth > 0 and isinstance(fields, list):
            return [as_data(part, depth - 1) for part in fields]
        return repr(value)


def _wrap_tools(owner: object, name: str, describe: Callable[..., tuple[object, object, object]]) -> None:
    """Note each call of a framework's method for running a tool. `describe` gives its id, name and arguments."""
    original: Callable[..., Awaitable[object]] = getattr(owner, name)

    @functools.wraps(original)
    async def watched(*args: Any, **kwargs: Any) -> object:
        watch, key = WATCH.get(), object()
        if watch is None:
            return await original(*args, **kwargs)
        try:
            watch.start(key, *describe(*args, **kwargs))
        except (AttributeError, TypeError):
            watch.start(key, None, None, None)
        try:
            result = await original(*args, **kwargs)
        except BaseException as error:
            watch.end(key, error=str(error) or type(error).__name__)
            raise
        watch.end(key, result=result)
        return result

    setattr(owner, name, watched)


def _watch_pydantic_ai(module: Any) -> None:
    def describe(_manager: object, validated: Any, *_args: object, **_kwargs: object) -> tuple[object, object, object]:
        return validated.call.tool_call_id, validated.call.tool_name, validated.call.args

    _wrap_tools(module.ToolManager, "execute_tool_call", describe)


def _watch_openai_agents(module: Any) -> None:
    def describe(*_args: object, **given: object) -> tuple[object, object, object]:
        context = given.get("context")
        return getattr(context, "tool_call_id", None), getattr(context, "tool_name", None), given.get("arguments")

    _wrap_tools(module, "_invoke_function_tool_with_metadata", describe)


def _watch_chat_completions(_module: object) -> None:
    """The OpenAI Agents SDK drops a completion's `finish_reason`, so it is read as the client parses the reply."""
    client = sys.modules["openai._base_client"].BaseClient
    original = client._process_response_data

    @functools.wraps(original)
    def watched(*args: Any, **kwargs: Any) -> Any:
        reply, watch = original(*args, **kwargs), WATCH.get()
        for choice in (getattr(reply, "choices", None) or [])[:1]:
            if watch and getattr(choice, "finish_reason", None):
                watch.stop_reasons[getattr(reply, "id", None)] = choice.finish_reason
        return reply

    client._process_response_data = watched


def _watch_langchain(module: Any) -> None:
    def on_tool_start(_self: object, tool: Any, text: str, *, run_id: object, **more: Any) -> None:
        if watch := WATCH.get():
            watch.start(run_id, more.get("tool_call_id"), tool.get("name"), more.get("inputs") or text or {})

    def on_tool_end(_self: object, output: object, *, run_id: object, **_more: object) -> None:
        if watch := WATCH.get():
            outcome = "error" if getattr(output, "status", None) == "error" else "result"
            watch.end(run_id, **{outcome: getattr(output, "content", output)})

    def on_tool_error(_self: object, error: object, *, run_id: object, **_more: object) -> None:
        if watch := WATCH.get():
            watch.end(run_id, error=str(error))

    methods = {each.__name__: each for each in (on_tool_start, on_tool_end, on_tool_error)}
    base = importlib.import_module("langchain_core.callbacks.base").BaseCallbackHandler
    if not all(hasattr(base, name) for name in methods):
        raise AttributeError("LangChain has other callbacks")
    handler = type("ToolWatch", (base,), {**methods, "run_inline": True})()
    module.register_configure_hook(ContextVar("proofmark_handler", default=handler), inheritable=True)


CHAT_COMPLETIONS = "agents.models.openai_chatcompletions"
_TOOL_WATCHERS: dict[str, Callable[[Any], None]] = {
    "pydantic_ai.tool_manager": _watch_pydantic_ai,
    "agents.run_internal.tool_execution": _watch_openai_agents,
    "langchain_core.tracers.context": _watch_langchain,
}
_WATCHERS = {**_TOOL_WATCHERS, CHAT_COMPLETIONS: _watch_chat_completions}
_attached: set[str] = set()
