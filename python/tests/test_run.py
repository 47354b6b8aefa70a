import asyncio
import contextvars
import functools
import importlib
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import proofmark
from proofmark import Suite

CASES = [{"id": word, "input": word, "expected": word.upper()} for word in ("ab", "cd", "ef")]
TENANT = contextvars.ContextVar("tenant", default="none")


def shouting(agent=str.upper, **more):
    return Suite("shout", agent=agent, **{"cases": CASES, "evaluators": ["exact_match"], **more})


def statuses(run):
    return {result["id"]: result["status"] for result in run.results()}


def test_every_kind_of_function_is_an_agent_or_a_check():
    def at_most(limit):
        return lambda sample: len(sample.output) <= limit

    def longer(limit, sample):
        return len(sample.output) > limit

    async def is_upper(sample):
        return {"passed": sample.output.isupper(), "comment": TENANT.get()}

    def asserts(sample):
        assert sample.output != "EF", "not that one"

    class Ends:
        def __call__(self, sample):
            return sample.output.endswith(sample.options["with"])

    def agent(text, context):
        return text.upper() if TENANT.get() == "acme" and context.model == "small" else "?"

    own = {"id": "own", "input": "xyz", "evaluators": [{"run": Ends(), "name": "ends", "options": {"with": "Z"}}]}
    checks = [at_most(3), at_most(2), functools.partial(longer, 1), is_upper, asserts]
    suite = shouting(agent, cases=iter([*CASES, own]), evaluators=checks, candidates=["small"])
    context = contextvars.copy_context()
    context.run(TENANT.set, "acme")
    run = context.run(proofmark.run, suite)

    scores = {result["id"]: {score["name"]: score for score in result["scores"]} for result in run.results()}
    failed = {case: [name for name in own if not own[name]["passed"]] for case, own in scores.items()}
    assert failed == {"ab": [], "cd": [], "ef": ["asserts"], "own": ["custom_2"]}
    assert scores["own"]["ends"]["passed"]
    assert scores["ab"]["is_upper"]["comment"] == "acme"
    assert (bool(run), run.passed, run.classification, run.exit_code) == (False, False, "regression", 1)
    assert "not that one" in run.report
    assert "asserts" in repr(run)


def test_functions_get_values_as_they_were_written():
    cases = [{"input": {"n": n}, "expected": {"twice": 2 * n}, "vars": {"n": [n]}} for n in (3, 2**70 + 1)]
    checks = [lambda sample: sample.output == sample.expected, lambda sample: sample.vars["n"] == [sample.input["n"]]]
    run = proofmark.run(shouting(lambda given: {"output": {"twice": 2 * given["n"]}}, cases=cases, evaluators=checks))
    assert run, run.report


def test_the_assertions_of_pytest_are_those_of_a_check():
    def fails(sample):
        if sample.output == "AB":
            pytest.fail("not that one")

    async def raises(sample):
        with pytest.raises(ValueError):
            "CD".index(sample.output)

    def skips(sample):
        return sample.output != "EF" or pytest.skip("later")

    run = proofmark.run(shouting(cases=[*CASES, {"id": "gh", "input": "gh"}], evaluators=[fails, raises, skips]))
    assert statuses(run) == {"ab": "failed", "cd": "failed", "ef": "errored", "gh": "passed"}


def test_python_without_asserts_is_refused(pytester):
    script = pytester.makepyfile("""
        import proofmark

        def check(sample):
            assert sample.output == "yes"
            return True

        print(proofmark.run(proofmark.Suite("bare", agent=str, cases=[{"input": "no"}], evaluators=[check])))
    """)
    assert "removes every assert" in pytester.run(sys.executable, "-O", script).stderr.str()


CHECKS = """
import dataclasses, decimal, functools, re
import limits

WORDS = {"a", "b"}
PATTERN = re.compile("c+")
circle = [1]
circle.append(circle)

@dataclasses.dataclass
class Within:
    most: decimal.Decimal
    def __call__(self, sample):
        return len(sample.output) < self.most

@functools.cache
def helper(text):
    return text.strip()

def check(sample, least=1):
    return helper(sample.output) in WORDS or PATTERN.match(sample.output) or limits.LONGEST > least or not circle

def agent(text):
    return "first"

checks = [
    check,
    Within(decimal.Decimal(7)),
    lambda sample: sample.output != ""
    or sample.input == "",
]
"""


def test_a_check_changes_with_what_it_reaches_and_with_nothing_else(pytester, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    pytester.syspathinsert()

    def hashes(old="", new=""):
        pytester.makepyfile(limits="LONGEST = 80\nUNUSED = 5".replace(old, new), own=CHECKS.replace(old, new))
        for name in ("own", "limits"):
            sys.modules.pop(name, None)
        own = importlib.import_module("own")
        return proofmark.run(shouting(own.agent, evaluators=own.checks)).record["provenance"]["evaluatorHashes"]

    before = hashes()
    edits = {
        ('"first"', '"the second"'): [],
        ("UNUSED = 5", "UNUSED = 66"): [],
        ('"b"}', '"bbb"}'): ["check"],
        ("c+", "c{2,}"): ["check"],
        ("strip", "upper().strip"): ["check"],
        ("LONGEST = 80", "LONGEST = 9000"): ["check"],
        ("Decimal(7)", "Decimal(700000)"): ["custom"],
        ("    or sample.input", "    and sample.input"): ["custom_2"],
    }
    assert {edit: [name for name, now in hashes(*edit).items() if now != before[name]] for edit in edits} == edits


def test_plain_functions_run_at_once():
    together = threading.Barrier(3, timeout=30)
    run = proofmark.run(shouting(lambda text: str(together.wait()) and text.upper()), out="stored")
    assert run
    assert run.folder.parent == Path("stored").resolve()


def test_it_runs_inside_an_event_loop():
    loops = []

    async def agent(text):
        loops.append(asyncio.get_running_loop())
        return text.upper()

    async def cell():
        blocking = [proofmark.run(shouting(agent)) for _ in range(2)]
        assert len(set(loops)) == 1
        loops.clear()
        awaited = await asyncio.gather(proofmark.run_async(shouting(agent)), proofmark.run_async(shouting(str.lower)))
        assert set(loops) == {asyncio.get_running_loop()}
        return [run.passed for run in [*blocking, *awaited]]

    assert asyncio.run(cell()) == [True, True, True, False]


def test_what_goes_wrong_in_a_function_costs_only_its_case():
    release = threading.Event()

    def agent(text):
        if text == "exit":
            sys.exit(0)
        if text == "hang":
            release.wait()
        return str(1 / 0) if text == "raise" else text

    cases = [{"id": text, "input": text} for text in ("exit", "hang", "raise", "forgets", "fine")]
    check = lambda sample: True if sample.id != "forgets" else None  # noqa: E731
    run = proofmark.run(shouting({"run": agent, "timeout": "2s"}, cases=cases, evaluators=[check], concurrency=1))
    release.set()
    assert statuses(run) == {**dict.fromkeys(["exit", "hang", "raise", "forgets"], "errored"), "fine": "passed"}
    assert "ZeroDivisionError" in next(each for each in run.results() if each["id"] == "raise")["error"]["message"]
    assert not run


def test_mistakes_are_named():
    misspelt = proofmark.run(shouting(evaluators=["exact_macth"]))
    assert (misspelt.classification, list(misspelt.results())) == ("config_error", [])
    assert "exact_match" in misspelt.reasons
    assert proofmark.run(shouting(cases=[])).classification == "config_error"
    assert proofmark.run("missing.eval.yaml").classification == "config_error"
    with pytest.raises(proofmark.ProofmarkError, match="--trails"):
        proofmark.run(shouting(), trails=2)
    with pytest.raises(ValueError, match="selects nothing"):
        proofmark.run(shouting(), case=[])
    with pytest.raises(ValueError, match="not a Definition"):
        proofmark.run(".")
    with pytest.raises(TypeError, match="no use for 'env'"):
        proofmark.run(shouting({"run": str.upper, "env": {"MODE": "loud"}}))
    with pytest.raises(TypeError, match=r"rows\[0\].assert is of type function"):
        proofmark.run(shouting(cases=[{"input": "a", "assert": lambda run: False}]))


def test_options_are_the_flags_of_the_command():
    run = proofmark.run(shouting(), case=["ab", "cd"], trials=2, cache=False, junit=Path("report.xml"))
    assert sorted(result["id"] for result in run.results()) == ["ab", "ab", "cd", "cd"]
    assert run.record["narrowed"] == {"cases": ["ab", "cd"]}
    assert "<testsuite" in Path("report.xml").read_text()


GATED = """
import sys, proofmark

LIMIT = int(sys.argv[3])
fits = lambda sample: len(sample.output) <= LIMIT
cases = [{"id": str(number), "input": "x"} for number in range(40)]
agent = lambda text: text * int(sys.argv[2])
suite = proofmark.Suite("gated", agent=agent, cases=cases, evaluators=[fits], thresholds={"regression": {}})
print(proofmark.accept_baseline(suite) if sys.argv[1] == "accept" else proofmark.run(suite).record["reasons"])
"""


def test_a_baseline_tells_a_worse_agent_from_an_edited_check(pytester):
    script = pytester.makepyfile(gated=GATED)

    def said(*arguments):
        return subprocess.run([sys.executable, script, *arguments], stdout=subprocess.PIPE, text=True).stdout

    assert "Accepted" in said("accept", "1", "2")
    assert said("run", "2", "2") == "[]\n"
    assert "baseline_drop" in said("run", "3", "2")
    assert "baseline_outdated" in said("run", "3", "9")


STOPPED = """
import sys, threading, proofmark

def agent(text):
    print(text, flush=True)
    if text == "b" and len(sys.argv) == 1:
        threading.Event().wait()
    return text

cases = [{"id": text, "input": text, "expected": text} for text in "abc"]
suite = proofmark.Suite("stopped", agent=agent, cases=cases, evaluators=["exact_match"], concurrency=1)
sys.exit(proofmark.run(suite, resume=len(sys.argv) > 1).exit_code)
"""


def test_ctrl_c_stops_the_run_and_a_resume_finishes_it(pytester):
    script = pytester.makepyfile(stopped=STOPPED)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert [process.stdout.readline(), process.stdout.readline()] == [b"a\n", b"b\n"]
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.stderr.read()
    [record] = Path("runs").glob("*/run.json")
    assert json.loads(record.read_text())["verdict"] == "fail"
    resumed = subprocess.run([sys.executable, script, "resume"], stdout=subprocess.PIPE, text=True)
    assert (resumed.returncode, resumed.stdout) == (0, "b\nc\n")


PROMPTED = """
import pydantic_ai
from pydantic_ai.models.test import TestModel

PROMPT = "Be brief."
assistant = pydantic_ai.Agent(TestModel(), instructions=PROMPT, retries=1)
UNUSED = 1

@assistant.tool_plain
def lookup() -> str:
    return "shipped"
"""


@pytest.mark.filterwarnings("error:.*usage.*")
def test_a_resume_refuses_an_agent_whose_library_object_was_edited(pytester, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    pytester.syspathinsert()
    monkeypatch.setenv("DOWN", "cd")

    def outcome(old="", new="", **options):
        pytester.makepyfile(prompted=PROMPTED.replace(old, new))
        sys.modules.pop("prompted", None)
        assistant = importlib.import_module("prompted").assistant

        def agent(text):
            return 1 / 0 if text == os.environ.get("DOWN") else assistant.run(text)

        return proofmark.run(shouting(agent, evaluators=[lambda sample: True]), **options).classification

    assert outcome() == "harness_error"
    monkeypatch.delenv("DOWN")
    for edit in (("brief", "very rude"), ("retries=1", "retries=33"), ("shipped", "lost")):
        assert outcome(*edit, resume=True) == "config_error"
    assert outcome("UNUSED = 1", "UNUSED = 22", resume=True) == "pass"


def test_cancelling_stops_the_run():
    async def cancel():
        started = asyncio.Event()

        async def agent(text):
            started.set()
            await asyncio.Event().wait()

        running = asyncio.create_task(proofmark.run_async(shouting(agent)))
        await started.wait()
        running.cancel()
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    [record] = Path("runs").glob("*/run.json")
    assert "interrupted" in [reason["code"] for reason in json.loads(record.read_text())["reasons"]]
