"""Gives agent frameworks' results the forms that the engine reads. It knows them by name, and imports none."""

from __future__ import annotations

import functools
import inspect
import operator
import sys
from collections.abc import AsyncIterator, Mapping
from typing import Any

from .watch import CHAT_COMPLETIONS, WATCH, as_data, is_blind_to

# What an agent may set on a result, as it would in a wire transcript.
_ADDED = ("context", "completed", "final_text", "extra", "tool_calls")
_MAY_BE_CUT = (
    "With these versions of openai and openai-agents, Proofmark cannot see whether the reply was cut. "
    "Set `completed` on the result, or use the tested versions."
)


def _is(value: object, package: str, *names: str) -> bool:
    return any(kind.__name__ in names and kind.__module__.partition(".")[0] == package for kind in type(value).__mro__)


def result_fields(value: Any) -> Any:
    """Give a framework's object as fields, or `None` for any other. An answer is left as it is."""
    if "pydantic_core" not in sys.modules:
        return None
    if _is(value, "langchain_core", "BaseMessage"):
        return as_data({key: part for key, part in value if key != "artifact"})
    if _is(value, "langgraph", "Interrupt"):
        return {"value": value.value}
    if _is(value, "langgraph", "GraphOutput"):
        return {**_state_of(value.value), **({"__interrupt__": value.interrupts} if value.interrupts else {})}
    if _is(value, "langgraph", "Overwrite"):
        return value.value
    if _is(value, "pydantic_ai", "AgentRunResult"):
        return {**_pydantic_ai_run(value), **_added_to(value)}
    if _is(value, "pydantic_ai", "ModelRequest", "ModelResponse"):
        return as_data(value)
    if _is(value, "pydantic_ai", "DeferredToolRequests"):
        return as_data({"calls": value.calls, "approvals": value.approvals})
    if _is(value, "agents", "RunResultBase"):
        return {**_openai_agents_run(value), **_added_to(value)}
    messages = getattr(value, "__dict__", {}).get("messages")
    if isinstance(messages, list) and any(_is(each, "langchain_core", "BaseMessage") for each in messages):
        return _state_of(value)
    return None


def _state_of(state: Any) -> Mapping[str, object]:
    """Read a typed state's own fields, since its dump keeps only those of a message that its annotation has."""
    return state if isinstance(state, Mapping) else vars(state)


def _added_to(result: object) -> dict[str, object]:
    return {key: vars(result)[key] for key in _ADDED if key in vars(result)}


def _pydantic_ai_run(result: Any) -> dict[str, object]:
    messages = result.all_messages()
    return {
        "output": result.output,
        "messages": as_data(messages),
        "new_message_index": len(messages) - len(result.new_messages()),
        "output_tool_name": getattr(result, "_output_tool_name", None),
        "usage": as_data(result.usage() if inspect.ismethod(result.usage) else result.usage),
    }


def _openai_agents_run(result: Any) -> dict[str, object]:
    watch = WATCH.get()
    last = result.raw_responses[-1].output if result.raw_responses else []
    ids = [(getattr(item, "provider_data", None) or {}).get("response_id") for item in last]
    is_chat_completion = any(ids) or any(getattr(item, "id", None) == "__fake_id__" for item in last)
    is_unsure = is_chat_completion and "completed" not in vars(result) and is_blind_to(CHAT_COMPLETIONS)
    return {
        "error": _MAY_BE_CUT if is_unsure else None,
        "final_output": result.final_output,
        "raw_responses": [as_data({"output": each.output, "usage": each.usage}) for each in result.raw_responses],
        "new_items": [{"raw_item": as_data(item.raw_item)} for item in result.new_items],
        "interruptions": [{"raw_item": as_data(item.raw_item)} for item in getattr(result, "interruptions", [])],
        "context_wrapper": {"usage": as_data(result.context_wrapper.usage)},
        "finishReason": watch.stop_reasons.get(ids[-1]) if watch and ids else None,
    }


def as_stream(value: Any) -> object:
    """Give a streamed run as an iterator of its pieces, which ends with its result. Any other value stays as it is."""
    if _is(value, "agents", "RunResultStreaming"):
        return _openai_agents_stream(value)
    if _is(value, "pydantic_ai", "StreamedRunResult"):
        return _pydantic_ai_stream(value)
    if _is(value, "pydantic_ai", "StreamedRunResultSync"):
        if not value.is_complete:
            value.get_output()
        return _settled(value._streamed_run_result, value)
    if _is(value, "pydantic_ai", "AgentRun"):
        return _pydantic_ai_nodes(value)
    # Pydantic AI starts its streams with a context manager.
    if hasattr(type(value), "__aenter__") and not isinstance(value, AsyncIterator) and "pydantic_ai" in sys.modules:
        return _entered(value)
    return value


async def _entered(manager: Any) -> AsyncIterator[object]:
    async with manager as run:
        stream = as_stream(run)
        if run is manager or not isinstance(stream, AsyncIterator):
            raise TypeError(f"The agent returned a {type(run).__qualname__}, which is not a run")
        async for piece in stream:
            yield piece


async def _openai_agents_stream(run: Any) -> AsyncIterator[object]:
    async for event in run.stream_events():
        if getattr(getattr(event, "data", None), "type", None) == "response.output_text.delta":
            yield event.data.delta
    if run.final_output is None and not run.interruptions:
        raise RuntimeError("Its stream ended before the run did")
    yield run


async def _pydantic_ai_stream(run: Any) -> AsyncIterator[object]:
    if not run.is_complete:
        async for response in run.stream_response(debounce_by=None):
            yield response.text
        await run.get_output()
    yield _settled(run, run)


async def _pydantic_ai_nodes(run: Any) -> AsyncIterator[object]:
    if run.result is None:
        async for node in run:
            yield node
    yield run.result


def _settled(run: Any, returned: object) -> object:
    result = run.result
    vars(result).update(_added_to(returned))
    return result


def text_in(piece: Any) -> str:
    """Give the text that a piece of a stream adds to the answer."""
    if isinstance(piece, str):
        return piece
    if _is(piece, "langchain_core", "BaseMessageChunk"):
        return str(piece.text)
    if _is(piece, "pydantic_ai", "PartStartEvent") and _is(piece.part, "pydantic_ai", "TextPart"):
        return str(piece.part.content)
    if _is(piece, "pydantic_ai", "PartDeltaEvent") and _is(piece.delta, "pydantic_ai", "TextPartDelta"):
        return str(piece.delta.content_delta)
    return ""


def joined(pieces: list[Any]) -> object:
    """Give what a whole stream amounts to. The engine merges the chunks of a graph."""
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if all(_is(piece, "langchain_core", "BaseMessageChunk") for piece in pieces):
        return functools.reduce(operator.add, pieces)
    if _is(pieces[-1], "pydantic_ai", "AgentRunResultEvent"):
        return pieces[-1].result
    if _is(pieces[-1], "pydantic_ai", "AgentRunResult") or _is(pieces[-1], "agents", "RunResultBase"):
        return pieces[-1]
    if "langgraph.pregel" in sys.modules and not all(_is(piece, "langchain_core", "BaseMessage") for piece in pieces):
        return {"__stream__": [_graph_chunk(piece) for piece in pieces]}
    return pieces


def _graph_chunk(chunk: Any) -> object:
    """Unwrap a chunk of `version="v2"`. The engine refuses one that is no dictionary."""
    if not isinstance(chunk, dict):
        return None
    if not {"type", "ns", "data"} <= chunk.keys():
        return _with_messages(chunk)
    if chunk["type"] == "values":
        return {**_state_of(chunk["data"]), **({"__interrupt__": chunk["interrupts"]} if chunk["interrupts"] else {})}
    return _with_messages(chunk["data"]) if chunk["type"] == "updates" else None


def _with_messages(updates: dict[str, Any]) -> dict[str, object]:
    """An update has messages as its node wrote them, such as `("ai", "Hello")`, until LangGraph converts them."""
    convert = sys.modules["langchain_core.messages.utils"].convert_to_messages

    def converted(update: object) -> object:
        written = update.get("messages") if isinstance(update, dict) else None
        if not isinstance(update, dict) or written is None or _is(written, "langgraph", "Overwrite"):
            return update
        return {**update, "messages": convert(written if isinstance(written, list) else [written])}

    return updates if "messages" in updates else {node: converted(update) for node, update in updates.items()}
