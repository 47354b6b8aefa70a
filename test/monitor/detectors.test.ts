import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { BASELINE, median, simulateMany } from "../../bench/drift-simulation.ts";
import { Detector, newDetectorState } from "../../src/monitor/detect/detector.ts";
import { momentsOf } from "../../src/stats/intervals.ts";
import { seededRandom } from "../../src/stats/random.ts";

const alerted = (runs, side = "monitor") => runs.filter((run) => run[side] < Infinity).length;
const after = (before, then) => (sample) => (sample < BASELINE ? before : then);

test("at most 5% of stable streams of 50,000 samples alert, where a test on each window nearly always does", () => {
  const runs = simulateMany({ samples: 50_000, passRate: () => 0.9 }, 40);
  expect(alerted(runs)).toBeLessThanOrEqual(2);
  expect(alerted(runs, "windows")).toBeGreaterThan(35);
});

test("that holds for all series together", () => {
  expect(
    alerted(simulateMany({ samples: 6000, passRate: () => 0.9, checks: 5, operations: true }, 40)),
  ).toBeLessThanOrEqual(2);
});

test("a fall from 0.90 to 0.80 is flagged within 400 samples, among many series too", () => {
  const runs = simulateMany({ samples: 6000, passRate: after(0.9, 0.8), checks: 5, operations: true }, 61);
  expect(median(runs.map(({ monitor }) => monitor - BASELINE))).toBeLessThanOrEqual(400);
});

test("slow decay is caught before it has cost ten points", () => {
  const passRate = (sample) => 0.9 - Math.max(0, sample - BASELINE) / 200_000;
  expect(alerted(simulateMany({ samples: 22_000, passRate }, 10))).toBe(10);
});

test("a half-point shift over a million samples is no alert, and nor is an improvement", () => {
  expect(alerted(simulateMany({ samples: 1_000_000, passRate: after(0.9, 0.895) }, 1))).toBe(0);
  expect(alerted(simulateMany({ samples: 10_000, passRate: after(0.6, 0.99) }, 5))).toBe(0);
});

test("a real fall of two points, under min_drop, seldom alerts", () => {
  expect(alerted(simulateMany({ samples: 50_000, passRate: after(0.9, 0.88) }, 40))).toBeLessThanOrEqual(4);
});

/** The samples at which a detector on `draw`'s values raises and ends alarms. */
function changes(draw, { baseline = 2000, samples = 5000, alpha = 0.04, seed = 1 } = {}) {
  const random = seededRandom(Math.imul(seed, 0x2545f491));
  const moments = momentsOf(Array.from({ length: baseline }, () => draw(random, -1)));
  const detector = new Detector(newDetectorState(moments, alpha), 0.05);
  return Array.from({ length: samples }, (_, sample) => sample).filter((sample) => {
    const value = draw(random, sample);
    return detector.add(value, value, { sample, time: 0 });
  });
}

test("the luck of a baseline of 30 samples does not raise the false alarms", () => {
  for (const rate of [0.1, 0.5, 0.9]) {
    const runs = Array.from({ length: 100 }, (_, seed) =>
      changes((random) => Number(random() < rate), { baseline: 30, samples: 2000, seed }),
    );
    expect(runs.filter((found) => found.length > 0).length).toBeLessThanOrEqual(4);
  }
});

test("a sure change that is too small to matter is no alarm, and does not hide a later one that matters", () => {
  const grade = (random, sample) => (sample < 0 ? 0.8 : sample < 20_000 ? 0.77 : 0.7) + (random() - 0.5) / 10;
  const [first] = changes(grade, { samples: 21_000 });
  expect(first).toBeWithin(20_000, 20_300);
});

test("a mean that stays down keeps its one alarm", () => {
  for (const rate of [0.82, 0.8, 0.3]) {
    expect(changes((random, sample) => Number(random() < (sample < 0 ? 0.9 : rate)), { samples: 30_000 })).toHaveLength(
      1,
    );
  }
});

test("a fall from any constant alarms, a perfect score too", () => {
  for (const value of [1, 0.9, 0.5, 0.2])
    expect(changes((_, sample) => (sample < 500 ? value : 0), { samples: 700 })).toHaveLength(1);
});

test("a constant never alarms, whatever it is", () => {
  fc.assert(
    fc.property(
      fc.double({ min: 0, max: 1, noNaN: true }),
      (value) => changes(() => value, { baseline: 30, samples: 200 }).length === 0,
    ),
    { seed: 1 },
  );
});
