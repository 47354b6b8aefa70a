"""Sees what frameworks leave out of a result: the tools of an inner agent, and that a chat completion was cut."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import json
import sys
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import Any, Callable


class Watch:
    """What happened during one call of an agent."""

    def __init__(self) -> None:
        # These hold the tools' own values. Converting one while the agent runs could use up an iterator.
        self.runs: dict[object, dict[str, object]] = {}
        self.stop_reasons: dict[object, str] = {}
        self._ended = 0

    def start(self, key: object, call_id: object, name: object, arguments: object) -> None:
        self.runs[key] = {"id": call_id, "name": name, "arguments": arguments, "batch": self._ended}

    def end(self, key: object, **outcome: object) -> None:
        if key in self.runs:
            self.runs[key]["outcome"] = outcome
            self._ended += 1


WATCH: ContextVar[Watch | None] = ContextVar("proofmark_watch", default=None)


def begin_watch() -> Watch:
    """Watch the frameworks that are loaded, for the rest of the current task. Other tasks' calls pass untouched."""
    for name in [name for name in _UNWATCHED if name in sys.modules]:
        _UNWATCHED.pop(name)(sys.modules[name])
    watch = Watch()
    WATCH.set(watch)
    return watch


def as_data(value: object, depth: int = 5) -> object:
    """Give a framework's own records as JSON data. What has no such form becomes text, as it does for the model."""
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
    original: Callable[..., Awaitable[object]] | None = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    async def watched(*args: Any, **kwargs: Any) -> object:
        watch, key = WATCH.get(), object()
        if watch is None:
            return await original(*args, **kwargs)
        watch.start(key, *describe(*args, **kwargs))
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
    client = getattr(sys.modules.get("openai._base_client"), "BaseClient", None)
    original = getattr(client, "_process_response_data", None)
    if client is None or original is None:
        return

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
    handler = type("ToolWatch", (module.BaseCallbackHandler,), {**methods, "run_inline": True})()
    # LangChain loads this part of itself only at its first run.
    hooks = importlib.import_module("langchain_core.tracers.context")
    hooks.register_configure_hook(ContextVar("proofmark_handler", default=handler), inheritable=True)


_UNWATCHED: dict[str, Callable[[Any], None]] = {
    "pydantic_ai.tool_manager": _watch_pydantic_ai,
    "agents.run_internal.tool_execution": _watch_openai_agents,
    "agents.models.openai_chatcompletions": _watch_chat_completions,
    "langchain_core.callbacks.manager": _watch_langchain,
}
