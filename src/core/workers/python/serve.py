"""The worker's side of the protocol, over any pair of streams."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import json
import threading
from collections.abc import Mapping
from typing import Any, BinaryIO

from .call import Call, describe_error
from .functions import Function
from .threads import Threads

# The run's own concurrency is the real limit.
_CONCURRENCY = 10_000


async def serve(functions: Mapping[str, Function], reader: BinaryIO, writer: BinaryIO) -> None:
    """Answer requests until `reader` ends. Async functions run on the caller's loop, and plain ones on threads."""
    await _Server(functions, writer).run(reader)


class _Server:
    def __init__(self, functions: Mapping[str, Function], writer: BinaryIO) -> None:
        self._functions = functions
        self._writer = writer
        self._write_lock = threading.Lock()
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()
        self._threads = Threads()
        self._calls: dict[str, Call] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def run(self, reader: BinaryIO) -> None:
        ended = asyncio.Event()
        self._send({"ready": True, "concurrency": _CONCURRENCY, "exports": list(self._functions)})
        threading.Thread(target=contextvars.copy_context().run, args=(self._read, reader, ended), daemon=True).start()
        try:
            await ended.wait()
        finally:
            for task in self._tasks.values():
                task.cancel()
            self._threads.close()

    def _read(self, reader: BinaryIO, ended: asyncio.Event) -> None:
        """Read on a thread, which can still answer a cancellation while a call blocks the event loop."""
        try:
            with contextlib.suppress(OSError):
                for line in reader:
                    self._receive(json.loads(line))
        finally:
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(ended.set)

    def _receive(self, message: dict[str, Any]) -> None:
        key = message["id"]
        if not message.get("cancel"):
            function = self._functions[message["export"]]
            self._calls[key] = Call(function, message, lambda: self._send({"id": key, "started": True}))
            self._loop.call_soon_threadsafe(self._start, key)
        elif call := self._calls.pop(key, None):
            self._send({"id": key, "error": call.whereabouts(self._loop_thread)})
            self._loop.call_soon_threadsafe(self._cancel, key)

    def _start(self, key: str) -> None:
        self._tasks[key] = self._loop.create_task(self._answer(key))
        self._tasks[key].add_done_callback(lambda _: self._tasks.pop(key))

    def _cancel(self, key: str) -> None:
        if key in self._tasks:
            self._tasks[key].cancel()

    async def _answer(self, key: str) -> None:
        call = self._calls.get(key)
        if call is None:
            return
        try:
            line = _encode({"id": key, **await call.reply(self._threads)})
        except Exception as error:
            line = _encode({"id": key, "invalid": describe_error(error)})
        if self._calls.pop(key, None):
            self._write(line)

    def _send(self, message: dict[str, object]) -> None:
        self._write(_encode(message))

    def _write(self, line: bytes) -> None:
        # If the engine has gone, the reader ends too.
        with self._write_lock, contextlib.suppress(OSError, ValueError):
            self._writer.write(line)
            self._writer.flush()


def _encode(message: dict[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"
