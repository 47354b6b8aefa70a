"""Threads for plain functions."""

from __future__ import annotations

import asyncio
import contextvars
import queue
import threading
from concurrent.futures import Future
from typing import Callable


class Threads:
    """Starts a thread whenever none is free. Unlike an executor's, they cannot keep the process from ending."""

    def __init__(self) -> None:
        self._free: list[queue.SimpleQueue[Callable[[], None] | None]] = []

    def run(self, work: Callable[[], None]) -> asyncio.Future[None]:
        """Run `work`, which must not raise, with the caller's context variables."""
        context = contextvars.copy_context()
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()
        if self._free:
            inbox = self._free.pop()
        else:
            inbox = queue.SimpleQueue()
            threading.Thread(target=_work_through, args=(inbox,), daemon=True).start()

        def job() -> None:
            context.run(work)
            self._free.append(inbox)
            future.set_result(None)

        inbox.put(job)
        return asyncio.wrap_future(future)

    def close(self) -> None:
        while self._free:
            self._free.pop().put(None)


def _work_through(inbox: queue.SimpleQueue[Callable[[], None] | None]) -> None:
    # Synchronous wrappers of async code expect the event loop that a main thread has.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    for job in iter(inbox.get, None):
        job()
    loop.close()
