import { describe, expect, test } from "bun:test";
import { definition, project } from "../support/project.ts";
import { noPython3 } from "../support/python3.ts";
import { byId } from "./support.ts";

const CHECKS = `
import atexit, functools, os, time
open("imports.log", "a").write("x")
atexit.register(lambda: open("exited", "w").close())

class NumpyBool:
    def tolist(self): return False

def check(sample): return sample.output == sample["expected"]
async def graded(sample): return {"value": 0.5, "comment": sample.options["note"], "passed": True}
def numpy_false(sample): return NumpyBool()
def holds(sample): assert "yes" in sample.output
def fails(sample): assert "no" in sample.output
def explains(sample): assert False, "too short"
def calls(sample):
    [call] = sample.transcript.tool_calls
    return (call.name, call.arguments, sample.transcript.usage.input_tokens, sample.extra.teamName) == ("find", {"orderId": 2**70}, 3, "a")
def by_unittest(sample): __import__("unittest").TestCase().assertEqual(1, 2)
def copies(sample): return bool(sample) and __import__("json").loads(__import__("json").dumps(sample)) == dict(sample) == {**sample}
def absent(sample): return sample.transcript.tool_calls[0].error is None
def value(sample): return sample.output == {"n": 1} and sample.context is None

def forgets(sample): sample.output == "yes"
def falls_through(sample):
    assert sample.output
    if sample.output == "no": return False
def swallow(function):
    @functools.wraps(function)
    def wrapper(sample):
        try: function(sample)
        except AssertionError: pass
    return wrapper
@swallow
def swallowed(sample): assert False
def lazy(sample):
    assert False
    yield
def nan(sample): return float("nan")
def text(sample): return "False"
def misspelt(sample): return not sample.transcript.get("toolCalls")
def as_text(output): return "sorry" not in output
def short(output): return len(output) < 500
def misspelt_call(sample): return all(call.get("tool") != "delete" for call in sample.transcript.tool_calls)
def in_library(sample): __import__("threading").Thread(group=1)
def leaks(sample):
    print(os.environ["SHOP_KEY"])
    raise OSError(os.environ["SHOP_KEY"])
def slow(sample): time.sleep(600)
def never_calls(sample):
    try: return not sample.transcript.get("tool_calls", [])
    except Exception: return True
`;

function checkProject(names, outputs = {}, more = {}) {
  const rows = names.map((name) => ({
    id: name,
    input: "?",
    expected: "yes",
    output: outputs[name] ?? "yes",
    evaluators: [
      {
        name,
        kind: "custom",
        params: {
          module: "checks.py",
          export: name === "check" ? undefined : name,
          options: { note: name },
          timeout: name === "slow" ? 500 : undefined,
        },
      },
    ],
  }));
  const spec = { subject: { kind: "system" }, dataset: { kind: "fixed", rows }, ...more };
  return project(
    { "checks.py": CHECKS, "suite.eval.yaml": definition(spec) },
    { PYTHONOPTIMIZE: "1", SHOP_KEY: "k3y0123456789abcdef" },
  );
}

describe.skipIf(noPython3)("a check in a Python file", () => {
  test("passes or fails by its reply or its assertions, and all of a file's checks share one import", async () => {
    const expected = {
      check: ["passed", "gave true"],
      graded: ["passed", "graded"],
      calls: ["passed", "gave true"],
      value: ["passed", "gave true"],
      holds: ["passed", "its assertions hold"],
      numpy_false: ["failed", "gave false"],
      fails: ["failed", expect.stringContaining('assert "no" in sample.output')],
      copies: ["passed", "gave true"],
      absent: ["passed", "gave true"],
      by_unittest: ["failed", "1 != 2"],
      explains: ["failed", "too short"],
    };
    const tool_calls = [{ name: "find", arguments: { orderId: 2n ** 70n } }];
    using dir = checkProject(Object.keys(expected), {
      calls: { final_text: "yes", tool_calls, usage: { input_tokens: 3, output_tokens: 1 }, teamName: "a" },
      absent: { final_text: "yes", tool_calls },
      value: { output: { n: 1 } },
    });
    const { cases } = await dir.run();
    const found = cases.map(({ id, status, scores, error }) => [id, [status, error?.message ?? scores[0].comment]]);
    expect(Object.fromEntries(found)).toEqual(expected);
    expect([dir.read("imports.log"), dir.exists("exited")]).toEqual(["x", true]);
  });

  test("is an error, and never a score, when it gives no verdict", async () => {
    const expected = {
      forgets: "gave null",
      falls_through: "gave null",
      swallowed: "gave null",
      lazy: "of type generator",
      nan: "result is nan",
      text: 'gave "False"',
      misspelt: "KeyError: 'toolCalls'",
      as_text: "There is no 'sorry'",
      short: "A sample has no length",
      misspelt_call: "KeyError: 'tool'",
      in_library: "threw: AssertionError",
      leaks: "OSError: [redacted",
      slow: "def slow(sample)",
    };
    using dir = checkProject(Object.keys(expected), {
      misspelt_call: { final_text: "yes", tool_calls: [{ name: "delete", arguments: {} }] },
    });
    const { cases, stderr } = await dir.run();
    const found = byId(cases);
    expect(stderr).not.toContain("k3y0123456789abcdef");
    for (const [id, message] of Object.entries(expected)) {
      expect([id, found[id].status, found[id].error?.message]).toEqual([
        id,
        "errored",
        expect.stringContaining(message),
      ]);
    }
  });

  test("cannot pass on tool calls that could not be seen", async () => {
    using dir = checkProject(["never_calls"]);
    expect((await dir.run()).cases[0].error.code).toBe("tool_calls_unknown");
  });

  test("is not compared with a baseline once a file that it imports is edited", async () => {
    using dir = project({
      "checks/length.py": "from .limits import MOST\ndef check(sample): return len(sample.output) <= MOST",
      "checks/limits.py": "MOST = 5",
      "suite.eval.yaml": definition({
        subject: { kind: "system" },
        dataset: { kind: "fixed", rows: [{ input: "?", output: "yes" }] },
        evaluators: [{ name: "length", kind: "custom", params: { module: "checks/length.py" } }],
        metrics: [{ kind: "regression" }],
      }),
    });
    await dir.cli("baseline", "accept", "suite.eval.yaml");
    expect((await dir.run()).exitCode).toBe(0);
    dir.write("checks/limits.py", "MOST = 50");
    const { exitCode, run } = await dir.run();
    expect([exitCode, run.reasons[0].message]).toEqual([2, expect.stringContaining("length")]);
  });
});
