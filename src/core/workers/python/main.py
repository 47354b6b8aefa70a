"""A worker as a process of its own, which serves the functions of one file."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import faulthandler
import importlib
import importlib.util
import json
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import BinaryIO

from .call import describe_error
from .functions import Function
from .serve import serve


def main(path: str, name: str, first_folder: str, *other_folders: str) -> None:
    """Import the file at `path` as the module `name`, with these folders on the import path, and serve it."""
    reader, writer = _take_standard_streams()
    faulthandler.enable(all_threads=False)
    sys.argv = [path]
    sys.path[:] = [first_folder, *sys.path, *other_folders]
    # The loop is set but not yet running, so the module can bind to it, or call `asyncio.run`, as it loads.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        functions = exports_of(_import(path, name))
    except BaseException as error:
        writer.write(json.dumps({"ready": False, "error": describe_error(error)}).encode() + b"\n")
        writer.flush()
        return
    if loop.is_closed():
        loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    # By default only a few calls of `asyncio.to_thread` run at once, and the wait would count as latency.
    loop.set_default_executor(ThreadPoolExecutor(max_workers=1024))
    serving = loop.create_task(serve(functions, reader, writer))
    status = 0
    try:
        while not serving.done():
            # `sys.exit` in a task leaves the loop, and then reaches the call that awaits the task.
            with contextlib.suppress(SystemExit):
                loop.run_until_complete(serving)
    except BaseException:
        traceback.print_exc()
        status = 1
    # Exit handlers flush traces and coverage. An ordinary exit would also wait for every thread, and so might hang.
    atexit._run_exitfuncs()
    os._exit(status)


def exports_of(module: ModuleType) -> dict[str, Function]:
    return {name: value for name, value in vars(module).items() if callable(value) and not isinstance(value, type)}


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol to private descriptors, where no `print`, `input`, C library or child process reaches it."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # This ends any line that the interpreter's start-up left open.
    writer.write(b"\n")
    return reader, writer


def _import(path: str, name: str) -> ModuleType:
    package, _, last = name.rpartition(".")
    parent = importlib.import_module(package) if package else None
    loaded = sys.modules.get(name)
    if loaded and getattr(loaded, "__file__", None) == path:
        return loaded
    # A file such as `queue.py` must not replace the module of that name which is already in use.
    spec = importlib.util.spec_from_file_location(f"{name}_" if loaded else name, path)
    if spec is None:
        raise ImportError(f"{path} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As for a script, no cached bytecode is used: it can miss an edit made within the same second.
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec", dont_inherit=True), vars(module))
    if parent:
        vars(parent).setdefault(last, module)
    return module
