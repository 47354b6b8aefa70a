import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CaseResult } from "../../src/core/model/result.ts";
import type { RunRecord } from "../../src/core/model/run.ts";
import { CLEAN_ENV, CLI, parseLines, RUNTIME } from "../../test/support/project.ts";
import type { Dice } from "./dice.ts";
import type { Disk } from "./disk.ts";
import { serve, type Traffic } from "./server.ts";
import { type Suite, suiteFile } from "./suite.ts";
import { hangs, type Moment, type Weather } from "./weather.ts";

/** A run folder, read without the product's readers. */
export interface Stored {
  record: RunRecord;
  lines: CaseResult[];
}

export interface Outcome extends Traffic {
  weather: Weather;
  /** The gateway's, which the next command must keep: a resume refuses another gateway. */
  port: number;
  /** `null` when a signal ended the process. */
  exitCode: number | null;
  hung: boolean;
  stderr: string;
  printed: RunRecord[];
  /** Oldest first. */
  stored: Stored[];
}

const PATIENCE_MS = 180_000;

/** Of recent undisturbed commands, so that kills by the clock land inside a command however busy the machine is. */
let usualMs = 300;

/** One `proofmark run` as a process of its own, in the given weather. */
export async function command(
  suite: Suite,
  weather: Weather,
  disk: Disk,
  cwd: string,
  dice: Dice,
  port = 0,
): Promise<Outcome> {
  const events: [Moment, () => void][] = [];
  const timers: Timer[] = [];
  using server = await serve(suite, weather, dice, port, (count) => {
    for (const [at, act] of events) if ("call" in at && at.call === count) timers.push(setTimeout(act, at.delayMs));
  });
  const { faults } = server.traffic;
  const config = {
    gateways: { default: { base_url: `http://127.0.0.1:${server.port}` } },
    calls: { timeout_ms: hangs(weather) ? 250 : 60_000, retries: dice.between(0, 1) },
  };
  writeFileSync(join(cwd, "proofmark.yaml"), JSON.stringify(config));
  if (weather.disk && !weather.disk.at) disk.fill(weather.disk.bytesLeft);

  const flags = ["--json", "--concurrency", String(suite.concurrency), ...(readRuns(cwd).length ? ["--resume"] : [])];
  const started = performance.now();
  const child = Bun.spawn(
    [...disk.launcher(weather.disk?.bytesLeft), RUNTIME, CLI, "run", suiteFile(suite), ...flags],
    {
      cwd,
      env: { ...CLEAN_ENV, CAMPAIGN_PORT: String(server.port), CAMPAIGN_COMMAND: server.commandId },
      detached: weather.kill?.group,
      stderr: "pipe",
    },
  );
  const send = (signal: NodeJS.Signals, group: boolean): void => {
    try {
      process.kill(group ? -child.pid : child.pid, signal);
      faults.push(`signal: ${signal}`);
    } catch {
      // It has just ended.
    }
  };
  const { kill, disk: full } = weather;
  if (kill) events.push([kill.at, () => send(kill.signal, kill.group)]);
  if (full?.at) events.push([full.at, () => disk.fill(full.bytesLeft)]);
  for (const [at, act] of events) if ("share" in at) timers.push(setTimeout(act, at.share * usualMs));
  timers.push(setTimeout(() => send("SIGKILL", false), PATIENCE_MS));

  const output = Promise.all([child.stdout.text(), child.stderr.text()]);
  await child.exited;
  events.length = 0;
  for (const timer of timers) clearTimeout(timer);
  const tookMs = performance.now() - started;
  if (Object.keys(weather).length === 0) usualMs += (tookMs - usualMs) / 4;
  const [stdout, stderr] = await output;
  if (stderr.includes("write_failed") || stdout.includes("write_failed")) faults.push("disk: full");
  disk.free();
  const seen = { exitCode: child.exitCode, hung: tookMs >= PATIENCE_MS, stderr, printed: wholeLines(stdout) };
  return { weather, port: server.port, ...server.traffic, ...seen, stored: readRuns(cwd) };
}

const wholeLines = (text: string) => parseLines(text.slice(0, text.lastIndexOf("\n") + 1));

function readRuns(cwd: string): Stored[] {
  return [...new Bun.Glob("runs/*/run.json").scanSync({ cwd, absolute: true })].sort().map((path) => {
    const cases = join(dirname(path), "cases.jsonl");
    const lines = existsSync(cases) ? wholeLines(readFileSync(cases, "utf8")) : [];
    return { record: JSON.parse(readFileSync(path, "utf8")), lines };
  });
}
