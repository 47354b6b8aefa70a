// Measures the service on loopback, with real processes: bun bench/service.ts [gate] [crowd] [large] [workers]
import { toEvaluation } from "../src/authoring/definition.ts";
import { configSchema } from "../src/core/config/config.ts";
import { uploadedFiles } from "../src/core/config/files.ts";
import { memoryJournal } from "../src/engine/execute/journal.ts";
import { planRun } from "../src/engine/plan/plan-run.ts";
import { runPlan, unfinishedRecord } from "../src/engine/run.ts";
import { scriptedGateway } from "../test/support/gateway.ts";
import { startService } from "../test/support/service.ts";

const rows = (count: number, output: (row: number) => string | undefined): object[] =>
  Array.from({ length: count }, (_, n) => ({
    id: `c${n}`,
    input: `Is ${n} whole?`,
    expected: "yes",
    output: output(n),
  }));

const recorded = (count: number, wrong = 0): object => ({
  subject: { kind: "system" },
  dataset: { kind: "fixed", rows: rows(count, (n) => (n < wrong ? "No." : `Well, yes: ${n} is a whole number.`)) },
  evaluators: [{ kind: "contains" }],
});

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median and the 95th percentile of 300 tries, after 50 to warm up. */
async function percentiles(work: () => Promise<unknown>): Promise<[number, number]> {
  const times: number[] = [];
  for (let tries = 0; tries < 350; tries++) times.push(await timed(work));
  const sorted = times.slice(50).sort((a, b) => a - b);
  return [sorted[150] as number, sorted[284] as number];
}

function requirePass({ classification }: { classification?: string }): void {
  if (classification !== "pass") throw new Error(`Expected a pass, and got ${classification}`);
}

const ms = (value: number): string => `${value.toFixed(1)} ms`;

const BENCHES: Record<string, () => Promise<string>> = {
  async gate() {
    const document = { kind: "evaluation", metadata: { name: "small" }, spec: recorded(100) };
    const files = uploadedFiles(new Map());
    const scope = { files, config: { ...configSchema.parse({}), files }, trusted: false };
    const engine = await percentiles(async () => {
      const plan = await planRun(toEvaluation(document, scope));
      requirePass(await runPlan(plan, await unfinishedRecord(plan), { journal: memoryJournal() }));
    });
    await using service = await startService({ ownProcess: true });
    await service.put("small", document.spec);
    const gate = await percentiles(async () => requirePass((await service.gate("small")).body));
    return `100 recorded rows on SQLite: engine p50 ${ms(engine[0])}, p95 ${ms(engine[1])}; gate p50 ${ms(gate[0])}, p95 ${ms(gate[1])}; target ${ms(3 * engine[0] + 20)}`;
  },

  async crowd() {
    await using service = await startService({ ownProcess: true });
    await Promise.all([service.put("good", recorded(100)), service.put("bad", recorded(100, 1))]);
    let right = 0;
    const ask = async (_: unknown, n: number): Promise<void> => {
      if ((await service.gate(n % 2 ? "bad" : "good")).status === (n % 2 ? 422 : 200)) right++;
    };
    const time = await timed(() => Promise.all(Array.from({ length: 50 }, ask)));
    return `50 simultaneous gates on a cold server: ${right} right verdicts in ${ms(time)}`;
  },

  async large() {
    await using service = await startService({ ownProcess: true });
    await service.put("large", recorded(100_000));
    let longest = 0;
    let running = true;
    const probing = (async () => {
      for (; running; await Bun.sleep(20)) longest = Math.max(longest, await timed(() => service.get("/healthz")));
    })();
    const time = await timed(async () => requirePass((await service.gate("large")).body));
    running = false;
    await probing;
    return `100,000 recorded rows on SQLite: verdict in ${ms(time)}; /healthz meanwhile took at most ${ms(longest)}`;
  },

  async workers() {
    using gateway = scriptedGateway(() => Bun.sleep(200).then(() => "yes"));
    await using service = await startService({
      ownProcess: true,
      database: "postgres",
      env: gateway.env,
      args: ["--no-worker"],
    });
    const dataset = { kind: "fixed", rows: rows(2000, () => undefined) };
    await service.put("live", { subject: { kind: "model", ref: "m" }, dataset, evaluators: [{ kind: "contains" }] });
    const run = (): Promise<number> =>
      timed(async () => requirePass(await service.finished(await service.begin("live"))));
    await service.launch("worker");
    const one = await run();
    await Promise.all([1, 2, 3].map(() => service.launch("worker")));
    const four = await run();
    return `2,000 calls of 200 ms on PostgreSQL: one worker ${ms(one)}, four ${ms(four)}, ${(one / four).toFixed(2)} times as fast`;
  },
};

const wanted = process.argv.slice(2);
for (const [name, bench] of Object.entries(BENCHES))
  if (wanted.length === 0 || wanted.includes(name)) console.log(await bench());
