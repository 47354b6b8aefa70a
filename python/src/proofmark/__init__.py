"""Tells you whether a prompt, model, bot, skill or agent is good enough to ship.

This package hands suites to the engine, an executable that it carries, and serves the engine's calls of your
functions. The engine does all the scoring, and decides the verdict.
"""

from ._engine import ProofmarkError
from ._run import Run, accept_baseline, run, run_async
from ._suite import Suite
from ._worker.functions import Record

__all__ = ["ProofmarkError", "Record", "Run", "Suite", "accept_baseline", "run", "run_async"]
