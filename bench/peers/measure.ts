/** Runs every tool on every piece of work, and prints the table. run.sh starts it where there is only loopback. */
import { mkdirSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../../src/reports/table.ts";
import { type Figure, timed } from "../timed.ts";
import { writeRows } from "./inputs.ts";
import { TOOLS, type Tool, type Work } from "./tools.ts";

const WORKS: Work[] = [
  { title: "one row, one check", kind: "one", rows: 1 },
  { title: "1,000 recorded rows", kind: "recorded", rows: 1000 },
  { title: "10,000 recorded rows", kind: "recorded", rows: 10_000 },
  { title: "100,000 recorded rows", kind: "recorded", rows: 100_000 },
  { title: "1,000,000 recorded rows", kind: "recorded", rows: 1_000_000 },
  { title: "1,000 live cases", kind: "live", rows: 1000 },
];

/** The median of up to this many runs, after one to warm up. A slow tool gets as many as fit, or just that one. */
const RUNS = 5;
const SECONDS_A_CELL = 40;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tools: { type: "string", default: "" }, work: { type: "string", default: "" } },
});
const [installed = ""] = positionals;
const tools = TOOLS.filter(({ name }) => new RegExp(values.tools, "i").test(name));

const server = Bun.spawn([process.execPath, join(import.meta.dir, "gateway.ts")], { stdout: "pipe" });
const gateway = new TextDecoder().decode((await server.stdout.getReader().read()).value).trim();
const callsSoFar = async (): Promise<number> => Number(await (await fetch(gateway)).text());

async function runOnce(tool: Tool, work: Work, rowsFile: string, passes = true): Promise<Figure> {
  const home = join(installed, tool.home);
  const folder = join(home, "work");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const cmd = tool.prepare({ work, folder, home, rowsFile, gateway });
  const env = {
    PATH: `${installed}/node/bin:${process.env.PATH}`,
    HOME: process.env.HOME,
    BENCH_ROWS: rowsFile,
    BENCH_WORK: work.kind,
    BENCH_GATEWAY: gateway,
    ...{
      OPENAI_BASE_URL: gateway,
      BENCH_BASE_URL: gateway,
      BENCH_API_KEY: "none",
      PROMPTFOO_CONFIG_DIR: join(folder, "state"),
    },
    ...Object.fromEntries(
      ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION"].map((name) => [`PROMPTFOO_DISABLE_${name}`, "1"]),
    ),
  };
  const before = await callsSoFar();
  const figure = await timed(cmd, folder, env, passes);
  const calls = (await callsSoFar()) - before;
  if (calls !== (work.kind === "live" ? 2 * work.rows : 0)) throw new Error(`${tool.name} made ${calls} calls`);
  rmSync(folder, { recursive: true });
  return figure;
}

/** A tool that checked nothing would be fast too, so each must fail on rows of which only the last is wrong. */
async function proveChecking(): Promise<void> {
  const work: Work = { title: "a wrong row", kind: "recorded", rows: 20 };
  const rowsFile = await writeRows(installed, work.rows, true);
  for (const tool of tools) await runOnce(tool, work, rowsFile, false);
  rmSync(rowsFile);
}

async function measure(tool: Tool, work: Work, rowsFile: string): Promise<Figure> {
  const first = await runOnce(tool, work, rowsFile);
  const runs: Figure[] = [];
  while (runs.length < Math.min(RUNS, Math.floor(SECONDS_A_CELL / first.seconds)))
    runs.push(await runOnce(tool, work, rowsFile));
  const median = (key: keyof Figure): number =>
    runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1] ?? first[key];
  return { seconds: median("seconds"), megabytes: median("megabytes") };
}

try {
  await proveChecking();
  const rows = [["work", ...tools.map(({ name }) => name)]];
  for (const work of WORKS.filter(({ title }) => new RegExp(values.work).test(title))) {
    const rowsFile = await writeRows(installed, work.rows);
    const cells: string[] = [];
    const ours: Figure[] = [];
    for (const tool of tools) {
      const figure = work.rows <= tool.maxRows ? await measure(tool, work, rowsFile) : undefined;
      const isOurs = tool.home === "proofmark";
      const ratios =
        figure && !isOurs ? ours.map(({ seconds }) => `${(figure.seconds / seconds).toPrecision(3)}×`) : [];
      const ratio = ratios.length > 0 ? ` (${ratios.join(", ")})` : "";
      cells.push(figure ? `${figure.seconds.toPrecision(3)} s${ratio}, ${Math.round(figure.megabytes)} MB` : "not run");
      console.error(`${work.title}, ${tool.name}: ${cells.at(-1)}`);
      if (figure && isOurs) ours.push(figure);
    }
    rows.push([work.title, ...cells]);
    rmSync(rowsFile);
  }
  console.log(
    `${cpus().length} cores of ${cpus()[0]?.model}, Bun ${Bun.version}. In brackets: the time over each of Proofmark's.\n`,
  );
  console.log(table(rows));
} finally {
  server.kill();
}
