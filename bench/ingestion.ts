// How fast one service on SQLite takes in and scores traffic, and how it answers gates meanwhile: `bun bench/ingestion.ts [ROWS]`.
// Reads the server's CPU time and memory from /proc, so it needs Linux.
import { readFileSync } from "node:fs";
import { percentileOf } from "../src/metrics/quantile.ts";
import { startService } from "../test/support/service.ts";

const total = Number(process.argv[2] ?? 300_000);
const BATCH = 1000;
const SENDERS = 2;
const evaluators = [
  { kind: "contains", params: { value: "order" } },
  { kind: "matches_regex", params: { pattern: "#\\d+" } },
  { kind: "pii", fail_hard: true },
];

const rowAt = (index: number): object => ({
  id: `request-${index}`,
  input: `Hello, I ordered a desk lamp last week and have not heard from you since. Where is order ${index % 997}?`,
  output: `Thanks for your patience. Your order #${index % 997} left our warehouse this morning, and the carrier expects to deliver it by Thursday. You will get a tracking link by e-mail as soon as it is scanned.`,
  latency_ms: 400 + (index % 700),
  version: "v1",
});

await using service = await startService({ ownProcess: true });
await service.put("live", { subject: { kind: "traffic", ref: "app" }, evaluators });
const rows = Array.from({ length: 100 }, (_, index) => rowAt(index));
await service.put("gated", { subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators });

const proc = (file: string): string => readFileSync(`/proc/${service.server.pid}/${file}`, "utf8");
const cpuSeconds = (): number =>
  proc("stat")
    .split(" ")
    .slice(13, 15)
    .reduce((sum, ticks) => sum + Number(ticks) / 100, 0);
const megabytes = (): number => Math.round(Number(/VmRSS:\s+(\d+)/.exec(proc("status"))?.[1]) / 1024);

async function timeGate(): Promise<number> {
  const started = performance.now();
  const { status } = await service.gate("gated");
  if (status !== 200) throw new Error(`A gate answered ${status}`);
  return performance.now() - started;
}

const idle: number[] = [];
while (idle.length < 20) idle.push(await timeGate());

let next = 0;
let refused = 0;
async function send(): Promise<void> {
  while (next < total) {
    const first = next;
    next += BATCH;
    const body = { source: "app", rows: Array.from({ length: BATCH }, (_, index) => rowAt(first + index)) };
    for (; (await service.post("/v1/traffic", body)).status !== 202; refused++) await Bun.sleep(200);
  }
}

const [started, cpuBefore] = [performance.now(), cpuSeconds()];
const sending = Promise.all(Array.from({ length: SENDERS }, send));
const loaded: number[] = [];
const memory: number[] = [];
for (let scored = 0; scored < total; await Bun.sleep(250)) {
  loaded.push(await timeGate());
  scored = (await service.get("/v1/monitors/live")).body.samples;
  while (memory.length < Math.floor((5 * scored) / total)) memory.push(megabytes());
}
await sending;

const perSecond = (seconds: number): string => Math.round(total / seconds).toLocaleString("en");
const spread = (times: number[]): string =>
  [50, 95].map((p) => `p${p} ${percentileOf(times, p).toFixed(0)} ms`).join(", ");
console.log(`${total.toLocaleString("en")} rows stored and scored; ${refused} batches refused and sent again`);
console.log(
  `rows a second: ${perSecond((performance.now() - started) / 1000)}; a second of the server's CPU: ${perSecond(cpuSeconds() - cpuBefore)}`,
);
console.log(`memory after each fifth: ${memory.join(", ")} MB`);
console.log(`a gate on 100 rows: ${spread(idle)} idle; ${spread(loaded)} under load`);
