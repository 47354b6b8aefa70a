"""What a team that has only Python gets from the wheel."""

import importlib.metadata
import re
import shutil
import subprocess
import sys
from pathlib import Path

import proofmark


def test_it_is_installed_where_no_javascript_runtime_is():
    assert Path(proofmark.__file__).is_relative_to(sys.prefix)
    assert [shutil.which(name) for name in ("node", "bun")] == [None, None]
    files = {file.name for file in importlib.metadata.files("proofmark")}
    assert {"py.typed", "LICENSE", "proofmark.LICENSES.md"} <= files


def test_the_command_is_the_engine():
    version = subprocess.run(["proofmark", "--version"], capture_output=True, text=True)
    assert version.stdout.strip() == importlib.metadata.version("proofmark")
    Path("suite.py").write_text("import proofmark")
    refused = subprocess.run([sys.executable, "-m", "proofmark", "run", "suite.py"], capture_output=True, text=True)
    assert refused.returncode == 2
    assert "pytest" in refused.stdout


def test_the_examples_of_the_manual_pass(pytester):
    page = (Path(__file__).parents[2] / "docs/pytest.md").read_text()
    for code, name in re.findall(r"```python\n(# (\S+).*?)```", page, re.DOTALL):
        Path(name).write_text(code)
    pytester.runpytest_subprocess().assert_outcomes(passed=3)
    script = pytester.runpython("nightly.py")
    assert (script.ret, sorted(script.outlines)) == (0, ["A-17 passed", "B-4 passed"])


AGENT = """
from pathlib import Path

from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel


def script(messages, info):
    last = messages[-1].parts[-1]
    if last.part_kind == "user-prompt":
        return ModelResponse(parts=[ToolCallPart("lookup_order", {"order_id": last.content.split()[-1]})])
    return ModelResponse(parts=[TextPart(last.content)])


support = Agent(FunctionModel(script))


@support.tool_plain
def lookup_order(order_id: str) -> str:
    return f"Order {order_id} has shipped." if order_id not in Path("lost.txt").read_text() else "No idea."


async def agent(question):
    return (await support.run(question)).output


def names_order(sample):
    assert sample.input.split()[-1] in sample.output, "the order is not named"
"""


def test_pytest_gates_a_pydantic_ai_agent_with_a_python_check(pytester, monkeypatch):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    monkeypatch.delenv("PYTEST_ADDOPTS")
    pytester.makepyfile(
        support=AGENT,
        test_orders="""
            import proofmark
            from support import agent, names_order

            cases = [{"id": order, "input": f"Where is {order}"} for order in ("A-1", "B-2")]
            orders = proofmark.Suite("orders", agent=agent, cases=cases, evaluators=[names_order])
        """,
    )
    Path("orders.eval.yaml").write_text("""
        kind: evaluation
        metadata: { name: orders-in-yaml }
        spec:
          subject: { kind: agent, module: support.py }
          dataset: { kind: fixed, rows: [{ id: A-1, input: Where is A-1 }, { id: B-2, input: Where is B-2 }] }
          evaluators: [{ name: names_order, kind: custom, params: { module: support.py, export: names_order } }]
    """)
    Path("lost.txt").write_text("")
    good = pytester.runpytest_subprocess()
    good.assert_outcomes(passed=6)
    assert good.ret == 0

    Path("lost.txt").write_text("B-2")
    bad = pytester.runpytest_subprocess()
    bad.assert_outcomes(passed=2, failed=4)
    assert bad.ret == 1
    bad.stdout.fnmatch_lines(["*orders: B-2*", "names_order: the order is not named*", "*=regression"])
