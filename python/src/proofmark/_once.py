"""Lets the workers of pytest-xdist share one run of a suite."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any


def once_among_workers(folder: str | None, name: str, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The first worker to ask does the work, and the others wait for its result."""
    # A worker on another machine cannot see the folder.
    if folder is None or not Path(folder).is_dir():
        return work()
    import sqlite3

    result = Path(folder, hashlib.sha256(name.encode(errors="replace")).hexdigest())
    # SQLite's is the standard library's only lock that works on every system, and that ends with its process.
    with closing(sqlite3.connect(result.with_suffix(".lock"), timeout=0.2, isolation_level=None)) as lock:
        while not lock.in_transaction:
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if "locked" not in str(error):
                    raise
        if not result.exists():
            # This stays if the worker dies, so that the others do not pay for the run again, and die of it in turn.
            result.write_text(json.dumps({"error": "The suite's run was cut short in another worker"}))
            result.write_text(json.dumps(work()))
        shared: dict[str, Any] = json.loads(result.read_text())
        return shared
