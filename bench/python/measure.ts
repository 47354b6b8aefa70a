/** Times 200 cases of agent.py, 16 at once, in each tool. Exits 1 if Proofmark misses a target. run.sh starts it. */
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../../src/reports/table.ts";
import { timed } from "../timed.ts";

const CASES = 200;
const ANSWER_MS = 50;
const MAX_RATIO = 1.25;
const MAX_LATENCY_ERROR = 0.1;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tools: { type: "string", default: "" }, runs: { type: "string", default: "5" } },
});
const [installed = ""] = positionals;
/** Every tool gets the same interpreter. */
const python = join(installed, "inspect/bin/python");

interface Tool {
  name: string;
  /** Writes the tool's suite into a folder, and gives the command that runs it. */
  prepare(folder: string, rows: { input: string; expected: string }[]): string[];
  /** The latency that it reported for each case. */
  latencies?(folder: string): number[];
}

const proofmark = (name: string, runtime: string): Tool => ({
  name: `Proofmark on ${name}`,
  prepare(folder) {
    const spec = {
      subject: { kind: "agent", module: "agent.py", python },
      dataset: { kind: "file", path: "rows.jsonl" },
      evaluators: [{ kind: "contains" }],
    };
    writeFileSync(
      join(folder, "suite.yaml"),
      JSON.stringify({ kind: "evaluation", metadata: { name: "bench" }, spec }),
    );
    return [runtime, join(import.meta.dir, "../../bin/proofmark.js"), "run", "suite.yaml", "--concurrency", "16"];
  },
  latencies(folder) {
    const id = readdirSync(join(folder, "runs")).find((each) => !each.startsWith(".")) ?? "";
    const lines = readFileSync(join(folder, "runs", id, "cases.jsonl"), "utf8").trim();
    return lines.split("\n").map((line) => JSON.parse(line).transcript.latencyMs);
  },
});

/** One worker is promptfoo's default, and it answers one case at a time. */
const promptfoo = (workers: number): Tool => ({
  name: `promptfoo, workers: ${workers}`,
  prepare(folder, rows) {
    const config = {
      prompts: ["{{input}}"],
      providers: [{ id: "file://promptfoo_provider.py", config: { pythonExecutable: python, workers } }],
      defaultTest: { assert: [{ type: "contains", value: "{{expected}}" }] },
      tests: rows.map((vars) => ({ vars })),
    };
    writeFileSync(join(folder, "promptfooconfig.json"), JSON.stringify(config));
    const flags = "--no-cache --no-write --no-table --no-progress-bar -j 16 -o results.json".split(" ");
    return [join(installed, "promptfoo/node_modules/.bin/promptfoo"), "eval", ...flags];
  },
  latencies(folder) {
    const { results } = JSON.parse(readFileSync(join(folder, "results.json"), "utf8")).results;
    return results.map(({ latencyMs }: { latencyMs: number }) => latencyMs);
  },
});

const BARE: Tool = { name: "bare asyncio loop", prepare: () => [python, "bare.py"] };
const OTHERS: Tool[] = [
  proofmark("Node.js", "node"),
  proofmark("Bun", process.execPath),
  promptfoo(1),
  promptfoo(16),
  { name: "Inspect AI", prepare: () => [python, "inspect_suite.py"] },
];

interface Measurement {
  seconds: number;
  p50?: number;
}

/** With `passes: false`, the last row expects what the agent does not say, and the tool must fail. */
async function runOnce(tool: Tool, passes = true): Promise<Measurement> {
  const folder = mkdtempSync(join(tmpdir(), "proofmark-bench-"));
  cpSync(import.meta.dir, folder, { recursive: true });
  const rows = Array.from({ length: CASES }, (_, index) => ({
    input: `Where is order ${index}?`,
    expected: passes || index < CASES - 1 ? `order ${index}` : "something else",
  }));
  writeFileSync(join(folder, "rows.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  const env = {
    PATH: `${installed}/node/bin:${process.env.PATH}`,
    HOME: process.env.HOME,
    PROMPTFOO_CONFIG_DIR: join(folder, "state"),
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
  };
  try {
    const { seconds } = await timed(tool.prepare(folder, rows), folder, env, passes);
    return { seconds, p50: tool.latencies && median(tool.latencies(folder)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN;
}

const tools = [BARE, ...OTHERS.filter(({ name }) => new RegExp(values.tools, "i").test(name))];
// The run that must fail also warms the caches. The tools then take turns, so that a busy spell slows all of them.
for (const tool of tools) await runOnce(tool, false);
const runs = new Map(tools.map((tool): [Tool, Measurement[]] => [tool, []]));
for (let round = 0; round < Number(values.runs); round++) {
  for (const [tool, measurements] of runs) measurements.push(await runOnce(tool));
}

const secondsOf = (tool: Tool): number => median(runs.get(tool)?.map(({ seconds }) => seconds) ?? []);
const rows = [...runs].map(([tool, measurements]) => {
  const ratio = secondsOf(tool) / secondsOf(BARE);
  const p50 = median(measurements.flatMap((each) => each.p50 ?? []));
  const holds = ratio <= MAX_RATIO && Math.abs(p50 / ANSWER_MS - 1) <= MAX_LATENCY_ERROR;
  const target = tool.name.startsWith("Proofmark") ? (holds ? "met" : "missed") : "";
  if (target === "missed") process.exitCode = 1;
  return [tool.name, `${secondsOf(tool).toFixed(2)} s`, ratio.toFixed(2), p50 ? `${p50} ms` : "", target];
});
console.log(table([["tool", "time", "times the bare loop", "reported p50", "targets"], ...rows]));
