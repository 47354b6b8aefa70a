import type { MonitorSettings } from "../src/core/config/monitor-schema.ts";
import { DriftTracker } from "../src/monitor/detect/drift.ts";
import { monitorSettingsOf } from "../src/monitor/settings.ts";
import { normalTail } from "../src/stats/normal.ts";
import { seededRandom } from "../src/stats/random.ts";

export const BASELINE = 2000;
const WINDOW = 200;
const DEFAULTS = monitorSettingsOf("simulated", { monitor: {} }) as MonitorSettings;

export interface Stream {
  samples: number;
  /** The chance that the first check passes, by sample from 0. The others stay at 0.9. */
  passRate(sample: number): number;
  checks?: number;
  /** Adds latency, cost, length, errors and two tools, which stay as they are unless `latency` scales the first. */
  operations?: boolean;
  latency?(sample: number): number;
}

/**
 * Puts one seeded stream through a monitor with default settings. Gives the samples at which it first alerts, and at
 * which a one-sided z-test of each 200 samples of the first check against the baseline first has p < 0.05.
 */
export function simulate(
  { samples, passRate, checks = 1, operations, latency }: Stream,
  seed: number,
): { monitor: number; windows: number } {
  const random = seededRandom(Math.imul(seed + 1, 0x2545f491));
  const logNormal = (spread: number): number =>
    Math.exp(spread * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
  const drift = new DriftTracker({ series: {}, answered: 0 }, DEFAULTS, {});
  const names = Array.from({ length: checks }, (_, index) => `check_${index}`);
  const passed = { baseline: 0, window: 0 };
  let windows = Infinity;
  for (let sample = 0; sample < samples; sample++) {
    const values: Record<string, number> = { error_rate: Number(operations === true && random() < 0.01) };
    for (const [index, name] of names.entries())
      values[name] = Number(random() < (index === 0 ? passRate(sample) : 0.9));
    if (operations) {
      values.latency_ms = 900 * logNormal(0.6) * (latency?.(sample) ?? 1);
      values.answer_length = 400 * logNormal(0.7);
      values.cost_eur = values.answer_length * 2e-6;
      if (random() < 0.4) values["tool:search"] = 1;
      if (random() < 0.05) values["tool:refund"] = 1;
    }
    passed[sample < BASELINE ? "baseline" : "window"] += values.check_0 as number;
    if (sample >= BASELINE && (sample + 1) % WINDOW === 0) {
      const pooled = (passed.baseline + passed.window) / (BASELINE + WINDOW);
      const z =
        (passed.baseline / BASELINE - passed.window / WINDOW) /
        Math.sqrt(pooled * (1 - pooled) * (1 / BASELINE + 1 / WINDOW));
      if (normalTail(z) < 0.05) windows = Math.min(windows, sample + 1);
      passed.window = 0;
    }
    if (drift.observe({ ref: sample, time: 0, values }, { sample: sample + 1, time: 0 }).length > 0)
      return { monitor: sample + 1, windows };
  }
  return { monitor: Infinity, windows };
}

export const simulateMany = (stream: Stream, count: number): ReturnType<typeof simulate>[] =>
  Array.from({ length: count }, (_, seed) => simulate(stream, seed));

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] as number;
