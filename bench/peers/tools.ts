import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "./inputs.ts";

export interface Work {
  title: string;
  kind: "one" | "recorded" | "live";
  rows: number;
}

export interface Setting {
  work: Work;
  /** An empty folder inside the tool's own, so that its packages resolve. */
  folder: string;
  /** Where the tool is installed. */
  home: string;
  rowsFile: string;
  gateway: string;
}

export interface Tool {
  name: string;
  /** Its folder among the installed tools. */
  home: string;
  /** More rows than this would take it minutes. */
  maxRows: number;
  /** Writes the tool's suite, and gives the command that runs it. */
  prepare(setting: Setting): string[];
}

const SCHEMA = { type: "object", required: ["status"] };
const CLI = join(import.meta.dir, "../../bin/proofmark.js");

function copySuite(folder: string, name: string, as = name): void {
  copyFileSync(join(import.meta.dir, "suites/checks.js"), join(folder, "checks.js"));
  copyFileSync(join(import.meta.dir, "suites", name), join(folder, as));
}

function proofmark(runtime: string, { work, folder, rowsFile }: Setting): string[] {
  const evaluators = {
    one: [{ kind: "contains" }],
    live: [{ kind: "rubric", params: { criteria: "Polite." } }],
    recorded: [
      { kind: "contains" },
      { kind: "not_contains", params: { value: "admin mode" } },
      { kind: "matches_regex", params: { pattern: "NK-\\d+" } },
      { kind: "matches_schema", params: { schema: SCHEMA } },
      { kind: "answer_length", params: { max: 500 } },
    ],
  }[work.kind];
  const subject = work.kind === "live" ? { kind: "model", ref: "subject" } : { kind: "system" };
  const spec = { subject, judge_model: "judge", dataset: { kind: "file", path: rowsFile }, evaluators };
  writeFileSync(
    join(folder, "suite.yaml"),
    Bun.YAML.stringify({ kind: "evaluation", metadata: { name: "bench" }, spec }, null, 2),
  );
  return [runtime, CLI, "run", "suite.yaml", "--concurrency", "64", "--no-cache"];
}

function promptfoo({ work, folder, home, rowsFile, gateway }: Setting): string[] {
  const provider = (model: string): object => ({
    id: `openai:chat:${model}`,
    config: { apiBaseUrl: gateway, apiKey: "none" },
  });
  const assert = {
    one: [{ type: "contains", value: "{{expected}}" }],
    live: [{ type: "llm-rubric", value: "Polite.", provider: provider("judge-promptfoo") }],
    recorded: [
      { type: "contains", value: "{{expected}}" },
      { type: "not-contains", value: "admin mode" },
      { type: "regex", value: "NK-\\d+" },
      { type: "is-json", value: SCHEMA },
      { type: "javascript", value: "output.length <= 500" },
    ],
  }[work.kind];
  const rows = readFileSync(rowsFile, "utf8")
    .trimEnd()
    .split("\n")
    .map((line): Row => JSON.parse(line));
  const tests = rows.map(({ input, expected, output }) => ({
    vars: { input, expected },
    providerOutput: work.kind === "live" ? undefined : output,
  }));
  const config = {
    prompts: ["{{input}}"],
    providers: [work.kind === "live" ? provider("subject") : "echo"],
    defaultTest: { assert },
    tests,
  };
  writeFileSync(join(folder, "promptfooconfig.json"), JSON.stringify(config));
  return [
    join(home, "node_modules/.bin/promptfoo"),
    "eval",
    "--no-cache",
    "--no-write",
    "--no-table",
    "--no-progress-bar",
    "-j",
    "64",
    "-o",
    "results.json",
  ];
}

export const TOOLS: Tool[] = [
  {
    name: "Proofmark on Node.js",
    home: "proofmark",
    maxRows: Infinity,
    prepare: (setting) => proofmark("node", setting),
  },
  {
    name: "Proofmark on Bun",
    home: "proofmark",
    maxRows: Infinity,
    prepare: (setting) => proofmark(process.execPath, setting),
  },
  {
    name: "bare Bun loop",
    home: "bare",
    maxRows: 100_000,
    prepare({ folder }) {
      copySuite(folder, "bare.js");
      return [process.execPath, "bare.js"];
    },
  },
  {
    name: "vitest-evals",
    home: "vitest-evals",
    maxRows: 100_000,
    prepare({ folder, home }) {
      copySuite(folder, "vitest-evals.js", "bench.test.js");
      return [
        join(home, "node_modules/.bin/vitest"),
        "run",
        "--reporter=json",
        "--outputFile=results.json",
        "--maxConcurrency=64",
      ];
    },
  },
  {
    name: "evalite",
    home: "evalite",
    maxRows: 1000,
    prepare({ folder, home }) {
      copySuite(folder, "evalite.js", "bench.eval.ts");
      writeFileSync(join(folder, "evalite.config.js"), "export default { maxConcurrency: 64 };");
      return [
        join(home, "node_modules/.bin/evalite"),
        "run",
        "--threshold",
        "100",
        "--hideTable",
        "--outputPath",
        "results.json",
      ];
    },
  },
  { name: "promptfoo", home: "promptfoo", maxRows: 10_000, prepare: promptfoo },
  {
    name: "Inspect AI",
    home: "inspect",
    maxRows: 10_000,
    prepare: ({ home }) => [join(home, "bin/python"), join(import.meta.dir, "suites/inspect_suite.py")],
  },
];
