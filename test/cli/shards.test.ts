import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scriptedGateway } from "../support/gateway.ts";
import { commitAll } from "../support/git.ts";
import { CLI, definition, jsonl, parseLines, project } from "../support/project.ts";

const row = (id, tags, more = {}) => ({ id, tags, input: `q ${id}`, expected: "yes", output: "yes", ...more });
const ROWS = [row("a", "one"), row("b", "two"), row("c", "three")];
const suite = (rows = ROWS, spec = {}) =>
  definition({ subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators: ["contains"], ...spec });

async function shard(dir, flag, ...values) {
  for (const value of values) await dir.cli("run", flag, value, "--out", `art/${value}`);
}

async function report(dir, ...args) {
  const { stdout, exitCode } = await dir.cli("report", "--json", ...args);
  const records = parseLines(stdout);
  const reasons = records.flatMap((record) => record.reasons);
  return {
    exitCode,
    records,
    codes: reasons.map(({ code }) => code),
    text: reasons.map(({ message }) => message).join(),
  };
}

test.concurrent("shards pass only once they cover the suite, or with --partial", async () => {
  using dir = project({ "a.yaml": suite() });
  await shard(dir, "--tag", "one");
  expect(await report(dir, "art")).toMatchObject({ exitCode: 2, text: expect.stringContaining("(cases b, c)") });
  await shard(dir, "--tag", "two");
  const short = await report(dir, "art");
  expect([short.exitCode, short.codes]).toEqual([2, ["shards_incomplete"]]);
  expect(short.text).toContain("1 of 3 results is missing (case c)");
  expect((await report(dir, "art", "--partial")).exitCode).toBe(0);
  await shard(dir, "--case", "c");
  rmSync(join(dir.path, "a.yaml"));
  const whole = await report(dir, "art");
  expect([whole.exitCode, whole.records.length, whole.records[0].narrowed]).toEqual([0, 1, undefined]);
});

test.concurrent("an untagged row is named, however many rows come before it", async () => {
  const rows = [
    ...Array.from({ length: 2400 }, (_, index) => row(`r${index}`, index % 2 ? "odd" : "even")),
    row("stray"),
  ];
  using dir = project({ "a.yaml": suite([], { dataset: { kind: "file", path: "r.jsonl" } }), "r.jsonl": jsonl(rows) });
  await shard(dir, "--tag", "odd", "even");
  expect((await report(dir, "art")).text).toContain("1 of 2401 results is missing (case stray)");
});

test.concurrent.each([
  ["recorded", suite(["x", "y", "z"].flatMap((model) => ROWS.map((each) => ({ ...each, model }))))],
  ["live", suite(ROWS, { subject: { kind: "agent", module: "agent.ts" }, candidates: ["x", "y", "z"], trials: 2 })],
])("a %s candidate that no shard ran, or ran in part, is named", async (_kind, text) => {
  using dir = project({ "a.yaml": text, "agent.ts": 'export default () => "yes"' });
  await shard(dir, "--candidate", "x", "y");
  expect((await report(dir, "art")).text).toContain('no shard ran the candidate "z"');
  await dir.cli("run", "--candidate", "z", "--tag", "one", "--out", "art/z");
  expect((await report(dir, "art")).text).toMatch(/results of "z" are missing \(cases b, c\)/);
  await dir.cli("run", "--candidate", "z", "--tag", "two", "--tag", "three", "--out", "art/z");
  expect((await report(dir, "art")).exitCode).toBe(0);
});

test.concurrent("with --partial, a gate on the cases that were left out is set aside", async () => {
  using dir = project({ "a.yaml": suite(ROWS, { metrics: [{ kind: "pass_rate", tag: "three", min: 1 }] }) });
  await shard(dir, "--tag", "one", "two");
  expect([(await report(dir, "art")).codes, (await report(dir, "art", "--partial")).codes]).toEqual([
    ["shards_incomplete"],
    [],
  ]);
});

test.concurrent.each([
  ["commits", (dir) => commitAll(dir)],
  ["versions of a file", () => {}],
])("shards of different %s do not add up", async (_what, after) => {
  const spec = { subject: { kind: "agent", module: "agent.ts" } };
  using dir = project({ "a.yaml": suite(ROWS, spec), "agent.ts": 'export default () => "yes"' });
  commitAll(dir);
  await shard(dir, "--tag", "one", "two");
  dir.write("agent.ts", 'export default (q) => q === "q c" ? "yes" : "no"');
  after(dir);
  await shard(dir, "--tag", "three");
  expect(await report(dir, "art", "--latest")).toMatchObject({
    exitCode: 2,
    text: expect.stringContaining("do not add up"),
  });
});

test.concurrent("a whole run covers the narrowed runs of its own version and of earlier ones only", async () => {
  using dir = project({ "a.yaml": suite() });
  await dir.cli("run", "--case", "a");
  dir.write("a.yaml", suite([...ROWS, row("d")]));
  await dir.cli("run");
  await dir.cli("run", "--case", "b");
  expect((await report(dir)).exitCode).toBe(0);
  dir.write("a.yaml", suite([...ROWS, row("d", [], { output: "no" })]));
  await dir.cli("run", "--case", "b");
  expect((await report(dir, "--latest")).codes).toEqual(["shards_incomplete"]);
});

test.concurrent("a run of the failed cases is not the suite", async () => {
  using dir = project({ "a.yaml": suite([row("a"), row("b", [], { output: "no" })]) });
  await dir.cli("run");
  dir.write("a.yaml", suite([row("a", [], { output: "no" }), row("b")]));
  const { run, exitCode } = await dir.run("--failed");
  expect([exitCode, (await report(dir, run.id)).exitCode, (await report(dir, "--latest")).exitCode]).toEqual([0, 2, 1]);
});

test.concurrent("a shard that is run again replaces its first try only under --latest", async () => {
  const agent =
    'import { existsSync } from "node:fs"; export default () => { if (existsSync("down")) throw 1; return "yes" }';
  using dir = project({
    "a.yaml": suite(ROWS, { subject: { kind: "agent", module: "agent.ts" } }),
    "agent.ts": agent,
    down: "",
  });
  await shard(dir, "--tag", "one");
  rmSync(join(dir.path, "down"));
  await shard(dir, "--tag", "one", "two", "three");
  expect([(await report(dir, "art")).exitCode, (await report(dir, "art", "--latest")).exitCode]).toEqual([3, 0]);
});

test.concurrent("an empty folder among the artifacts is no pass, and one in a project is nothing", async () => {
  using dir = project({ "a.yaml": suite() });
  await dir.cli("run", "--out", "art/1");
  mkdirSync(join(dir.path, "art/2/runs"), { recursive: true });
  mkdirSync(join(dir.path, "scratch"));
  expect(await report(dir, "art")).toMatchObject({ exitCode: 2, text: expect.stringContaining("art/2 is empty") });
  expect([(await report(dir, "art", "--partial")).exitCode, (await report(dir, ".")).exitCode]).toEqual([0, 0]);
});

test.concurrent("a drop that no shard shows alone is found over all of them, with no key", async () => {
  using gateway = scriptedGateway(() => ({ reasoning: "Ok.", score: 9 }));
  const tags = ["t0", "t1", "t2"];
  const rows = (broken) =>
    Array.from({ length: 300 }, (_, index) =>
      row(`r${index}`, tags[index % 3], index < broken ? { output: "no" } : {}),
    );
  const spec = { judge_model: "j", thresholds: { regression: {} } };
  const judged = row("judged", "t0", { evaluators: ["tone"] });
  using dir = project({ "a.yaml": suite([judged, ...rows(0)], spec) });
  const withKey = (...args) => dir.bun([CLI, ...args], gateway.env);
  await withKey("baseline", "accept", "a.yaml");
  for (const tag of tags) await withKey("run", "--tag", tag, "--out", `same/${tag}`);
  expect((await report(dir, "same")).exitCode).toBe(0);
  expect((await report(dir, "same/t0", "same/t1")).codes).toContain("shards_incomplete");

  dir.write("a.yaml", suite([judged, ...rows(9)], spec));
  const whole = parseLines((await withKey("run", "--json")).stdout)[0];
  for (const tag of tags) expect((await withKey("run", "--tag", tag, "--out", `art/${tag}`)).exitCode).not.toBe(1);
  const { exitCode, records } = await report(dir, "art");
  expect([exitCode, records[0].candidates[0].comparison]).toEqual([1, whole.candidates[0].comparison]);
  expect(await report(dir, "same")).toMatchObject({
    exitCode: 2,
    text: expect.stringContaining("dataset is not the one"),
  });
});

test.concurrent("the baseline candidate is gated, though the shards only compare with it", async () => {
  const rows = ["old", "x", "y"].flatMap((model) =>
    ROWS.map((each) => ({
      ...each,
      model,
      must_pass: true,
      output: model === "old" && each.id === "a" ? "no" : "yes",
    })),
  );
  using dir = project({ "a.yaml": suite(rows, { baseline: "old", thresholds: { regression: {} } }) });
  await shard(dir, "--candidate", "x", "y");
  expect((await report(dir, "art")).codes).toEqual((await dir.run()).run.reasons.map(({ code }) => code));
  expect((await report(dir, "art")).exitCode).toBe(1);
});

const COUNTING = `import { contains, defineEval, defineMetric, inProcess } from "proofmark";
import { z } from "zod";
const count = defineMetric({ kind: "count", summary: "Counts.", params: z.object({}), start() {
  let value = 0;
  return { add: () => void value++, finish: () => ({ value }) };
} });
defineEval({ name: "s", agent: inProcess(() => "yes"), runEvaluators: [count({ max: 1 })],
  cases: ["a", "b"].map((id) => ({ id, input: id, evaluators: [contains("yes")] })) });`.replace(
  '"zod"',
  JSON.stringify(Bun.resolveSync("zod", import.meta.dir)),
);

test.concurrent("a metric of the user's own is computed over all the shards, from the project's own file", async () => {
  using dir = project({ "a.eval.ts": COUNTING });
  await shard(dir, "--case", "a", "b");
  expect(await report(dir, "art")).toMatchObject({ exitCode: 1, text: expect.stringContaining("count 2 is over 1") });

  dir.write("art/planted.eval.ts", 'import { writeFileSync } from "node:fs"; writeFileSync("loaded", "");');
  for (const name of ["a", "b"]) {
    const id = readdirSync(join(dir.path, "art", name)).find((each) => !each.startsWith("."));
    const path = `art/${name}/${id}/run.json`;
    dir.write(path, JSON.stringify({ ...JSON.parse(dir.read(path)), file: "art/planted.eval.ts" }));
  }
  const refused = await report(dir, "art");
  expect([refused.exitCode, refused.codes[0], dir.exists("loaded")]).toEqual([2, "shards_undecided", false]);
  expect((await report(dir, "art", "--partial")).exitCode).toBe(0);
});

test.concurrent("shards that do not record the suite's extent are checked against the suite", async () => {
  using dir = project({ "a.yaml": suite() });
  const storeAsBefore = async (tag) => {
    const { run } = await dir.run("--tag", tag);
    const { extent, workspace, subjectHashes, addressesHash, paramsHash, ...provenance } = run.provenance;
    dir.write(`runs/${run.id}/run.json`, JSON.stringify({ ...run, provenance }));
  };
  for (const tag of ["one", "two"]) await storeAsBefore(tag);
  expect((await report(dir)).text).toContain("(case c)");
  await storeAsBefore("three");
  expect((await report(dir)).exitCode).toBe(0);
  rmSync(join(dir.path, "a.yaml"));
  expect((await report(dir)).codes).toEqual(["shards_undecided"]);
});
