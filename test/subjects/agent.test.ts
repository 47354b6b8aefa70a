import { expect, test } from "bun:test";
import { http, inProcess, subprocess } from "../../src/subjects/adapters.ts";
import { CLI, definition, project, ROOT } from "../support/project.ts";
import { attempt, bench, caseOf, evaluate, refusal, serve } from "./support.ts";

const sh = (script, options = {}) => subprocess({ cmd: ["sh", "-c", script], ...options });
const HANGS_WITH_CHILD = "sleep 999 & echo $! > pid.tmp; mv pid.tmp pid; echo working >&2; wait";
const ECHO = `const { AGENT_MODEL, MINE, AGENT_MESSAGES } = process.env;
const got = { stdin: await Bun.stdin.text(), argv: process.argv.slice(2), AGENT_MODEL, MINE, AGENT_MESSAGES };
console.log("a log line");
console.log(JSON.stringify({ final_text: JSON.stringify(got) }), "\\n");`;

async function until(condition) {
  while (!condition()) await Bun.sleep(20);
}

/** Resolves once the process in the file has ended; a zombie has. */
function ended(dir) {
  const state = () => Bun.spawnSync(["ps", "-o", "stat=", "-p", dir.read("pid").trim()]).stdout.toString();
  return until(() => /^(Z|$)/.test(state().trim())).then(() => true);
}

test.each([
  [{}, { stdin: "$(id); 'é'", argv: [], AGENT_MODEL: "m" }],
  [
    { input: "argv", modelEnv: "MINE" },
    { stdin: "", argv: ["$(id); 'é'"], MINE: "m" },
  ],
  [{ input: "json" }, { stdin: `{"input":"$(id); 'é'","vars":{},"model":"m"}`, argv: [], AGENT_MODEL: "m" }],
])("a command with %j gets the message and the model", async (options, got) => {
  using lab = bench({ "agent.ts": ECHO });
  const agent = subprocess({ cmd: [process.execPath, "agent.ts"], ...options });
  const transcript = await lab.run(agent, { input: "$(id); 'é'" }, { model: "m" });
  expect(JSON.parse(transcript.finalText)).toEqual(got);
  expect(transcript.latencyMs).toBeNumber();
});

test("a command gets a conversation's history", async () => {
  using lab = bench({ "agent.ts": ECHO });
  const agent = subprocess({ cmd: [process.execPath, "agent.ts"] });
  const { finalText } = await lab.run(agent, { turns: [{ input: "one" }, { input: "two" }] });
  expect(JSON.parse(JSON.parse(finalText).AGENT_MESSAGES)).toMatchObject([{ content: "one" }, {}, { content: "two" }]);
});

test.each([
  ["reads all its input", `cat >/dev/null; echo '{"finalText":"ok"}'`],
  ["reads none of it", `printf '{"final_text":"ok"}\\r\\n'`],
  ["leaves a child holding its output", `sleep 999 & echo '{"final_text":"ok"}'`],
])("a command that %s returns", async (_, script) => {
  using lab = bench();
  expect((await lab.run(sh(script), { input: "x".repeat(1e6) })).finalText).toBe("ok");
});

test.each([
  [sh("echo Traceback >&2; echo 'not json'"), /^subject_bad_reply.*not json.*Traceback/],
  [sh("echo '{\"answer\":1}'; echo warned >&2"), /^subject_bad_reply.*warned/],
  [sh("true"), /^subject_unavailable.*printed nothing/],
  [sh('echo \'{"final_text":"ok"}\'; echo boom >&2; exit 7'), /^process_failed.*code 7.*boom/],
  [sh("kill -9 $$"), /^process_failed.*SIGKILL/],
  [sh("yes"), /^process_failed.*more than 32 MiB/],
  [subprocess({ cmd: ["no-such-program"] }), /^spawn_failed.*no-such-program/],
  [sh("true", { params: { a: 1 } }), /^invalid_value.*input: json/],
  [inProcess(() => JSON.parse("{")), /^subject_failed/],
  [inProcess(async () => {}), /^subject_bad_reply/],
  [inProcess(() => new Promise(() => {}), { timeout: 20 }), /^subject_timeout/],
  [{ kind: "agent", module: "broken.ts" }, /^invalid_agent_module.*on import/],
  [{ kind: "agent", module: "named.ts" }, /^invalid_agent_module.*one of: answer/],
  [{ kind: "agent", module: "absent.ts" }, /^file_not_found/],
])("agent %# gives no transcript", async (agent, error) => {
  using lab = bench({ "broken.ts": "throw new Error('on import')", "named.ts": "export const answer = () => ''" });
  expect(await refusal(lab.run(agent))).toMatch(error);
});

test("a timeout ends the whole process group, and the case is a harness error", async () => {
  const subject = sh(HANGS_WITH_CHILD, { timeout: "1s" });
  const spec = { subject, dataset: { kind: "fixed", rows: [{ input: "a", expected: "a" }] }, evaluators: ["contains"] };
  using dir = project({ "suite.yaml": definition(spec) });
  const { exitCode, cases } = await dir.run("suite.yaml");
  expect([exitCode, await ended(dir)]).toEqual([3, true]);
  expect(cases[0].error.message).toMatch(/timed out after 1 s.*working/);
});

test("Ctrl-C ends the whole process group", async () => {
  const dataset = { kind: "fixed", rows: [{ input: "a", expected: "a" }] };
  using dir = project({
    "suite.yaml": definition({ subject: sh(HANGS_WITH_CHILD), dataset, evaluators: ["contains"] }),
  });
  const run = dir.spawn([CLI, "run", "suite.yaml"]);
  await until(() => dir.exists("pid"));
  run.kill("SIGINT");
  expect(await run.exited).not.toBe(0);
  expect(await ended(dir)).toBe(true);
});

test("a command that is only just starting does not outlive a kill", async () => {
  using dir = project({
    "killed.ts": `import { ProcessGroup } from "${ROOT}/src/core/util/process-group.ts";
      new ProcessGroup((mark) => {
        const child = Bun.spawn(["sleep", "30"], { detached: true, stderr: "ignore", env: { ...process.env, ...mark } });
        require("node:fs").writeFileSync("pid", String(child.pid));
        process.kill(process.pid, "SIGKILL");
      });`,
  });
  await dir.bun(["killed.ts"]);
  expect(await ended(dir)).toBe(true);
});

test("a function sees the run stop through its signal", async () => {
  using lab = bench();
  const stop = new AbortController();
  let seen;
  const agent = inProcess((_, { signal }) => {
    stop.abort(new Error("stopped"));
    seen = signal.aborted;
    return "too late";
  });
  await expect((await lab.create(agent)).run(caseOf(), attempt(stop.signal))).rejects.toThrow("stopped");
  expect(seen).toBe(true);
});

test("a module is the agent of each candidate, and its usage is priced", async () => {
  const { exitCode, transcripts } = await evaluate({
    subject: { kind: "agent", module: "agent-{version}.ts" },
    candidates: ["m"],
    args: ["--subject-version", "v2"],
    files: {
      "agent-v2.ts":
        "export default (input, { model }) => ({ final_text: input + model, usage: { input_tokens: 1e6 } })",
      "proofmark.yaml": "models: { m: { eur_per_million: { input: 2, output: 8 } } }",
    },
  });
  expect([exitCode, transcripts]).toMatchObject([0, [{ finalText: "Him", costEur: 2 }]]);
});

test("an HTTP agent is POSTed the input, model and vars", async () => {
  const wire = { finalText: "ok", toolCalls: [{ name: "t", arguments: { orderId: 1 } }], latencyMs: 7, context: ["p"] };
  using agent = serve(() => wire);
  using lab = bench();
  const transcript = await lab.run(http({ url: agent.url }), { vars: { a: 1 } }, { model: "m" });
  expect(agent.requests[0].body).toEqual({ input: "Hi", model: "m", vars: { a: 1 } });
  expect(transcript).toMatchObject({ ...wire, context: [{ text: "p" }], completed: true });
});

test("a command's env can refer to ours, and the keys that a crashing agent prints are masked", async () => {
  const subject = sh('echo "$SHOP_API_KEY $OWN $DB_PASSWORD $REGION" >&2; exit 1', {
    env: { OWN: "<${OURS}>", DB_PASSWORD: "written-0123" },
  });
  const env = { SHOP_API_KEY: "inherited-0123", OURS: "referred-0123", REGION: "eu-west-3" };
  const { cases } = await evaluate({ subject, env });
  expect(cases[0].error.message).toContain("[redacted] <[redacted]> [redacted] eu-west-3");
});
