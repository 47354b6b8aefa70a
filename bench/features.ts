/**
 * Times each feature as a whole process, at a usual size and at ten times that. A growth far over 10 is a fault.
 * Usage: bun bench/features.ts [pattern]
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { table } from "../src/reports/table.ts";
import { CLEAN_ENV, CLI, definition, jsonl, project, RUNTIME } from "../test/support/project.ts";
import { type Figure, timed } from "./timed.ts";

type Project = ReturnType<typeof project>;

interface Feature {
  name: string;
  size: number;
  /** Sets the project up, untimed, and gives the arguments for Bun. */
  prepare(dir: Project, size: number): string[] | Promise<string[]>;
}

const WORDS = "the order was shipped on Monday and your refund of 42 euros will reach your card within five days".split(
  " ",
);
const prose = (seed: number, length = 50): string =>
  Array.from({ length }, (_, at) => WORDS[(seed * 31 + at * at) % WORDS.length]).join(" ");
const many = <T>(size: number, make: (index: number) => T): T[] =>
  Array.from({ length: size }, (_, index) => make(index));

const textRow = (index: number): object => ({
  id: `c${index}`,
  input: prose(index, 10),
  expected: prose(index + 1),
  output: prose(index),
});
const numberRow = (index: number): object => ({ ...textRow(index), expected: "42" });
const jsonRow = (index: number): object => ({
  ...textRow(index),
  expected: { order: index },
  output: JSON.stringify({ order: index, note: prose(index) }),
});
const toolRow = (index: number): object => {
  const calls = many(5, (step) => ({ name: `tool_${step}`, arguments: { order: index, step } }));
  return { ...textRow(index), expected: calls, output: { final_text: prose(index), tool_calls: calls } };
};

function recorded(dir: Project, rows: object[], evaluators: unknown[] = ["pii"], spec: object = {}): string[] {
  dir.write("rows.jsonl", jsonl(rows));
  const dataset = { kind: "file", path: "rows.jsonl" };
  dir.write(
    "a.yaml",
    definition({ subject: { kind: "system" }, dataset, evaluators, thresholds: { overall_score: 0 }, ...spec }),
  );
  return [CLI, "run", "a.yaml"];
}

const evaluator = (kind: string, row = textRow, params?: object): Feature => ({
  name: kind,
  size: 10_000,
  prepare: (dir, size) => recorded(dir, many(size, row), [{ kind, params }]),
});

const dataset = (path: string, size: number, write: (rows: object[]) => string): Feature => ({
  name: `dataset ${path}`,
  size,
  prepare(dir, rows) {
    dir.write(path, write(many(rows, textRow)));
    return recorded(dir, [], ["contains"], { dataset: { kind: "file", path } });
  },
});

const evalFile = (name: string, size: number, agent: string, args: string[]): Feature => ({
  name,
  size,
  prepare(dir, cases) {
    dir.write(
      "a.eval.ts",
      `import * as pm from "proofmark";
      const { url } = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Response.json({ final_text: "ok" }) });
      const cases = Array.from({ length: ${cases} }, (_, i) => ({ input: "q" + i, assert: (run) => run.toComplete(), evaluators: [pm.contains("ok")] }));
      pm.defineEval({ name: "a", agent: ${agent}, cases });`,
    );
    return args;
  },
});

/** A command over two finished runs, half of whose cases failed. */
const afterRuns = (name: string, args: (ids: string[]) => string[], spec: object = {}): Feature => ({
  name,
  size: 10_000,
  async prepare(dir, size) {
    const rows = many(size, (index) => ({ ...textRow(index), expected: index % 2 ? "absent" : "the" }));
    for (const _ of [1, 2]) await dir.bun(recorded(dir, rows, ["contains"]));
    await dir.cli("baseline", "accept");
    recorded(dir, rows, ["contains"], spec);
    return [CLI, ...args(readdirSync(join(dir.path, "runs")).filter((id) => !id.startsWith(".")))];
  },
});

const csv = (rows: object[]): string =>
  [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map((cells) => cells.join(",")).join("\n");
const IN_PROCESS = 'pm.inProcess(() => "ok")';

const FEATURES: Feature[] = [
  ...["contains", "exact_match", "edit_similarity", "token_f1", "rouge", "bleu", "chrf"].map((kind) => evaluator(kind)),
  ...["pii", "secrets", "prompt_injection", "refusal"].map((kind) => evaluator(kind)),
  evaluator("number_match", numberRow),
  evaluator("token_count_under", textRow, { max: 60 }),
  evaluator("json_match", jsonRow),
  evaluator("json_path", jsonRow, { path: "$.order", exists: true }),
  evaluator("matches_schema", jsonRow, { schema: { type: "object", required: ["order"] } }),
  evaluator("tool_trajectory", toolRow, { mode: "any_order" }),
  evaluator("no_tool_loop", toolRow),
  {
    name: "a parameter from a column",
    size: 10_000,
    prepare: (dir, size) =>
      recorded(
        dir,
        many(size, (index) => ({ ...textRow(index), says: `word ${index}` })),
        [{ kind: "contains", params: { value: { column: "says" } } }],
      ),
  },
  {
    name: "a check in each row",
    size: 10_000,
    prepare: (dir, size) =>
      recorded(
        dir,
        many(size, (index) => ({
          ...textRow(index),
          evaluators: [{ kind: "contains", params: { value: `word ${index}` } }],
        })),
        [],
      ),
  },
  {
    name: "four trials of each case",
    size: 10_000,
    prepare: (dir, size) =>
      recorded(
        dir,
        many(size, (index) => ({ ...textRow(index >> 2), trial: index % 4 })),
        ["contains"],
        { metrics: [{ kind: "pass_hat_k", params: { k: 2 } }] },
      ),
  },
  {
    name: "rows of 100 kB",
    size: 600,
    prepare: (dir, size) =>
      recorded(
        dir,
        many(size, (index) => ({ ...textRow(index), output: prose(index).repeat(400) })),
        ["contains"],
      ),
  },
  dataset("rows.csv", 10_000, csv),
  dataset("rows.json", 10_000, (rows) => JSON.stringify(rows)),
  dataset("rows.yaml", 500, (rows) => stringify(rows)),
  {
    name: "rows in the Definition",
    size: 500,
    prepare: (dir, size) => recorded(dir, [], ["contains"], { dataset: { kind: "fixed", rows: many(size, textRow) } }),
  },
  evalFile("inProcess, proofmark run", 1000, IN_PROCESS, [CLI, "run", "a.eval.ts"]),
  evalFile("inProcess, bun test", 1000, IN_PROCESS, ["test", "./a.eval.ts"]),
  evalFile("http", 1000, "pm.http({ url: url.href })", [CLI, "run", "a.eval.ts"]),
  evalFile("subprocess", 200, `pm.subprocess({ cmd: ["echo", '{"final_text":"ok"}'] })`, [CLI, "run", "a.eval.ts"]),
  afterRuns("--resume", () => ["run", "a.yaml", "--resume"]),
  afterRuns("--rescore", ([id = ""]) => ["run", "a.yaml", "--rescore", id]),
  afterRuns("a regression gate", () => ["run", "a.yaml"], { thresholds: { regression: {} } }),
  afterRuns("compare", (ids) => ["compare", ...ids]),
  ...["junit", "markdown", "html"].map((format) =>
    afterRuns(`report --${format}`, ([id = ""]) => ["report", id, `--${format}`, "report.out"]),
  ),
];

async function time(feature: Feature, size: number): Promise<Figure> {
  using dir = project();
  const args = await feature.prepare(dir, size);
  return await timed([args[0] === CLI ? RUNTIME : process.execPath, ...args], dir.path, CLEAN_ENV);
}

const rows = [["feature", "cases", "seconds", "at 10 times", "growth", "MB at 10 times"]];
for (const feature of FEATURES.filter(({ name }) => new RegExp(process.argv[2] ?? "").test(name))) {
  const [small, large] = [await time(feature, feature.size), await time(feature, feature.size * 10)];
  const figures = [
    small.seconds.toFixed(2),
    large.seconds.toFixed(2),
    (large.seconds / small.seconds).toFixed(1),
    large.megabytes.toFixed(0),
  ];
  rows.push([feature.name, feature.size.toLocaleString("en"), ...figures]);
  console.error(rows.at(-1)?.join("  "));
}
console.log(table(rows));
