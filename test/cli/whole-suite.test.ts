import { expect, test } from "bun:test";
import { definition, jsonl, project } from "../support/project.ts";

const spec = {
  subject: { kind: "system" },
  dataset: { kind: "fixed", rows: [{ input: "q", expected: "yes", output: "yes" }] },
  evaluators: ["contains"],
};
const json = (name) => JSON.stringify({ kind: "evaluation", metadata: { name }, spec });

test("a folder yields every Definition in it, and none of the data beside them", async () => {
  const found = {
    "a.eval.json": json("a"),
    "b.json": `\ufeff${JSON.stringify({ spec, metadata: { name: "b" }, kind: "evaluation" }, null, 2)}`,
    ".c.eval.yaml": definition(spec, "c"),
    "d.eval": definition(spec, "d"),
    "e.yml": JSON.stringify({ metadata: { name: "e", description: "issue #4" }, spec, kind: "evaluation" }),
    "f.json": json("f").slice(0, -1),
    "g.eval.json": json("g").replace("evaluation", "evaluatoin"),
  };
  const others = {
    "rows.eval.json": JSON.stringify([{ kind: "evaluation", input: "q" }]),
    "table.eval.json": JSON.stringify({ rows: [{ kind: "evaluation" }] }),
    "pod.json": JSON.stringify({ kind: "Role", apiVersion: "v1", spec: { subject: "x" } }),
    "schema.json": JSON.stringify({ $schema: "x", properties: { kind: { const: "evaluation" } } }),
    "._a.eval.json": "\0\u0005",
    ".hidden/h.eval.yaml": definition(spec, "h"),
  };
  using dir = project({ ...found, ...others });
  await dir.run();
  const { runs } = await dir.run();
  expect(runs.map(({ suite, verdict }) => `${suite} ${verdict}`).sort()).toEqual([
    "a pass",
    "b pass",
    "c pass",
    "d pass",
    "e pass",
    "f fail",
    "g fail",
  ]);
});

test("a sample keeps every must_pass case, with all of its rows, and the same other cases", async () => {
  const rows = (mustPass) =>
    Array.from({ length: 200 }, (_, index) => ({
      id: `c${index >> 1}`,
      trial: 1 + (index % 2),
      input: "q",
      expected: "yes",
      output: index === 68 ? "no" : "yes",
      must_pass: mustPass && index === 68,
    }));
  const dataset = { kind: "file", path: "r.jsonl", sample: 10 };
  using dir = project({ "a.yaml": definition({ ...spec, dataset }), "r.jsonl": jsonl(rows(false)) });
  const before = await dir.run();
  dir.write("r.jsonl", jsonl(rows(true)));
  const after = await dir.run();
  expect([before.exitCode, after.exitCode]).toEqual([0, 1]);
  expect(after.cases.map(({ id }) => id).sort()).toEqual([...before.cases.map(({ id }) => id), "c34", "c34"].sort());
});
