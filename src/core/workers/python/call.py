"""One call of a user's function, from its request to its reply."""

from __future__ import annotations

import inspect
import sys
import threading
import time
import traceback
from collections.abc import AsyncIterator, Iterator
from types import FrameType
from typing import Any, Callable

from .frameworks import as_stream, joined, text_in
from .functions import Function, WithheldError, agent_call, check_call, failed_assertion, only_asserts
from .plain import NotPlainError, plain
from .threads import Threads
from .watch import Watch, as_data, begin_watch


class Call:
    def __init__(self, function: Function, message: dict[str, Any], on_start: Callable[[], None]) -> None:
        self._function = function
        self._is_check = message["kind"] == "check"
        self._request = message["request"]
        self._on_start = on_start
        self._value: object = None
        self._error: BaseException | None = None
        self._started = self._ended = 0.0
        self._first_text: float | None = None
        self._thread: int | None = None

    async def reply(self, threads: Threads) -> dict[str, object]:
        watch = Watch() if self._is_check else begin_watch()
        if inspect.iscoroutinefunction(self._function) or inspect.isasyncgenfunction(self._function):
            self._begin()
        else:
            await threads.run(self._begin)
        # A plain function, such as a lambda, may also give something to wait for.
        if inspect.isawaitable(self._value) or isinstance(self._value, AsyncIterator):
            await self._finish()
        try:
            return self._read_outcome(watch)
        except NotPlainError as error:
            return {"invalid": str(error)}
        except RecursionError:
            return {"invalid": "result nests too deeply, or contains itself"}

    def whereabouts(self, loop_thread: int) -> str:
        """Say where the call stands. It is asked from another thread, since the event loop may be blocked."""
        frames = sys._current_frames()
        if self._thread is not None:
            return f"It was at:\n{_describe_stack(frames[self._thread])}"
        running = [frame for frame, _ in traceback.walk_stack(frames[loop_thread])]
        owner = next((frame.f_locals["self"] for frame in running if frame.f_code is Call.reply.__code__), None)
        if owner is not None:
            who = "It was" if owner is self else "Another call was"
            return f"{who} blocking the event loop at:\n{_describe_stack(running[0])}"
        waiting: list[FrameType] = []
        awaited = self._value
        while frame := getattr(awaited, "cr_frame", None):
            waiting.append(frame)
            awaited = getattr(awaited, "cr_await", None)
        return f"It was waiting at:\n{_describe_frames(waiting)}" if waiting else ""

    def _begin(self) -> None:
        self._thread = threading.get_ident()
        try:
            invoke = (check_call if self._is_check else agent_call)(self._function, self._request)
            self._on_start()
            self._started = time.perf_counter()
            self._value = as_stream(invoke())
            self._read_generator()
        except BaseException as error:
            self._error = error
        self._ended = time.perf_counter()
        self._thread = None

    async def _finish(self) -> None:
        try:
            while inspect.isawaitable(self._value):
                self._value = as_stream(await self._value)
            if isinstance(self._value, AsyncIterator) and not self._is_check:
                self._value = joined([self._note(piece) async for piece in self._value])
            self._read_generator()
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:
            self._error = error
        self._ended = time.perf_counter()

    def _read_generator(self) -> None:
        if isinstance(self._value, Iterator) and not self._is_check:
            self._value = joined([self._note(piece) for piece in self._value])

    def _note(self, piece: object) -> object:
        if self._first_text is None and text_in(piece):
            self._first_text = time.perf_counter()
        return piece

    def _read_outcome(self, watch: Watch) -> dict[str, object]:
        error, value = self._error, self._value
        if isinstance(error, WithheldError):
            return {"result": {"withheld": error.args}}
        if self._is_check and error is not None and (failure := failed_assertion(error)):
            return {"result": failure}
        if error is not None:
            return {"error": describe_error(error)}
        if self._is_check and value is None and only_asserts(self._function):
            value = {"passed": True, "comment": "its assertions hold"}
        reply = {"result": plain(value), "latency_ms": (self._ended - self._started) * 1000}
        if self._first_text is not None:
            reply["first_token_ms"] = (self._first_text - self._started) * 1000
        if watch.runs:
            reply["tool_runs"] = as_data(list(watch.runs.values()))
        return reply


def describe_error(error: BaseException) -> str:
    """Give the exception on the first line, and then its traceback without the worker's own frames."""
    trace = error.__traceback__
    while trace and _is_ours(trace.tb_frame):
        trace = trace.tb_next
    summary = traceback.format_exception_only(type(error), error)
    headline = next(line for line in summary if not line.startswith(" ")).strip()
    whole = "".join(traceback.format_exception(type(error), error, trace)).rstrip()
    return headline if whole == headline else f"{headline}\n{whole.removesuffix(headline).rstrip()}"


def _describe_stack(innermost: FrameType) -> str:
    frames: list[FrameType] = []
    for frame, _ in traceback.walk_stack(innermost):
        if _is_ours(frame):
            break
        frames.insert(0, frame)
    return _describe_frames(frames)


def _describe_frames(frames: list[FrameType]) -> str:
    return "".join(traceback.StackSummary.extract((frame, frame.f_lineno) for frame in frames).format()).rstrip()


def _is_ours(frame: FrameType) -> bool:
    return frame.f_globals.get("__package__") == __package__ or frame.f_code.co_filename.startswith("<frozen import")
