import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { CLI, definition, project } from "../support/project.ts";
import { noPython3 } from "../support/python3.ts";
import { until } from "../support/service.ts";
import { agentProject, byId, isAlive } from "./support.ts";

const AGENT = { module: "agent.py" };

const MANY_WAYS = `
import asyncio, ctypes, dataclasses, datetime, decimal, enum, logging, os, subprocess, sys, time
print("loading", end="")
open("imports.log", "a").write("x")

@dataclasses.dataclass
class Order:
    number: int
    day: datetime.date
    price: decimal.Decimal
    state: object

class State(enum.Enum):
    OK = "ok"

class Model:
    def model_dump(self, mode): return {"final_text": "ok " + mode}

def noisy():
    print('{"ready": false}')
    logging.warning("logged")
    os.write(1, b"\\xff raw")
    ctypes.CDLL(None).puts(b"from C")
    subprocess.run("echo child; cat", shell=True)
    return "ok"

async def later(): return "ok"
async def leave(): sys.exit(4)
async def in_task(): await asyncio.gather(leave())
async def cancelled(): raise asyncio.CancelledError()
async def pieces():
    yield "o"
    yield "k"
def broken():
    yield "ok"
    raise OSError("cut off")
def circular():
    value = {}
    value["self"] = value
    return value

def agent(input):
    return eval(input)
`;

describe.skipIf(noPython3)("an agent in a Python file", () => {
  test("is imported for all the candidates at once", async () => {
    const meets = `
import os, time
open(os.environ["AGENT_MODEL"], "w").close()
while not (os.path.exists("one") and os.path.exists("two")): time.sleep(0.01)
def agent(input): return "ok"`;
    using dir = agentProject({ "agent.py": meets }, AGENT, ["a"], { candidates: [{ model: "one" }, { model: "two" }] });
    expect((await dir.run()).cases.map(({ status }) => status)).toEqual(["passed", "passed"]);
  });

  test("can hold a lock, though a JavaScript check moves the suite to another process", async () => {
    const files = {
      "agent.py": `
import fcntl
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
def agent(input): return "ok"`,
      "check.mjs": "export default () => true",
      "proofmark.yaml": "evaluators: { named: { module: check.mjs } }",
    };
    using dir = agentProject(files, AGENT, ["a"], { evaluators: [{ kind: "custom", params: { ref: "named" } }] });
    expect((await dir.run()).exitCode).toBe(0);
  });

  test("ends when its event loop breaks, even if a thread is still running", async () => {
    const breaks = `
import threading, time
threading.Thread(target=time.sleep, args=(600,)).start()
async def agent(input): raise KeyboardInterrupt`;
    using dir = agentProject({ "agent.py": breaks }, AGENT, ["a"]);
    const { error } = (await dir.run()).cases[0];
    expect(error).toMatchObject({ code: "process_failed", message: expect.stringContaining("KeyboardInterrupt") });
  });

  test("is imported once, and nothing that a call prints, raises or returns disturbs another", async () => {
    const answers = {
      "noisy()": "ok",
      "asyncio.run(later())": "ok",
      "later()": "ok",
      "pieces()": "ok",
      "(piece for piece in 'ok')": "ok",
      "Model()": "ok json",
      "'ok \\u2028 é 😀\\n' * 20000": "ok \u2028 é 😀\n".repeat(20000),
      "{'output': Order(2**70 + 1, datetime.date(2025, 1, 2), decimal.Decimal('1.10'), State.OK)}":
        '{"number":1180591620717411303425,"day":"2025-01-02","price":"1.10","state":"ok"}',
    };
    const errors = {
      "1 / 0": /ZeroDivisionError: division by zero\nTraceback.*\n {2}File ".*agent.py", line \d+, in agent/,
      "sys.exit(0)": /SystemExit: 0/,
      "in_task()": /SystemExit: 4/,
      "cancelled()": /CancelledError/,
      "next(iter([]))": /StopIteration/,
      "__import__('builtins').input()": /EOFError/,
      "broken()": /OSError: cut off/,
    };
    using dir = agentProject({ "agent.py": MANY_WAYS }, AGENT, Object.keys({ ...answers, ...errors }));
    const { cases, stderr, exitCode } = await dir.run();
    const found = byId(cases);
    for (const [id, text] of Object.entries(answers)) {
      expect([id, found[id].status, found[id].transcript?.finalText.trim()]).toEqual([id, "passed", text.trim()]);
    }
    for (const [id, message] of Object.entries(errors)) {
      expect(found[id].error).toMatchObject({ code: "subject_failed", message: expect.stringMatching(message) });
    }
    expect(found["pieces()"].transcript.firstTokenMs).toBeNumber();
    expect(stderr).toContain("child");
    expect([exitCode, dir.read("imports.log")]).toEqual([3, "x"]);
  });

  test.each([
    ["{'output': {'ok': [float('nan')]}}", "result.output.ok[0] is nan"],
    ["{'final_text': 'ok', 'client': object()}", "result.client is of type object"],
    ["circular()", "contains itself"],
    ["None", "is not a transcript"],
  ])("cannot pass with %s", async (input, message) => {
    using dir = agentProject({ "agent.py": MANY_WAYS }, AGENT, [input]);
    const [{ error }] = (await dir.run()).cases;
    expect(error).toMatchObject({ code: "subject_bad_reply", message: expect.stringContaining(message) });
  });

  test.each([
    ["plain", "def agent(input):\n    everyone.wait(60)\n    return 'ok'"],
    ["async", "async def agent(input):\n    await asyncio.to_thread(everyone.wait, 60)\n    return 'ok'"],
  ])("runs many cases at once when it is %s", async (_, agent) => {
    const inputs = Array.from({ length: 16 }, (_, index) => `case ${index}`);
    const source = `import asyncio, threading\neveryone = threading.Barrier(16)\n${agent}`;
    using dir = agentProject({ "agent.py": source }, AGENT, inputs);
    expect((await dir.run()).exitCode).toBe(0);
  });

  test("gets the context if it asks for it, and keeps a conversation in one worker", async () => {
    const source = `
import json, os
memory = {}
def agent(input, context):
    memory.setdefault(context.session, []).append(input)
    return json.dumps(["ok", memory[context["session"]], len(context.messages), context.model,
        os.environ["AGENT_MODEL"], os.environ["REGION"], context.vars, context.params, context.files])
def with_default(input, tone="ok"): return tone
def by_keyword(input, tone="ok", *, context): return tone + context.model
`;
    const subject = { ...AGENT, model: "m", params: { n: 1 }, env: { REGION: "eu" } };
    using dir = agentProject({ "agent.py": source }, subject, [{ turns: ["a", "b"], vars: { v: 2 } }]);
    const [{ transcript }] = (await dir.run()).cases;
    expect(JSON.parse(transcript.finalText)).toEqual(["ok", ["a", "b"], 3, "m", "m", "eu", { v: 2 }, { n: 1 }, null]);
    for (const name of ["with_default", "by_keyword"]) {
      using other = agentProject({ "agent.py": source }, { ...AGENT, export: name }, ["a"]);
      expect((await other.run()).exitCode).toBe(0);
    }
  });

  test("imports its siblings, its package and the project, whatever its files are named", async () => {
    using dir = agentProject(
      {
        "json.py": "raise ImportError('not the standard module')",
        "settings.py": "K = 'k'",
        "app/__init__.py": "",
        "app/words.py": "O = 'o'",
        "app/bots/sibling.py": "END = '!'",
        "app/bots/queue.py": `from ..words import O\nimport app.words, settings, sibling, asyncio
asyncio.run(asyncio.sleep(0))
async def agent(input): return O + settings.K + sibling.END
if __name__ == "__main__": raise SystemExit(1)`,
      },
      { ref: "app/bots/queue.py" },
      ["a"],
    );
    expect((await dir.run()).cases[0].transcript.finalText).toBe("ok!");
  });

  test.each([
    ["import not_installed", {}, /agent.py does not load: ModuleNotFoundError.*line 1.*imported by python3/s],
    ["def agent(:", {}, /agent.py does not load: SyntaxError/],
    ["def agnet(input): pass", {}, /agent.py has no function "agent".*agnet/],
    ["", { python: "no-such-python" }, /needs Python, and "no-such-python" did not start/],
    ["", { input: "json" }, /a Python module has no use for "input"/],
  ])("is refused before any case runs: %s %j", async (source, subject, message) => {
    using dir = agentProject({ "agent.py": source }, { ...AGENT, ...subject }, ["a"]);
    const { run, exitCode, cases } = await dir.run();
    expect([exitCode, cases]).toEqual([2, []]);
    expect(run.reasons[0].message).toMatch(message);
  });

  test("runs in the named interpreter, else the active environment, else the nearest one", async () => {
    const suite = (python) =>
      definition({
        subject: { kind: "agent", module: "app/agent.py", python },
        dataset: { kind: "fixed", rows: [{ input: "a", expected: "a" }] },
        evaluators: [{ kind: "contains" }],
      });
    using dir = project({
      "app/agent.py": "import os\ndef agent(input): return os.environ['CHOSEN']",
      "found.eval.yaml": suite(),
      "named.eval.yaml": suite("named/bin/python"),
    });
    for (const name of [".venv", "active", "named"]) {
      dir.write(`${name}/bin/python`, `#!/bin/sh\nCHOSEN=${name} exec python3 "$@"`);
      chmodSync(join(dir.path, name, "bin/python"), 0o755);
    }
    const chosen = async (file, env = {}) => {
      const { stdout } = await dir.bun([CLI, "run", "--json", file], env);
      return dir.cases(JSON.parse(stdout).id)[0].transcript.finalText;
    };
    const active = { VIRTUAL_ENV: join(dir.path, "active") };
    expect(await chosen("found.eval.yaml")).toBe(".venv");
    expect(await chosen("found.eval.yaml", active)).toBe("active");
    expect(await chosen("named.eval.yaml", active)).toBe("named");
  });
});

const FAULTY = `
import asyncio, ctypes, os, signal, subprocess, threading, time
from helper import ANSWER

def note(name, text):
    with open(name, "a") as log: log.write(f"{text}\\n")

def agent(input):
    note("calls.log", input)
    if input == "killed" and not os.path.exists("mended"): os.kill(os.getpid(), signal.SIGKILL)
    if input == "exit": os._exit(0)
    if input == "segfault": ctypes.string_at(0)
    if input == "hang": note("pids.log", f"{os.getpid()} {subprocess.Popen(['sleep', '600']).pid}")
    while input in ("spin", "hang"): time.sleep(0.01)
    return ANSWER

async def waiting(input):
    if input == "first": await asyncio.sleep(600)
    if input == "block": time.sleep(600)
    return ANSWER
`;
const FAULTY_FILES = { "agent.py": FAULTY, "helper.py": "ANSWER = 'ok'" };

describe.skipIf(noPython3)("a Python worker that fails", () => {
  test("costs only the case that crashed it or ran out of time, and says where", async () => {
    const inputs = ["a", "exit", "b", "segfault", "c", "spin", "d"];
    using dir = agentProject(FAULTY_FILES, { ...AGENT, timeout: "2s" }, inputs, { concurrency: 1 });
    const { cases } = await dir.run();
    const { exit, segfault, spin } = byId(cases);
    expect(cases.filter(({ status }) => status === "passed").map(({ id }) => id)).toEqual(["a", "b", "c", "d"]);
    expect(exit.error.message).toContain("The worker for agent.py exited with code 0");
    expect(segfault.error.message).toMatch(/ended by SIGSEGV.*agent.py", line \d+ in agent/s);
    expect(spin.error).toMatchObject({ code: "subject_timeout", message: expect.stringContaining("while input in") });
  });

  test("tells the call that blocks the event loop from those that it holds up", async () => {
    const subject = { ...AGENT, export: "waiting", timeout: "2s" };
    using dir = agentProject(FAULTY_FILES, subject, ["first", "block", "later"], { concurrency: 2 });
    const { first, block, later } = byId((await dir.run()).cases);
    expect(first.error.message).toMatch(/Another call was blocking the event loop.*time.sleep\(600\)/s);
    expect(block.error.message).toMatch(/It was blocking the event loop.*time.sleep\(600\)/s);
    expect(later.status).toBe("passed");
  });

  test("errors a conversation whose memory is lost, and does not go on in a new worker", async () => {
    using dir = agentProject(FAULTY_FILES, AGENT, [{ turns: ["a", "exit", "b"] }]);
    expect((await dir.run()).cases.map(({ status }) => status)).toEqual(["errored"]);
    expect(dir.read("calls.log")).toBe("a\nexit\n");
  });

  test("lets a script end when its run was refused after the import", async () => {
    using dir = project({
      ...FAULTY_FILES,
      "script.mjs": `import { defineEval, runEval } from "proofmark";
const agent = { kind: "agent", module: "agent.py" };
const run = await runEval(defineEval({ name: "a", agent, cases: [{ input: "a" }], evaluators: [{ kind: "contains" }] }));
console.log(run.classification);`,
    });
    expect((await dir.script(["script.mjs"])).stdout).toContain("config_error");
  });

  test("neither loses nor doubles a case when it is killed, and a resume notices an edit", async () => {
    const inputs = Array.from({ length: 60 }, (_, index) => (index === 20 ? "killed" : `case ${index}`));
    using dir = agentProject(FAULTY_FILES, AGENT, inputs, { concurrency: 4 });
    const calls = () => dir.read("calls.log").trim().split("\n");
    const first = await dir.run();
    const errored = first.cases.filter(({ status }) => status === "errored").map(({ id }) => id);
    expect(first.exitCode).toBe(3);
    expect(first.cases.map(({ id }) => id).sort()).toEqual(inputs.toSorted());
    expect(errored).toContain("killed");
    expect(errored.length).toBeLessThanOrEqual(4);
    expect(new Set(calls()).size).toBe(calls().length);

    dir.write("mended", "");
    dir.write("calls.log", "");
    dir.write("helper.py", "ANSWER = 'ok, edited'");
    expect((await dir.run("--resume")).run.reasons[0].code).toBe("run_changed");
    dir.write("helper.py", FAULTY_FILES["helper.py"]);
    expect((await dir.run("--resume")).exitCode).toBe(0);
    expect(calls().sort()).toEqual(errored.sort());
  });

  test.each(["SIGINT", "SIGKILL"])("does not outlive a run that gets %s, and nor do its children", async (signal) => {
    using dir = agentProject({ ...FAULTY_FILES, "pids.log": "" }, AGENT, ["hang"]);
    const child = dir.spawn([CLI, "run"]);
    await until(() => dir.read("pids.log").endsWith("\n"));
    const pids = dir.read("pids.log").trim().split(" ");
    expect(pids.map(isAlive)).toEqual([true, true]);
    child.kill(signal);
    await child.exited;
    await until(() => !pids.some(isAlive));
  });
});
