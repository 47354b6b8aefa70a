"""The pytest plugin: a test for each case of a suite, and one for its verdict.

The whole suite runs, once, when its first test is set up. Each test then reports what the engine said about it.
"""

from __future__ import annotations

import tempfile
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from ._engine import ProofmarkError, to_flags
from ._once import once_among_workers
from ._run import list_tests, run_to_end, unread_failures
from ._suite import Suite, defined_by_module

# None of these narrows a run, so a verdict is always that of the whole suite.
OPTIONS = {
    "out": "where run folders go (default: runs)",
    "timeout": "fail a suite after this long, such as 10m",
    "budget": "start no call once a suite has spent this many euros",
    "concurrency": "how many cases run at once",
    "trials": "how often each case is run",
    "judge_model": "the model that judges",
    "subject_version": "fills {version} in the subject",
    "baseline_ref": "read baselines from this git ref",
}
SWITCHES = {"recorded": "score the rows' recorded outputs", "no_cache": "ask judges afresh"}
SHARED_FOLDER = pytest.StashKey[str]()
RUN_NAMES = pytest.StashKey[dict[object, str]]()
RUNS = pytest.StashKey[dict[str, dict[str, Any]]]()


class SuiteFile(pytest.File):
    def collect(self) -> Iterator[SuiteTests]:
        return collect_suites(self, self.path, set())


def collect_suites(parent: pytest.Collector, source: Suite | Path, taken: set[str]) -> Iterator[SuiteTests]:
    """Reads the cases, and calls nothing. A suite that does not load has only its verdict, which will say why."""
    try:
        listed = list_tests(source, parent.config.invocation_params.dir)
    except (ProofmarkError, TypeError):
        listed = [{"suite": str(source.name), "tests": []}]
    for index, suite in enumerate(listed):
        name = unique(suite["suite"], taken)
        yield SuiteTests.from_parent(parent, name=name, source=source, listed=listed, index=index)


def unique(name: str, taken: set[str]) -> str:
    # pytest would read two colons as the start of another name.
    base = name = name.replace("::", ": :")
    number = 1
    while name in taken:
        number += 1
        name = f"{base} ({number})"
    taken.add(name)
    return name


class SuiteTests(pytest.Collector):
    def __init__(self, *, source: Suite | Path, listed: list[dict[str, Any]], index: int, **node: Any) -> None:
        super().__init__(**node)
        self.source, self.index, self.suites_in_source = source, index, len(listed)
        self.tests: list[dict[str, str]] = listed[index]["tests"]
        # The suites of one file share a run, and so does a suite that several modules import.
        self.run_name = self.config.stash.setdefault(RUN_NAMES, {}).setdefault(source, f"{self.path} {self.name}")
        self.add_marker("proofmark")
        self.verdict = SuiteTest.from_parent(self, name="verdict")
        self.unshown_report = ""
        self._outcomes: dict[str | None, dict[str, str]] | None = None

    def collect(self) -> Iterable[SuiteTest]:
        taken = {"verdict"}
        cases = [SuiteTest.from_parent(self, name=unique(each["title"], taken), key=each["key"]) for each in self.tests]
        return [*cases, self.verdict]

    def outcome(self, key: str | None) -> dict[str, str]:
        """That of a case, or of the verdict if there is no key."""
        if self._outcomes is None:
            reply = self._reply()
            if "error" in reply:
                return {"status": "errored", "message": reply["error"]}
            suites = reply["suites"]
            if len(suites) != self.suites_in_source:
                message = [
                    "The file has other suites than when it was collected",
                    *(each["reasons"] for each in suites),
                ]
                return {"status": "errored", "message": "\n".join(message)}
            suite = suites[self.index]
            verdict = {"status": suite["status"], "message": suite["reasons"]}
            verdict["classification"] = suite["record"]["classification"]
            self._outcomes = {None: verdict, **{test["key"]: test for test in suite["tests"]}}
        # A case has no outcome if its suite has lost it since it was collected, or no longer loads.
        return self._outcomes.get(key, {"status": "not_run", "message": "The run did not reach this case"})

    def _reply(self) -> dict[str, Any]:
        runs = self.config.stash.setdefault(RUNS, {})
        if self.run_name not in runs:
            # This stays if the run is cut short, as by pytest-timeout, so that the next test does not pay for another.
            runs[self.run_name] = {"error": "The suite's run was cut short"}
            folder = getattr(self.config, "workerinput", {}).get("proofmark_folder")
            runs[self.run_name] = once_among_workers(folder, self.run_name, self._run)
        return runs[self.run_name]

    def _run(self) -> dict[str, Any]:
        options = {name: self.config.getoption(f"proofmark_{name}") for name in (*OPTIONS, *SWITCHES)}
        try:
            call = run_to_end(self.source, ["--tests", *to_flags(options)], self.config.invocation_params.dir)
        except (ProofmarkError, TypeError) as error:
            return {"error": str(error)}
        self.unshown_report = call.printed
        return {"suites": call.reply.result()}


class SuiteTest(pytest.Function):
    """It is a `Function` so that autouse fixtures surround the run."""

    parent: SuiteTests

    def __init__(self, *, key: str | None = None, **node: Any) -> None:
        super().__init__(callobj=lambda: None, **node)
        self.key = key

    def setup(self) -> None:
        """What could not be decided, as in an outage, is an error. pytest takes only a failed set-up for one."""
        super().setup()
        if self.config.getoption("setuponly", False):
            return
        outcome, verdict = self.parent.outcome(self.key), self.parent.outcome(None)
        if self.key is None and "classification" in verdict:
            self.user_properties.append(("classification", verdict["classification"]))
        if outcome["status"] == "not_run" and verdict["status"] == "passed":
            pytest.skip(outcome["message"])
        if outcome["status"] in ("errored", "not_run"):
            pytest.fail(outcome["message"], pytrace=False)

    def runtest(self) -> None:
        outcome = self.parent.outcome(self.key)
        if outcome["status"] == "allowed":
            pytest.xfail(f"within a threshold that was met: {outcome['message']}")
        if outcome["status"] != "passed":
            pytest.fail(outcome["message"], pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.parent.name}: {self.name}"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("proofmark")
    for name, meaning in {**OPTIONS, **SWITCHES}.items():
        action = "store_true" if name in SWITCHES else "store"
        group.addoption(f"--proofmark-{name.replace('_', '-')}", action=action, help=meaning)
    parser.addini("proofmark_files", "the files to collect as suites", "args", ["*.eval.yaml", "*.eval.yml"])


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "proofmark: a case or the verdict of a Proofmark suite")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Gives the workers of pytest-xdist a folder in which to share runs, unless each is meant to run everything."""
    config = node.config
    if config.getoption("dist") == "each":
        return
    if SHARED_FOLDER not in config.stash:
        folder = tempfile.TemporaryDirectory(prefix="proofmark-")
        config.add_cleanup(folder.cleanup)
        config.stash[SHARED_FOLDER] = folder.name
    node.workerinput["proofmark_folder"] = config.stash[SHARED_FOLDER]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> SuiteFile | None:
    # Editors and macOS leave files such as `.#a.eval.yaml` and `._a.eval.yaml` beside the real one.
    is_companion = file_path.name.startswith((".#", "._"))
    if is_companion or not any(file_path.match(pattern) for pattern in parent.config.getini("proofmark_files")):
        return None
    return SuiteFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, pytest.CollectReport]:
    """Adds the suites that a test module names, and those that it made as it loaded, in a loop or with no name."""
    report: pytest.CollectReport = yield
    # The collectors of doctests are modules to pytest too, even those of text files.
    is_doctest = type(collector).__module__ == "_pytest.doctest"
    if not isinstance(collector, pytest.Module) or is_doctest or not report.passed:
        return report
    if not isinstance(collector.obj, ModuleType) or not getattr(collector.obj, "__test__", True):
        return report
    named = [value for value in vars(collector.obj).values() if issubclass(type(value), Suite)]
    taken = {node.name for node in report.result}
    for suite in dict.fromkeys([*defined_by_module(collector.obj), *named]):
        report.result.extend(collect_suites(collector, suite, taken))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_collection_finish(session: pytest.Session) -> Generator[None, None, None]:
    """Whoever selects a test of a suite gets its verdict too, so that a part never passes for the whole.

    This comes after every plugin's filter, and before pytest-xdist reads the tests.
    """
    items = session.items
    selected = set(items)
    last_places = {item.parent: place for place, item in enumerate(items) if isinstance(item, SuiteTest)}
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    deselected = terminal.stats.get("deselected", []) if terminal else []
    for suite, place in sorted(last_places.items(), key=lambda pair: -pair[1]):
        if suite.verdict not in selected:
            items.insert(place + 1, suite.verdict)
            if suite.verdict in deselected:
                deselected.remove(suite.verdict)
    yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    """`proofmark.run(suite)` without its `assert` looks like a gate, and would always pass."""
    with unread_failures() as runs:
        yield
    if runs:
        advice = "The test did not look at a run that did not pass. Write `assert proofmark.run(...)`."
        pytest.fail("\n".join([advice, *map(repr, runs)]), pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, pytest.TestReport]:
    report: pytest.TestReport = yield
    if isinstance(item, SuiteTest) and item.parent.unshown_report:
        # On a report, it also travels from a worker of pytest-xdist to the terminal.
        vars(report)["proofmark_report"], item.parent.unshown_report = item.parent.unshown_report, ""
    return report


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (report for group in terminalreporter.stats.values() for report in group)
    printed = [report.proofmark_report for report in reports if hasattr(report, "proofmark_report")]
    if printed:
        terminalreporter.section("proofmark")
        terminalreporter.write("".join(printed))
