"""Turns what a function returned into data that JSON holds without loss."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import math
import os
import sys
from collections.abc import Mapping

from .frameworks import result_fields


class NotPlainError(Exception):
    """A value has no form in JSON. Its `str()` would hide that from the checks, so it is refused."""


def plain(value: object, path: str = "result") -> object:
    """Give `value` as JSON data. `path` names it in an error."""
    if isinstance(value, enum.Enum):
        return plain(value.value, path)
    if isinstance(value, float) and not math.isfinite(value):
        raise NotPlainError(f"{path} is {value}, which JSON cannot hold")
    if value is None or isinstance(value, (str, int, float)):
        return value
    return _plain_object(value, path)


def _plain_object(value: object, path: str) -> object:
    if isinstance(value, Mapping):
        return {_key(key, path): plain(part, f"{path}.{key}") for key, part in value.items()}
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=repr)
    if isinstance(value, (list, tuple)):
        return [plain(part, f"{path}[{index}]") for index, part in enumerate(value)]
    if not isinstance(value, type):
        if (fields := result_fields(value)) is not None:
            return plain(fields, path)
        if hasattr(value, "model_dump"):
            return plain(value.model_dump(mode="json"), path)
        if dataclasses.is_dataclass(value):
            return plain({field.name: getattr(value, field.name) for field in dataclasses.fields(value)}, path)
        # The arrays and scalars of NumPy, pandas and PyTorch.
        if hasattr(value, "tolist"):
            return plain(value.tolist(), path)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, os.PathLike) or _is_a(value, "uuid", "UUID") or _is_a(value, "decimal", "Decimal"):
        return str(value)
    raise NotPlainError(f"{path} is of type {type(value).__qualname__}, which JSON cannot hold")


def _key(key: object, path: str) -> str:
    name = plain(key, f"a key of {path}")
    if isinstance(name, (str, int)):
        return str(name)
    raise NotPlainError(f"{path} has a key of type {type(key).__qualname__}, which JSON cannot hold")


def _is_a(value: object, module: str, name: str) -> bool:
    """Test a type without the cost of importing its module."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
