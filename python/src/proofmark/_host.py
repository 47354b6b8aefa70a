"""Serves this process's functions to the engine, which connects as it would to a worker."""

from __future__ import annotations

import asyncio
import secrets
import socket
import threading
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ._worker.functions import Function
from ._worker.serve import serve

_lock = threading.Lock()
_background: tuple[threading.Thread, asyncio.AbstractEventLoop] | None = None


def run_in_background(server: Coroutine[Any, Any, None]) -> Future[None]:
    """One loop serves every blocking run, since an async client keeps its connections on the loop that opened them.

    The coroutine gets the caller's context variables.
    """
    global _background
    with _lock:
        if _background is None or not _background[0].is_alive():
            loop = asyncio.new_event_loop()
            _background = threading.Thread(target=loop.run_forever, name="proofmark-loop", daemon=True), loop
            _background[0].start()
        return asyncio.run_coroutine_threadsafe(server, _background[1])


def listen(functions: Mapping[str, Function]) -> tuple[dict[str, object], Coroutine[Any, Any, None]]:
    """Give the address to send to the engine, and the coroutine that serves there until it is cancelled."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setblocking(False)
    # Any user of this machine can connect to the port.
    token = secrets.token_hex(16)
    return {"port": listener.getsockname()[1], "token": token}, _accept(listener, token, functions)


async def _accept(listener: socket.socket, token: str, functions: Mapping[str, Function]) -> None:
    """The engine connects again after a timeout, since it takes a worker in which one happened for stuck."""
    tasks = []
    with listener:
        try:
            while True:
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
                tasks.append(asyncio.create_task(_serve_connection(connection, token, functions)))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _serve_connection(connection: socket.socket, token: str, functions: Mapping[str, Function]) -> None:
    with connection, suppress(OSError):
        given = await asyncio.get_running_loop().sock_recv(connection, len(token))
        if not secrets.compare_digest(given, token.encode()):
            return
        connection.setblocking(True)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection.makefile("rb") as reader, connection.makefile("wb") as writer:
            try:
                await serve(functions, reader, writer)
            finally:
                # The reader cannot be closed while its thread still waits for a line.
                connection.shutdown(socket.SHUT_RDWR)
