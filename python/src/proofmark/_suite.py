"""A suite in Python, and the Definition that says the same."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, Union

from ._engine import ProofmarkError
from ._fingerprint import agent_fingerprint, fingerprint
from ._worker.functions import Function, Record
from ._worker.plain import NotPlainError, plain

Entry = Mapping[str, Any]
Check = Union[str, Entry, Callable[[Record], object]]

HOST_MODULE = "<python>.py"
"""A Definition names this process as it would name a Python file."""
_DEFINED = "__proofmark_suites__"
_FUNCTION_PARAMS = ("options", "min", "timeout")


class Suite:
    """A Definition whose agent and checks may be functions. Paths are relative to the file that makes it.

    `agent` is a function, or a dictionary with the function as `run` and further keys of an agent, such as `timeout`.
    A check is a function, such a dictionary, or whatever it can be in a Definition. The engine validates the rest.
    """

    def __init__(
        self,
        name: str,
        *,
        agent: Function | Entry | None = None,
        subject: Entry | None = None,
        cases: Iterable[Entry] | None = None,
        dataset: str | os.PathLike[str] | Entry | None = None,
        evaluators: Iterable[Check] | None = None,
        metrics: Iterable[str | Entry] | None = None,
        thresholds: Entry | None = None,
        candidates: list[str] | list[Entry] | list[str | Entry] | None = None,
        baseline: str | None = None,
        judge_model: str | None = None,
        trials: int | None = None,
        concurrency: int | None = None,
        description: str | None = None,
        authored_by: str | None = None,
    ) -> None:
        if (agent is None) == (subject is None):
            raise TypeError("A suite takes either agent or subject")
        if (cases is None) == (dataset is None):
            raise TypeError("A suite takes either cases or dataset")
        if agent is not None:
            subject = {"kind": "agent", **({"run": agent} if callable(agent) else agent)}
        if cases is not None:
            dataset = {"kind": "fixed", "rows": _as_list(cases)}
        else:
            dataset = {"kind": "file", **(dataset if isinstance(dataset, Mapping) else {"path": dataset})}
        self.name = name
        self._metadata = _given(name=name, description=description, authored_by=authored_by)
        self._spec = _given(
            subject=subject,
            dataset=dataset,
            evaluators=_as_list(evaluators),
            metrics=_as_list(metrics),
            thresholds=thresholds,
            candidates=candidates,
            baseline=baseline,
            judge_model=judge_model,
            trials=trials,
            concurrency=concurrency,
        )
        caller = sys._getframe(1)
        # A notebook has no file.
        self.file = Path(caller.f_globals.get("__file__") or "[python]").absolute()
        _note_in_loading_module(self, caller)

    def __repr__(self) -> str:
        return f"<Suite {self.name}>"


def _given(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _as_list(values: Any) -> Any:
    """A generator can be read only once. Whatever is no list at all is left for the engine to refuse."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, (str, Mapping)) else values


def _note_in_loading_module(suite: Suite, frame: FrameType | None) -> None:
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame and frame.f_globals.get("__name__") != "__main__":
        frame.f_globals.setdefault(_DEFINED, []).append(suite)


def defined_by_module(module: ModuleType) -> list[Suite]:
    """The suites that were made while the module loaded, whether or not it kept them."""
    return list(vars(module).get(_DEFINED, []))


class Definition:
    """A suite as JSON data, in which each function is an export of this process."""

    def __init__(self, suite: Suite) -> None:
        self.functions: dict[str, Function] = {}
        self._exports: dict[int, str] = {}
        spec = self._with_exports(suite._spec)
        if isinstance(spec["subject"], Mapping) and callable(spec["subject"].get("run")):
            subject = dict(spec["subject"])
            spec["subject"] = self._export(subject.pop("run"), subject, agent_fingerprint)
        if isinstance(spec["dataset"].get("rows"), list):
            spec["dataset"] = {**spec["dataset"], "rows": [self._with_exports(row) for row in spec["dataset"]["rows"]]}
        try:
            self.document = {
                "kind": "evaluation",
                "metadata": plain(suite._metadata, "metadata"),
                "spec": {key: plain(value, key) for key, value in spec.items()},
            }
        except NotPlainError as error:
            raise TypeError(f"In the suite {suite.name}, {error}") from None

    def _with_exports(self, holder: Any) -> Any:
        """Suites, cases and turns can each hold checks."""
        if not isinstance(holder, Mapping):
            return holder
        copy = dict(holder)
        checks, turns = copy.get("evaluators"), copy.get("turns")
        checks = [checks] if callable(checks) else checks
        if isinstance(checks, (list, tuple)):
            names = {str(check.get("name")) for check in checks if isinstance(check, Mapping)}
            copy["evaluators"] = [self._check(check, names) for check in checks]
        if isinstance(turns, (list, tuple)):
            copy["turns"] = [self._with_exports(turn) for turn in turns]
        return copy

    def _check(self, check: Any, names: set[str]) -> object:
        if not callable(check.get("run") if isinstance(check, Mapping) else check):
            return check
        if not __debug__:
            raise ProofmarkError("Python runs with -O or PYTHONOPTIMIZE, which removes every assert from a check")
        entry = dict(check) if isinstance(check, Mapping) else {"run": check}
        function = entry.pop("run")
        # A lambda, or a second function of one name, is left for the engine to name.
        name = getattr(function, "__name__", "")
        if "name" not in entry and name.isidentifier() and name not in names:
            entry["name"] = name
            names.add(name)
        params = {key: entry.pop(key) for key in _FUNCTION_PARAMS if key in entry}
        return {"kind": "custom", **entry, "params": self._export(function, {**entry.get("params", {}), **params})}

    def _export(
        self, function: Function, settings: Entry, identify: Callable[[object], str] = fingerprint
    ) -> dict[str, object]:
        """The engine hashes the export's name. So it is made from the code, and a baseline notices an edited check."""
        for key in ("module", "export", "python", "env", "model_env"):
            if key in settings:
                raise TypeError(f"A function runs in this process, and has no use for {key!r}")
        if id(function) not in self._exports:
            name = base = identify(function)
            number = 1
            while name in self.functions:
                number += 1
                name = f"{base}_{number}"
            self.functions[name] = function
            self._exports[id(function)] = name
        return {**settings, "module": HOST_MODULE, "export": self._exports[id(function)]}
