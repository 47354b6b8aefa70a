"""Runs a suite from a script, a notebook or a test."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Collection, Coroutine, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union

from ._engine import EXECUTABLE, EngineCall, ProofmarkError, to_flags
from ._suite import HOST_MODULE, Definition, Suite

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = Union[str, "os.PathLike[str]"]


class Options(TypedDict, total=False):
    """The flags of `proofmark run`."""

    out: StrPath
    candidate: str | list[str]
    case: str | list[str]
    tag: str | list[str]
    failed: str | bool
    resume: str | bool
    rescore: str
    concurrency: int
    trials: int
    judge_model: str
    subject_version: str
    recorded: bool
    timeout: str
    budget: float
    cache: bool
    early_stop: bool
    baseline_ref: str
    junit: StrPath
    markdown: StrPath
    html: StrPath


_unread: list[dict[int, Run]] = []
"""For each `unread_failures` that is open, the runs by their `id`."""


@dataclass(frozen=True, repr=False)
class Run:
    """A finished run. It is true only if its verdict is pass, so `assert proofmark.run(suite)` is a gate."""

    record: dict[str, Any]
    """The content of run.json."""
    folder: Path | None
    """Where it is stored. A refused resume has no folder."""
    report: str
    """What `proofmark run` would have printed."""
    reasons: str
    """Why it did not pass, a sentence a line."""
    exit_code: int

    @property
    def passed(self) -> bool:
        return bool(self.record["verdict"] == "pass")

    @property
    def classification(self) -> Literal["pass", "regression", "config_error", "harness_error", "inconclusive"]:
        return self.record["classification"]  # type: ignore[no-any-return]

    def results(self) -> Iterator[dict[str, Any]]:
        """Read the lines of cases.jsonl: one for each case, candidate and trial."""
        if self.folder and (self.folder / "cases.jsonl").exists():
            with (self.folder / "cases.jsonl").open("rb") as lines:
                yield from map(json.loads, lines)

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> object:
            for runs in _unread:
                runs.pop(id(self), None)
            return super().__getattribute__(name)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.report

    def __repr__(self) -> str:
        return f"<Run of {self.record['suite']}: {self.classification}{'. ' if self.reasons else ''}{self.reasons}>"


def run(suite: Suite | StrPath, **options: Unpack[Options]) -> Run:
    """Run a suite, or a Definition's file, and wait for the verdict.

    An invalid suite and an outage are failing verdicts, not exceptions, so always look at the result.
    """
    return _to_run(run_to_end(_one_suite(suite), to_flags(options), Path.cwd()))


async def run_async(suite: Suite | StrPath, **options: Unpack[Options]) -> Run:
    """Like `run`, with async functions on the caller's event loop. Cancelling it stops the run."""
    import asyncio

    call, server = _start(_one_suite(suite), to_flags(options), Path.cwd())
    serving = [asyncio.create_task(server)] if server else []
    ended = asyncio.wrap_future(call.reply)
    try:
        await asyncio.wait([ended])
    finally:
        call.stop()
        await asyncio.gather(ended, return_exceptions=True)
        for task in serving:
            task.cancel()
        await asyncio.gather(*serving, return_exceptions=True)
    return _to_run(call)


def accept_baseline(suite: Suite | StrPath, *, out: StrPath = "runs") -> str:
    """Run a suite, and write its scores beside it as the baseline. Give what `proofmark baseline accept` says."""
    ran = _to_run(run_to_end(_one_suite(suite), ["--without-baseline", *to_flags({"out": out})], Path.cwd()))
    if not ran.record["candidates"]:
        raise ProofmarkError(ran.reasons)
    command = [str(EXECUTABLE), "baseline", "accept", str(ran.folder)]
    accepted = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if accepted.returncode != 0:
        raise ProofmarkError(accepted.stderr.strip())
    return accepted.stdout


@contextmanager
def unread_failures() -> Iterator[Collection[Run]]:
    """Gather the runs that end meanwhile without a pass, and of which nothing is read."""
    _unread.append({})
    try:
        yield _unread[-1].values()
    finally:
        _unread.pop()


def list_tests(source: Suite | Path, cwd: Path) -> list[dict[str, Any]]:
    if isinstance(source, Path):
        return EngineCall(["--list", str(source)], {}, cwd).wait()
    return EngineCall(["--list"], {"suite": _describe(source, Definition(source))}, cwd).wait()


def run_to_end(source: Suite | Path, flags: Sequence[str], cwd: Path) -> EngineCall:
    call, server = _start(source, flags, cwd)
    with ExitStack() as at_end:
        if server:
            from ._host import run_in_background

            at_end.callback(run_in_background(server).cancel)
        call.wait()
    return call


def _start(
    source: Suite | Path, flags: Sequence[str], cwd: Path
) -> tuple[EngineCall, Coroutine[Any, Any, None] | None]:
    """Start the engine. A suite also gives the coroutine that serves its functions."""
    if isinstance(source, Path):
        return EngineCall([str(source), *flags], {}, cwd), None
    # Importing asyncio would slow down every start of pytest, and of the command.
    from ._host import listen

    definition = Definition(source)
    address, server = listen(definition.functions)
    return EngineCall(flags, {"suite": _describe(source, definition), "address": address}, cwd), server


def _describe(suite: Suite, definition: Definition) -> dict[str, object]:
    return {"file": str(suite.file), "module": HOST_MODULE, "definition": definition.document}


def _one_suite(suite: Suite | StrPath) -> Suite | Path:
    if isinstance(suite, Suite):
        return suite
    path = Path(suite).absolute()
    if path.is_dir() or path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise ValueError(f"{suite} is not a Definition's file. The proofmark command runs folders and eval files.")
    return path


def _to_run(call: EngineCall) -> Run:
    [suite] = call.reply.result()
    folder = Path(suite["folder"]) if "folder" in suite else None
    ran = Run(suite["record"], folder, call.printed, suite["reasons"], suite["exitCode"])
    if _unread and not ran:
        _unread[-1][id(ran)] = ran
    return ran
