import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { definition, project, ROOT } from "../../support/project.ts";
import { noPython3 } from "../../support/python3.ts";

const suite = (evaluators, dataset: object = { kind: "fixed", rows: [{ input: "q", output: "a" }] }) =>
  definition({ subject: { kind: "system" }, dataset, evaluators });

test.skipIf(noPython3)("the examples of docs/custom-evaluators.md pass", async () => {
  const page = readFileSync(join(ROOT, "docs/custom-evaluators.md"), "utf8");
  const blocks = [...page.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code as string);
  const files = Object.fromEntries(blocks.map((code, n) => [/^(?:\/\/|#) (\S+)/.exec(code)?.[1] ?? `${n}.yaml`, code]));
  using dir = project(files);
  const { runs } = await dir.run(...Object.keys(files).filter((name) => /^\d/.test(name)));
  expect(runs.map(({ classification }) => classification)).toEqual(["pass", "pass", "pass", "pass"]);
});

test.each([
  ["() => false", {}, 1],
  ["() => process.exit(0)", {}, 3],
  ["() => 0.2", {}, 2],
  ["() => 0.2", { threshold: 0.1 }, 0],
  ["() => 0.2", { threshold: 0.5 }, 1],
  ["() => 7", {}, 2],
  ["() => { throw new Error('down') }", { not: true }, 3],
  ["async () => {}", {}, 3],
])("the custom function %s with %j exits with %d", async (source, options, exitCode) => {
  using dir = project({
    "check.ts": `export default ${source};`,
    "suite.yaml": suite([{ kind: "custom", params: { module: "check.ts" }, ...options }]),
  });
  expect((await dir.run("suite.yaml")).exitCode).toBe(exitCode);
});

test.each(["latency_under", "cost_under"])("%s does not pass what was not measured", async (kind) => {
  using dir = project({ "suite.yaml": suite([{ kind, params: { max: 100 } }]) });
  expect((await dir.run("suite.yaml")).run.classification).toBe("config_error");
});

test("JSON and schemas can come from a spreadsheet's cells", async () => {
  using dir = project({
    "cases.csv":
      'input,output,expected,shape,total\nq,"{""total"":42}","{\n""total"": 42}","{\n""required"":[""total""]}",42\n',
    "suite.yaml": suite(
      [
        { kind: "json_match" },
        { kind: "matches_schema", params: { schema: { column: "shape" } } },
        { kind: "json_path", params: { path: "$.total", value: { column: "total" } } },
      ],
      { kind: "file", path: "cases.csv" },
    ),
  });
  const { cases } = await dir.run("suite.yaml");
  expect(cases[0].scores.map(({ passed }) => passed)).toEqual([true, true, true]);
});
