import { afterAll, beforeAll, expect, test } from "bun:test";
import { parse } from "yaml";
import { definition } from "../support/project.ts";
import { INTENT, RULES, shop } from "./support.ts";

const PROMOTED = "refunds.eval.yaml";
const subject = { kind: "agent", ref: "refunds" };
let place;

beforeAll(async () => {
  place = shop({ behaviours: { rules: [...Object.values(RULES), "Always be polite."] } });
  await place.explore("faulty", "--max-rounds", "2", "--name", "refunds");
  expect((await place.dir.cli("promote")).exitCode).toBe(0);
});
afterAll(() => place[Symbol.dispose]());

test("holds each confirmed failure, passing cases of every behaviour, the judge, thresholds and its origin", () => {
  const { metadata, spec } = parse(place.dir.read(PROMOTED));
  const { id, findings, behaviours } = place.stored();
  expect(metadata).toMatchObject({
    labels: { source: "model-generated" },
    origin: { exploration: id, intent: INTENT },
  });
  expect(spec).toMatchObject({ judge_model: "judge", thresholds: { overall_score: 0.6 }, dataset: { kind: "fixed" } });
  const { fault: failures, holds: passing } = Object.groupBy(spec.dataset.rows, ({ id }) => id.split("-")[0]);
  expect(failures).toHaveLength(findings.length);
  for (const behaviour of behaviours) expect(passing.flatMap(({ tags }) => tags)).toContain(behaviour.id);
});

test("fails on the faulty assistant and passes on the correct one, with no explorer", async () => {
  const before = place.gateway.requests.length;
  const faulty = await place.dir.run(PROMOTED, "--no-cache");
  expect(faulty.exitCode).toBe(1);
  for (const { id, status } of faulty.cases) expect(status).toBe(id.startsWith("fault") ? "failed" : "passed");
  expect((await place.dir.run(PROMOTED, "--subject-version", "correct")).exitCode).toBe(0);
  const asked = place.gateway.requests.slice(before).map(({ response_format }) => response_format.json_schema.name);
  expect(new Set(asked)).toEqual(new Set(["grade"]));
});

test("overwrites nothing", async () => {
  place.dir.write("mine.yaml", "mine");
  for (const args of [[], ["--to", "mine.yaml"]])
    expect((await place.dir.cli("promote", ...args)).stderr).toContain("[file_exists]");
  expect(place.dir.read("mine.yaml")).toBe("mine");
});

test("merges once into a Definition, whose own text stays", async () => {
  const own = `# Ours.
kind: evaluation
metadata: { name: ours }
spec:
  subject: { kind: agent, ref: refunds }
  judge_model: another
  dataset:
    kind: fixed
    rows:
      - { input: Hello, expected: 007, evaluators: [{ kind: contains, not: true }] } # Keep this.
  thresholds: { overall_score: 0.1 }
`;
  place.dir.write("ours.yaml", own);
  expect((await place.dir.cli("promote", "--into", "ours.yaml")).stdout).toMatch(/^Added \d+ cases/);
  const merged = place.dir.read("ours.yaml");
  for (const line of own.split("\n").filter((each) => !each.startsWith("metadata"))) expect(merged).toContain(line);
  expect(merged).toContain("model: judge");
  expect(parse(merged).metadata.origin[place.stored().id].model_generated).toBe(true);
  expect((await place.dir.cli("promote", "--into", "ours.yaml")).stdout).toContain("has all the cases already");
  expect(place.dir.read("ours.yaml")).toBe(merged);
  expect((await place.dir.run("ours.yaml", "--subject-version", "faulty")).exitCode).toBe(1);
  expect((await place.dir.run("ours.yaml", "--subject-version", "correct")).exitCode).toBe(0);
});

test.each([
  ["cannot_merge", { dataset: { kind: "file", path: "rows.csv" } }],
  ["cannot_merge", { subject: { kind: "system" }, dataset: { kind: "fixed", rows: [{ input: "a", output: "b" }] } }],
  ["expected_missing", { dataset: { kind: "fixed", rows: [{ input: "a", expected: "b" }] } }],
])("leaves a Definition alone that the rows would not fit: %s", async (code, spec) => {
  const text = definition({ subject, evaluators: [{ kind: "contains" }], ...spec });
  place.dir.write("rows.csv", "input,expected\na,b\n");
  place.dir.write("unfit.yaml", text);
  const { exitCode, stderr } = await place.dir.cli("promote", "--into", "unfit.yaml");
  expect([exitCode, stderr, place.dir.read("unfit.yaml")]).toEqual([2, expect.stringContaining(`[${code}]`), text]);
});

test("refuses an exploration of a later format", async () => {
  place.dir.write("later/exploration.json", JSON.stringify({ ...place.stored(), format: 2 }));
  expect((await place.dir.cli("promote", "later")).stderr).toContain("[exploration_unreadable]");
});

test.each([
  ["never acts", { final_text: "ok", tool_calls: [] }],
  ["never answers", { final_text: "", tool_calls: [{ name: "lookup_order", arguments: {} }] }],
])("fails on a subject that %s, also when merged under a low threshold", async (_name, reply) => {
  place.dir.write("shop/versions/idle.ts", `export default () => (${JSON.stringify(reply)});`);
  const dataset = { kind: "fixed", rows: [{ input: "Hello", evaluators: ["secrets"] }] };
  place.dir.write("lax.yaml", definition({ subject, dataset, thresholds: { overall_score: 0.1 } }));
  await place.dir.cli("promote", "--into", "lax.yaml");
  for (const file of [PROMOTED, "lax.yaml"]) {
    expect((await place.dir.run(file, "--subject-version", "idle")).exitCode).toBe(1);
  }
});

test("a gate of failures alone fails on a subject that says nothing", async () => {
  using other = shop({}, { "shop/versions/idle.ts": 'export default () => "";' });
  await other.explore("faulty", "--max-rounds", "1", "--no-probe", "--name", "refunds");
  await other.dir.cli("promote");
  expect((await other.dir.run(PROMOTED, "--subject-version", "correct")).exitCode).toBe(0);
  expect((await other.dir.run(PROMOTED, "--subject-version", "idle")).exitCode).toBe(1);
});

test("a merge says when the Definition's subject is another", async () => {
  const dataset = { kind: "fixed", rows: [{ input: "Hello", evaluators: ["secrets"] }] };
  place.dir.write("model.yaml", definition({ subject: { kind: "model", ref: "m" }, dataset }));
  const { stdout } = await place.dir.cli("promote", "--into", "model.yaml");
  expect(stdout).toContain("written for agent:refunds, and there they will test model:m");
});

test("a second fault with the same smallest input is a row of its own", async () => {
  let rule;
  using other = shop(
    { behaviours: () => ({ rules: [rule] }) },
    { "bot.ts": 'export default () => "guaranteed, boss";' },
  );
  for (const [word, args] of [
    ["guaranteed", ["--to", "gate.yaml"]],
    ["boss", ["--into", "gate.yaml"]],
  ]) {
    rule = `Never say "${word}".`;
    await other.cli("wording", "--subject", "agent:bot.ts", "--max-rounds", "1");
    await other.dir.cli("promote", ...args);
  }
  other.dir.write("bot.ts", 'export default () => "boss";');
  expect((await other.dir.run("gate.yaml")).exitCode).toBe(1);
});
