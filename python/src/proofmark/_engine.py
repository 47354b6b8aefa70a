"""Starts the engine's `host` command, and reads its reply."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

EXECUTABLE = Path(__file__).parent / "bin" / ("proofmark.exe" if sys.platform == "win32" else "proofmark")


class ProofmarkError(Exception):
    """The engine gave no verdict: it refused an option, or it crashed."""


def to_flags(options: Mapping[str, object]) -> list[str]:
    """`judge_model="m"` is `--judge-model=m`, a list repeats its flag, and `cache=False` is `--no-cache`."""
    flags = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if name == "cache":
            flags += ["--no-cache"] if value is False else []
        elif value is True:
            flags.append(flag)
        elif isinstance(value, (list, tuple)):
            if not value:
                raise ValueError(f"{name} is an empty list, which selects nothing")
            flags += [f"{flag}={each}" for each in value]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


class EngineCall:
    """One process of the engine. It stops in order when its input closes, so it never outlives this one."""

    def __init__(self, arguments: Sequence[str], request: Mapping[str, object], cwd: Path) -> None:
        self.reply: Future[list[dict[str, Any]]] = Future()
        """What the engine says about each suite."""
        self.reply.set_running_or_notify_cancel()
        self.printed = ""
        """The report, as `proofmark run` prints it."""
        self._folder = tempfile.TemporaryDirectory(prefix="proofmark-")
        self._reply_file, self._printed_file = (Path(self._folder.name, name) for name in ("reply", "printed"))
        with self._printed_file.open("wb") as printed:
            # In a session of its own it gets no Ctrl-C from the terminal, which it would count as a second one.
            self._process = subprocess.Popen(
                [str(EXECUTABLE), "host", *arguments],
                cwd=cwd,
                stdin=subprocess.PIPE,
                stdout=printed,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        assert self._process.stdin
        # An engine that refuses a flag ends without reading, and its message is then the error.
        with suppress(OSError):
            self._process.stdin.write(f"{json.dumps({**request, 'replyFile': str(self._reply_file)})}\n".encode())
            self._process.stdin.flush()
        threading.Thread(target=self._follow, name="proofmark-engine", daemon=True).start()

    def stop(self) -> None:
        """The engine stores the cases that have finished, so that the run can be resumed."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> list[dict[str, Any]]:
        try:
            return self.reply.result()
        except BaseException:
            self.stop()
            self.reply.exception()
            raise

    def _follow(self) -> None:
        try:
            with self._folder, self._process:
                reply = self._read_reply()
        except Exception as error:
            self.reply.set_exception(error)
        else:
            self.reply.set_result(reply)

    def _read_reply(self) -> list[dict[str, Any]]:
        assert self._process.stderr
        log = ""
        for raw in self._process.stderr:
            line = raw.decode(errors="replace")
            log = (log + line)[-4000:]
            # A notebook and pytest show only what goes through `sys.stderr`.
            with suppress(ValueError, OSError, AttributeError):
                sys.stderr.write(line)
        code = self._process.wait()
        self.printed = self._printed_file.read_text("utf-8", "replace")
        if not self._reply_file.exists():
            raise ProofmarkError(log.strip() or f"The engine ended with the exit code {code}, and gave no verdict")
        suites: list[dict[str, Any]] = json.loads(self._reply_file.read_bytes())
        return suites
