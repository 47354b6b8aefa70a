import { expect, test } from "bun:test";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { failure, scriptedGateway } from "../support/gateway.ts";
import { commitAll } from "../support/git.ts";
import { CLI, definition, jsonl, parseLines, project } from "../support/project.ts";

const KEY = "sk-proj-Zq81xWv7Lm42PbT9rK3nYc6HdF5gJs0AuE7iXo2NwQ4tVb8";
const RUBRIC = { kind: "rubric", params: { criteria: "Fine." } };
const ROWS = ["a", "b"].map((id) => ({ id, input: id, expected: "ok", tags: id }));
const AGENT = { kind: "agent", module: "agent.ts" };
const suite = (spec, rows: object[] = ROWS, name = "suite") =>
  definition({ subject: AGENT, dataset: { kind: "fixed", rows }, evaluators: ["contains"], ...spec }, name);
const exitOf = async (dir, env, ...args) => (await dir.bun([CLI, ...args], env)).exitCode;
const codesOf = ({ run }) => run.reasons.map(({ code }) => code);

test.concurrent.each([
  ["while the judge was down", { evaluators: ["secrets", RUBRIC] }],
  [
    "beside a gate on the text",
    { evaluators: [{ kind: "secrets", fail_hard: true }], metrics: [{ kind: "accuracy", min: 0.5 }] },
  ],
])("a key that leaked %s still fails once it is rotated", async (_what, spec) => {
  let isUp = false;
  using gateway = scriptedGateway(() => (isUp ? { reasoning: "Ok.", score: 9 } : "prose"));
  const agent = 'export default () => process.env.SHOP_KEY ?? "ok"';
  using dir = project({ "a.yaml": suite({ ...spec, judge_model: "j" }), "agent.ts": agent }, gateway.env);
  expect(await exitOf(dir, { SHOP_KEY: KEY }, "run")).toBe(1);
  isUp = true;
  const resumed = await dir.run("--resume");
  expect([resumed.exitCode, resumed.cases[0].transcript.finalText]).toEqual([1, "[redacted]"]);
  expect((await dir.run("--resume")).exitCode).toBe(1);
});

test.concurrent("no comment, detail or report quotes a piece of a secret", async () => {
  const evaluators = [
    { kind: "matches_regex", not: true, params: { pattern: "[A-Za-z0-9]{32,}" } },
    { name: "start", kind: "matches_regex", not: true, params: { pattern: "is .{20}" } },
    { kind: "custom", params: { module: "check.ts" } },
  ];
  const files = {
    "a.yaml": suite({ evaluators }),
    "agent.ts": 'export default () => "It is " + process.env.SHOP_KEY',
    "check.ts":
      "export default ({ output: text }) => ({ value: false, comment: text.slice(9, 40).toUpperCase(), details: { end: [text.slice(-20)] } })",
  };
  using dir = project(files, { SHOP_KEY: KEY });
  const { stdout, exitCode } = await dir.cli("run", "--junit", "j.xml", "--markdown", "m.md");
  const [id] = dir.runIds();
  const written = [stdout, ...["j.xml", "m.md", `runs/${id}/cases.jsonl`].map(dir.read)].join().toLowerCase();
  const pieces = [...KEY.slice(5)].map((_, at) => KEY.slice(at, at + 6).toLowerCase());
  expect([exitCode, dir.cases(id)[0].scores.length]).toEqual([1, 3]);
  expect(pieces.filter((piece) => written.includes(piece))).toEqual([]);
});

test.concurrent("a secret that is a number or a field name is masked, and put back as it was", async () => {
  const evaluators = [{ kind: "custom", params: { module: "check.ts" } }];
  const given = "{ pin: Number(process.env.PIN_SECRET), [process.env.ALPHA_KEY]: 1 }";
  const files = {
    "a.yaml": suite({ evaluators }),
    "agent.ts": `export default () => ({ finalText: "ok", toolCalls: [{ name: "login", arguments: ${given} }] })`,
    "check.ts": `import { isDeepStrictEqual } from "node:util";
      export default ({ transcript }) => isDeepStrictEqual(transcript.toolCalls[0].arguments, ${given})`,
  };
  using dir = project(files, { PIN_SECRET: "47114711", ALPHA_KEY: "qWeRtYuIoPaS" });
  const { run, cases, exitCode } = await dir.run();
  expect(cases[0].transcript.toolCalls[0].arguments).toEqual({ pin: "[redacted:number]", "[redacted]": 1 });
  expect([exitCode, (await dir.run("--rescore", run.id)).exitCode]).toEqual([0, 0]);
});

const recorded = (rows, spec = {}) => ({
  "a.yaml": suite({
    subject: { kind: "system" },
    candidates: ["old", "new"],
    baseline: "old",
    dataset: { kind: "file", path: "d.jsonl" },
    ...spec,
  }),
  "d.jsonl": jsonl(rows),
});

test.concurrent("shards of recordings with different numbers of trials add up", async () => {
  const rows = ROWS.flatMap((row) =>
    [
      ["old", 1],
      ["old", 2],
      ["new", 1],
    ].map(([model, trial]) => ({ ...row, output: "ok", model, trial })),
  );
  using dir = project(recorded(rows));
  for (const tag of ["a", "b"]) await dir.run("--tag", tag);
  expect((await dir.cli("report")).exitCode).toBe(0);
});

test.concurrent.each([
  ["another expected value", () => ({ expected: "no", output: "no" }), 2],
  ["other questions", (_row, index) => ({ input: `What is ${index} + 0?` }), 2],
  ["one other question", (row, index) => (index === 1 ? { input: "Say ok." } : row), 2],
  ["a prompt of its own", ({ input }) => ({ input: `Be brief.\nQ: ${input}\nA:` }), 0],
])("a recorded candidate with %s under the baseline's ids", async (_what, change, exitCode) => {
  const rows = ["Capital of Peru?", "Root of 81?", "Who wrote Emma?"].map((input, index) => ({
    id: `c${index}`,
    input,
    expected: "ok",
    output: "ok",
  }));
  using dir = project(
    recorded(
      rows.flatMap((row, index) => [
        { ...row, model: "old" },
        { ...row, ...change(row, index), model: "new" },
      ]),
    ),
  );
  const result = await dir.run();
  expect([result.exitCode, codesOf(result)]).toEqual([exitCode, exitCode ? ["recordings_differ"] : []]);
});

/** A judge that answers as `state.model`, and refuses the questions that hold `state.downFor`. */
function movingJudge(spec = {}) {
  const state = { model: "j-2401", score: 9, downFor: "" };
  const gateway = scriptedGateway(({ text }) => {
    if (state.downFor && text.includes(state.downFor)) return failure(503);
    const content = JSON.stringify({ reasoning: "So.", score: state.score });
    return Response.json({ model: state.model, choices: [{ message: { content }, finish_reason: "stop" }] });
  });
  const rows = Array.from({ length: 12 }, (_, index) => ({ id: `c${index}`, input: `<q${index}>`, output: "ok" }));
  const files = {
    "a.yaml": suite({ subject: { kind: "system" }, judge_model: "j-latest", evaluators: [RUBRIC], ...spec }, rows),
    "proofmark.yaml": "calls: { retries: 0 }",
  };
  const dir = project(files, gateway.env);
  return { state, dir, [Symbol.dispose]: () => [dir, gateway].forEach((each) => void each[Symbol.dispose]()) };
}

test.concurrent("a judge that answers as another model is a changed evaluator, and no drop", async () => {
  using judge = movingJudge({ thresholds: { regression: {} } });
  const { dir, state } = judge;
  await dir.run("a.yaml");
  await dir.cli("baseline", "accept", "a.yaml");
  await dir.cli("baseline", "accept", (await dir.run("a.yaml")).run.id);
  state.score = 3;
  expect((await dir.run("a.yaml", "--no-cache")).exitCode).toBe(1);
  state.model = "j-2501";
  const moved = await dir.run("a.yaml", "--no-cache");
  expect([moved.exitCode, codesOf(moved)]).toEqual([4, ["baseline_reduced"]]);
  expect(moved.run.reasons[0].message).toContain("answers as j-2501, and was j-2401");
  expect(moved.stderr).toContain("no longer measured in the same way");
});

test.concurrent.each([[[]], [["--no-cache"]]])(
  "a resume after the judge has moved judges every case again %j",
  async (flags) => {
    using judge = movingJudge({ thresholds: { overall_score: 0.6 } });
    const { dir, state } = judge;
    state.downFor = "q11";
    expect((await dir.run(...flags)).exitCode).toBe(3);
    Object.assign(state, { model: "j-2501", score: 3, downFor: "" });
    const { exitCode, run } = await dir.run("--resume", ...flags);
    expect([exitCode, run.provenance.judgedBy["j-latest"].models]).toEqual([1, ["j-2501"]]);
  },
);

/** An agent that keeps notes, and is down for case b while `DOWN` is set. */
function withCommand(env = {}) {
  const script = 'read q; echo "$q" >> notes.md; [ "$q" = b ] && [ -e down ] && exit 1; echo \'{"final_text":"ok"}\'';
  const subject = { kind: "agent", cmd: ["sh", "agent.sh"], env };
  return project({
    "a.yaml": suite({ subject }),
    "agent.sh": script,
    "prompt.txt": "Be brief.",
    "faq.md": "",
    "notes.md": "",
  });
}

test.concurrent.each([
  ["a setting", { MODE: "new" }, undefined, 2],
  ["a URL's query", { API: "https://shop.test/v1?index=two&api_key=1" }, undefined, 2],
  ["a prompt outside git", {}, "prompt.txt", 2],
  ["other prose outside git", {}, "faq.md", 2],
  ["only credentials", { DB_PASS: "second", API: "https://me:pw@shop.test/v1?index=one&api_key=2" }, undefined, 0],
])("a resume after a change to %s", async (_what, change, file, exitCode) => {
  const env = { MODE: "old", DB_PASS: "first", API: "https://shop.test/v1?index=one&api_key=1" };
  using dir = withCommand(Object.fromEntries(Object.keys(env).map((name) => [name, `\${${name}}`])));
  dir.write("down", "");
  expect(await exitOf(dir, env, "run")).toBe(3);
  rmSync(join(dir.path, "down"));
  if (file) dir.write(file, "Edited.");
  expect(await exitOf(dir, { ...env, ...change }, "run", "--resume")).toBe(exitCode);
});

test.concurrent("what an agent writes to a tracked file stops neither a resume nor its shards", async () => {
  using dir = withCommand();
  dir.write("0.yaml", suite({ subject: { kind: "system" } }, [{ ...ROWS[0], output: "ok" }], "first"));
  commitAll(dir);
  dir.write("down", "");
  expect((await dir.run()).exitCode).toBe(3);
  rmSync(join(dir.path, "down"));
  expect((await dir.run("--resume")).exitCode).toBe(0);
  for (const tag of ["a", "b"]) await dir.run("a.yaml", "--tag", tag, "--out", "shards");
  expect((await dir.cli("report", "shards")).exitCode).toBe(0);
});

test.concurrent.each([
  ["another path", "/prod", 2],
  ["another loopback port", "/staging", 0],
])("shards against %s, reported without their variables", async (_what, path, exitCode) => {
  using first = scriptedGateway(() => Response.json({ reply: "billing-eu" }));
  using second = scriptedGateway(() => Response.json({ reply: "billing-eu" }));
  const subject = {
    kind: "bot",
    url: "${BOT_URL}",
    headers: { "X-Tenant": "${TENANT}" },
    response: { text: "$.reply" },
  };
  const rows = ROWS.map((row) => ({ ...row, expected: "billing-eu" }));
  using dir = project({ "a.yaml": suite({ subject, metrics: [{ kind: "accuracy", min: 1 }] }, rows) });
  await exitOf(dir, { TENANT: "billing-eu", BOT_URL: `${first.url}/staging` }, "run", "--tag", "a");
  await exitOf(dir, { TENANT: "billing-eu", BOT_URL: second.url + path }, "run", "--tag", "b");
  const report = await dir.cli("report");
  expect([report.exitCode, report.stdout.includes("the subject's url")]).toEqual([exitCode, exitCode !== 0]);
});

const MODEL = { kind: "model", ref: "m-{version}", version: "v1" };
const MIXED = [
  { ...ROWS[0], output: "ok" },
  { ...ROWS[1], expected: "never", output: "no" },
];

test.concurrent.each([
  ["nothing", [], [], {}, MIXED, ["b"]],
  ["a recorded pass", ["--recorded"], [], {}, MIXED, ["a", "b"]],
  ["another version", [], ["--subject-version", "v2"], {}, MIXED, ["a", "b"]],
  ["an edited expected value", [], [], {}, [{ ...MIXED[0], expected: "new" }, MIXED[1]], ["a", "b"]],
  ["a row's new check", [], [], {}, [{ ...MIXED[0], evaluators: ["pii"] }, MIXED[1]], ["a", "b"]],
  ["a new evaluator", [], [], { evaluators: ["contains", "pii"] }, MIXED, ["a", "b"]],
])("--failed after %s", async (_what, before, after, spec, rows, ids) => {
  using gateway = scriptedGateway();
  using dir = project({ "a.yaml": suite({ subject: MODEL }, MIXED) }, gateway.env);
  await dir.run(...before);
  dir.write("a.yaml", suite({ subject: MODEL, ...spec }, rows));
  expect((await dir.run("--failed", ...after)).cases.map(({ id }) => id).sort()).toEqual(ids);
});

test.concurrent("report --latest keeps one version's failure after another has passed", async () => {
  using gateway = scriptedGateway(({ model }) => (model === "m-v1" ? "ok" : "no"));
  using dir = project({ "a.yaml": suite({ subject: MODEL }) }, gateway.env);
  await dir.run("--subject-version", "v2");
  await dir.run();
  expect((await dir.cli("report", "--latest")).exitCode).toBe(1);
});

const SYSTEM = { subject: { kind: "system" } };

test.concurrent("a resume of the whole suite does not take over a finished part of it", async () => {
  using dir = project({ "a.yaml": suite(SYSTEM, MIXED) });
  await dir.run("--case", "a");
  expect([(await dir.run("--resume", "--case", "a")).exitCode, (await dir.run("--resume")).exitCode]).toEqual([0, 1]);
});

test.concurrent("report --latest follows a renamed file, and --expect misses a suite with no run", async () => {
  using dir = project({ "evals/a.yaml": suite(SYSTEM, MIXED) });
  await dir.run("evals");
  renameSync(join(dir.path, "evals/a.yaml"), join(dir.path, "evals/b.yaml"));
  dir.write("evals/b.yaml", suite(SYSTEM, MIXED.slice(0, 1)));
  await dir.run("evals");
  expect((await dir.cli("report", "--latest", "--expect", "evals")).exitCode).toBe(0);
  dir.write("evals/c.yaml", suite(SYSTEM, MIXED, "other"));
  const report = await dir.cli("report", "--latest", "--expect", "evals");
  expect([report.exitCode, report.stdout.includes("evals/c.yaml has no run")]).toEqual([2, true]);
});

test.concurrent.each([
  ["deleted", (rows) => rows.slice(1)],
  ["unmarked", (rows) => rows.with(0, { ...rows[0], must_pass: false })],
])("one must_pass row of a hundred that is %s needs a new baseline", async (_what, change) => {
  const rows = Array.from({ length: 100 }, (_, index) => ({
    id: `c${index}`,
    input: "q",
    expected: "ok",
    output: "ok",
    must_pass: index === 0,
  }));
  const spec = { ...SYSTEM, thresholds: { regression: {} } };
  using dir = project({ "a.yaml": suite(spec, rows) });
  await dir.cli("baseline", "accept", "a.yaml");
  const ref = commitAll(dir);
  dir.write("a.yaml", suite(spec, change(rows)));
  expect(codesOf(await dir.run("a.yaml", "--baseline-ref", ref))).toEqual(["baseline_reduced"]);
  await dir.cli("baseline", "accept", "a.yaml");
  expect((await dir.run("a.yaml", "--baseline-ref", ref)).exitCode).toBe(0);
});

test.concurrent("a rescore does not take the first release's silence on tool calls for none", async () => {
  using dir = project({ "a.yaml": suite({}), "agent.ts": 'export default () => "ok"' });
  const { run } = await dir.run();
  const file = `runs/${run.id}/cases.jsonl`;
  const asFirstRelease = (line) => ({
    ...line,
    questionHash: undefined,
    transcript: { ...line.transcript, toolCallsUnknown: undefined },
  });
  dir.write(file, jsonl(parseLines(dir.read(file)).map(asFirstRelease)));
  expect((await dir.run("--rescore", run.id)).exitCode).toBe(0);
  dir.write("a.yaml", suite({ evaluators: [{ kind: "tool_not_called", params: { name: "refund" } }] }));
  expect(codesOf(await dir.run("--rescore", run.id))).toEqual(["tool_calls_unknown"]);
});
