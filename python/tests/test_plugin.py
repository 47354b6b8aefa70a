import json
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest


def write_definition(name, outputs, **spec):
    """A recorded suite, in which a case passes if its output is "yes"."""
    rows = [{"id": case, "input": "?", "output": output, "expected": "yes"} for case, output in outputs.items()]
    spec = {"subject": {"kind": "system"}, "dataset": {"kind": "fixed", "rows": rows}, **spec}
    document = {"kind": "evaluation", "metadata": {"name": name}, "spec": {"evaluators": ["exact_match"], **spec}}
    Path(f"{name}.eval.yaml").write_text(json.dumps(document))


COUNTED = """
import os, pathlib, proofmark

def agent(text):
    with open("calls.txt", "a") as calls:
        calls.write(text + "\\n")
    if text in os.environ.get("DOWN", ""):
        raise ConnectionError("the model is down")
    return "no" if text in os.environ.get("WRONG", "") else "yes"

cases = [{"id": text, "input": text, "expected": "yes"} for text in ("one", "two", "six", "ten")]
counted = proofmark.Suite("counted", agent=agent, cases=cases, evaluators=["exact_match"])

def test_unit():
    pass
"""


def calls():
    return len(Path("calls.txt").read_text().split()) if Path("calls.txt").exists() else 0


def junit_outcomes():
    tests = ElementTree.parse("junit.xml").iter("testcase")
    tags = lambda test: [part.tag for part in test if part.tag != "properties"] or ["passed"]  # noqa: E731
    return {f"{test.get('classname').split('.')[-1]} {test.get('name')}": tags(test)[0] for test in tests}


def test_cases_and_verdicts_become_tests(pytester, monkeypatch):
    write_definition("good", {"a": "yes", "verdict": "yes", "b::c": "yes"})
    write_definition("allowed", {"a": "yes", "b": "no"}, thresholds={"overall_score": 0.5})
    write_definition("missed", {"a": "yes", "b": "no"}, thresholds={"overall_score": 0.6})
    write_definition("misspelt", {"a": "yes"}, evaluators=["exact_macth"])
    Path("broken.eval.yaml").write_text("kind: [")
    pytester.makepyfile(test_counted=COUNTED + 'proofmark.Suite("no_json", agent=agent, cases=[{"input": object()}])')
    monkeypatch.setenv("DOWN", "two")
    result = pytester.runpytest_subprocess("--junit-xml=junit.xml")
    assert junit_outcomes() == {
        **dict.fromkeys(["good a", "good verdict (2)", "good b: :c", "good verdict"], "passed"),
        **{"allowed a": "passed", "allowed b": "skipped", "allowed verdict": "passed"},
        **{"missed a": "passed", "missed b": "failure", "missed verdict": "failure"},
        **dict.fromkeys(["misspelt verdict", "broken verdict", "no_json verdict"], "error"),
        **dict.fromkeys(["counted two", "counted verdict"], "error"),
        **dict.fromkeys(["counted one", "counted six", "counted ten", "test_counted test_unit"], "passed"),
    }
    assert 'name="classification" value="harness_error"' in Path("junit.xml").read_text()
    for text in (
        "is down",
        "type object",
        "exact_match",
        "KONTINENT_EVAL_RESULT suite=missed classification=regression",
    ):
        assert text in result.stdout.str()
    assert pytester.runpytest_subprocess("allowed.eval.yaml", "good.eval.yaml").ret == 0


def test_a_missed_gate_fails_although_every_case_passed(pytester):
    pytester.makepyfile("""
        import proofmark
        reply = {"final_text": "yes", "usage": {"input_tokens": 9, "output_tokens": 9}}
        proofmark.Suite("wordy", agent=lambda text: reply, cases=[{"input": "?"}], evaluators=[lambda sample: True],
                        metrics=[{"kind": "total_tokens", "max": 5}])
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize(
    "selection",
    [
        ["-k", "one", "-n", "1"],
        ["test_counted.py::counted::one"],
        [f"--deselect=test_counted.py::{name}" for name in ("counted::t", "counted::six", "counted::verdict", "test_")],
    ],
)
def test_a_part_does_not_pass_for_the_whole(pytester, monkeypatch, selection):
    pytester.makepyfile(test_counted=COUNTED)
    monkeypatch.setenv("WRONG", "two")
    result = pytester.runpytest_subprocess(*selection)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["FAILED test_counted.py::counted::verdict*"])


def test_last_failed_sees_what_the_fix_broke(pytester, monkeypatch):
    pytester.makepyfile(test_counted=COUNTED)
    monkeypatch.setenv("WRONG", "two")
    pytester.runpytest_subprocess("-x").assert_outcomes(passed=2, failed=1)
    monkeypatch.setenv("WRONG", "ten")
    pytester.runpytest_subprocess("--lf").assert_outcomes(passed=1, failed=1)


def test_nothing_is_called_unless_a_test_of_the_suite_runs(pytester):
    pytester.makepyfile(test_counted=COUNTED)
    listed = pytester.runpytest_subprocess("--collect-only", "-q")
    listed.stdout.fnmatch_lines(["test_counted.py::counted::one", "test_counted.py::counted::verdict"])
    assert pytester.runpytest_subprocess("--setup-only").ret == 0
    Path("test_notes.txt").write_text(">>> 1 + 1\n2\n")
    pytester.runpytest_subprocess("-m", "not proofmark", "--doctest-modules").assert_outcomes(passed=2, deselected=5)
    assert (calls(), Path("runs").exists()) == (0, False)


def test_a_suite_runs_once_among_workers_and_modules(pytester, monkeypatch):
    pytester.makepyfile(test_counted=COUNTED, test_again="from test_counted import counted")
    write_definition("good", {str(number): "yes" for number in range(9)})
    monkeypatch.setenv("WRONG", "two")
    result = pytester.runpytest_subprocess("-n", "2", "--proofmark-trials=2", "--proofmark-out=stored")
    result.assert_outcomes(passed=17, failed=4)
    assert (calls(), len(list(Path("stored").glob("*/run.json")))) == (8, 2)
    assert result.stdout.str().count("KONTINENT_EVAL_RESULT") == 2


def test_every_suite_of_a_module_runs_inside_its_fixtures(pytester):
    pytester.makepyfile("""
        import os, pathlib, proofmark, pytest

        @pytest.fixture(autouse=True)
        def answer(monkeypatch):
            monkeypatch.setenv("ANSWER", "yes")

        pathlib.Path("rows.csv").write_text("id,input\\na,hello\\n")
        for wanted in ("yes", "no"):
            proofmark.Suite("same", agent=lambda text: os.environ["ANSWER"], dataset="rows.csv", candidates=["x", "y"],
                            evaluators=[lambda sample, wanted=wanted: sample.output == wanted])
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=3, failed=3)
    result.stdout.fnmatch_lines(["FAILED *::same (2)::a[[]y[]]*"])


def test_a_failed_run_that_nobody_looks_at_fails_its_test(pytester):
    write_definition("good", {"a": "yes"})
    write_definition("bad", {"a": "no"})
    tests = pytester.makepyfile("""
        import proofmark

        def test_forgets():
            proofmark.run("bad.eval.yaml")

        def test_looks():
            proofmark.run("good.eval.yaml")
            assert proofmark.run("bad.eval.yaml").classification == "regression"
    """)
    result = pytester.runpytest_subprocess(tests)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["<Run of bad: regression*", "FAILED *::test_forgets*"])


def test_ctrl_c_ends_pytest_and_the_run(pytester):
    pytester.makepyfile("""
        import threading, proofmark

        def agent(text):
            print("\\nstarted", flush=True)
            threading.Event().wait()

        proofmark.Suite("hangs", agent=agent, cases=[{"input": "?"}], evaluators=[lambda sample: True])
    """)
    with subprocess.Popen([sys.executable, "-m", "pytest", "-s"], stdout=subprocess.PIPE) as process:
        assert b"started\n" in process.stdout
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == pytest.ExitCode.INTERRUPTED
    [record] = Path("runs").glob("*/run.json")
    assert "interrupted" in record.read_text()
    assert not record.with_name("lock").exists()
