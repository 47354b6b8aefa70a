// Seeded simulations of the gate's error rates, through the engine's own verdict: `bun bench/statistics.ts [runs]`.
import { toEvaluation } from "../src/authoring/definition.ts";
import { uploadedFiles } from "../src/core/config/files.ts";
import { loadConfig } from "../src/core/config/load-config.ts";
import type { CaseResult } from "../src/core/model/result.ts";
import type { Classification } from "../src/core/model/run.ts";
import { memoryJournal } from "../src/engine/execute/journal.ts";
import type { Plan } from "../src/engine/plan/plan.ts";
import { planRun } from "../src/engine/plan/plan-run.ts";
import { runPlan, unfinishedRecord } from "../src/engine/run.ts";
import { type Decision, VerdictBuilder } from "../src/engine/verdict/verdict.ts";
import { table } from "../src/reports/table.ts";
import { seededRandom } from "../src/stats/random.ts";

type Random = () => number;
/** One trial's score for case `index`. */
type Subject = (random: Random, index: number) => number;

const coin =
  (rate: number): Subject =>
  (random) =>
    Number(random() < rate);

/** Noisy subjects, each with its true mean. */
export const SUBJECTS: Record<string, { draw: Subject; mean: number; trials?: number }> = {
  "pass/fail, every case 0.8": { draw: coin(0.8), mean: 0.8 },
  "pass/fail, a fifth flaky": { draw: (random, index) => Number(index % 5 > 0 || random() < 0.5), mean: 0.9 },
  "pass/fail, 3 trials": { draw: coin(0.8), mean: 0.8, trials: 3 },
  "graded, skewed": { draw: (random) => (random() < 0.05 ? 0 : (8 + Math.floor(random() * 3)) / 10), mean: 0.855 },
};

/** A subject whose true mean is lower by `drop`, through answers that break outright. */
function dropped({ draw, mean }: (typeof SUBJECTS)[string], drop: number): Subject {
  return (random, index) => (random() < drop / mean ? 0 : draw(random, index));
}

async function planOf(rows: object[], spec: object): Promise<Plan> {
  const scope = { files: uploadedFiles(new Map()), config: await loadConfig(import.meta.dir), trusted: true };
  const whole = { subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators: ["contains"], ...spec };
  return planRun(toEvaluation({ kind: "evaluation", metadata: { name: "simulation" }, spec: whole }, scope));
}

/** Decides `runs` runs in which each candidate's scores are drawn from its subject. */
async function* verdicts(
  subjects: Record<string, Subject>,
  cases: number,
  trials: number,
  spec: object,
  runs: number,
): AsyncGenerator<Decision> {
  const keys = Object.keys(subjects).flatMap((model) =>
    Array.from({ length: cases * trials }, (_, at) => ({
      id: String(at % cases),
      model,
      trial: 1 + Math.floor(at / cases),
    })),
  );
  const plan = await planOf(
    keys.map((key) => ({ ...key, input: "", expected: "a", output: "" })),
    spec,
  );
  const random = seededRandom(cases + trials);
  for (let run = 0; run < runs; run++) {
    const verdict = new VerdictBuilder(plan);
    for (const { id, model, trial } of keys) {
      const score = (subjects[model] as Subject)(random, Number(id));
      const status: CaseResult["status"] = score >= 0.6 ? "passed" : "failed";
      verdict.add({
        id,
        candidate: model,
        trial,
        status,
        score,
        input: "",
        expected: null,
        rowHash: "",
        transcript: null,
        scores: [],
      });
    }
    yield verdict.decide();
  }
}

interface Scenario {
  subject: string;
  cases: number;
  /** The true drop, which is also the gate's `max_drop`. Without it nothing has changed, and the gate is `{}`. */
  drop?: number;
  /** How many candidates face the baseline. */
  rivals?: number;
}

/** The share of runs with each classification. */
export async function classify(
  { subject, cases, drop, rivals = 1 }: Scenario,
  runs: number,
): Promise<Record<string, number>> {
  const old = SUBJECTS[subject] as (typeof SUBJECTS)[string];
  const others = Array.from({ length: rivals }, (_, index) => [`new${index}`, drop ? dropped(old, drop) : old.draw]);
  const spec = { baseline: "old", thresholds: { regression: { max_drop: drop } } };
  const counts: Record<Classification, number> = {
    pass: 0,
    regression: 0,
    inconclusive: 0,
    config_error: 0,
    harness_error: 0,
  };
  for await (const { classification } of verdicts(
    { old: old.draw, ...Object.fromEntries(others) },
    cases,
    old.trials ?? 1,
    spec,
    runs,
  )) {
    counts[classification]++;
  }
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, count / runs]));
}

/** Cases whose scores have a given true mean: `(mean) => subject`, with the trials of each. */
export const SHAPES: Record<string, [subject: (mean: number) => Subject, trials: number]> = {
  "pass/fail": [coin, 1],
  "3 trials": [coin, 3],
  graded: [(mean) => (random) => Math.floor(10 * random() ** (1 / mean - 1) + random()) / 10, 1],
  "graded, rare zeros": [(mean) => (random) => (random() < 0.04 ? 0 : mean / 0.96), 1],
};

/** How often the interval of `overall_score` holds the true mean: on average over rates and sizes, and at worst. */
export async function coverage(shape: string, sizes: number[], runs: number): Promise<{ mean: number; least: number }> {
  const [subject, trials] = SHAPES[shape] as (typeof SHAPES)[string];
  const shares: number[] = [];
  for (const mean of [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95]) {
    for (const cases of sizes) {
      let covered = 0;
      for await (const { candidates } of verdicts({ only: subject(mean) }, cases, trials, {}, runs)) {
        const [low = NaN, high = NaN] = candidates[0]?.scores[0]?.interval ?? [];
        if (low <= mean && mean <= high) covered++;
      }
      shares.push(covered / runs);
    }
  }
  return { mean: shares.reduce((sum, share) => sum + share) / shares.length, least: Math.min(...shares) };
}

/** Whole runs with `--early-stop` on 2,000 cases, each in another order: the median cases run, and how often it errs. */
export async function stopEarly(
  score: number,
  threshold: number,
  runs: number,
): Promise<{ median: number; wrong: number }> {
  const rows = Array.from({ length: 2000 }, (_, at) => ({
    id: `c${at}`,
    input: "",
    expected: "a",
    output: at < Math.round(score * 2000) ? "a" : "b",
  }));
  const plan = await planOf(rows, { thresholds: { overall_score: threshold } });
  const opened = await unfinishedRecord(plan);
  const whole = await runPlan(plan, opened, { journal: memoryJournal() });
  const sizes: number[] = [];
  let wrong = 0;
  for (let run = 0; run < runs; run++) {
    // The suite's name seeds the order.
    const seeded = { ...plan, evaluation: { ...plan.evaluation, name: `run ${run}` }, options: { earlyStop: true } };
    const { verdict, earlyStop } = await runPlan(seeded, opened, { journal: memoryJournal() });
    sizes.push(earlyStop?.ran ?? rows.length);
    if (verdict !== whole.verdict) wrong++;
  }
  return { median: sizes.sort((a, b) => a - b)[runs >> 1] as number, wrong: wrong / runs };
}

async function printTable<Row>(
  header: string[],
  rows: Row[],
  cells: (row: Row) => AsyncIterable<string>,
): Promise<void> {
  const lines = [header];
  for (const row of rows) lines.push(await Array.fromAsync(cells(row)));
  console.log(`${table(lines)}\n`);
}

if (import.meta.main) {
  const runs = Number(process.argv[2] ?? 1000);
  const sizes = [20, 100, 1000];
  const bySize = sizes.map((cases) => `${cases} cases`);
  const percent = (share = NaN): string => `${(share * 100).toFixed(1)}%`;
  const subjects = Object.keys(SUBJECTS).map((subject) => ({ subject, rivals: 1 }));

  await printTable(
    ["unchanged: regression / inconclusive", ...bySize],
    [...subjects, { subject: "graded, skewed", rivals: 3 }],
    async function* (row) {
      yield row.rivals > 1 ? `${row.subject}, ${row.rivals} candidates` : row.subject;
      for (const cases of sizes) {
        const { regression, inconclusive } = await classify({ ...row, cases }, runs);
        yield `${percent(regression)} / ${percent(inconclusive)}`;
      }
    },
  );
  await printTable(["a drop of max_drop passes, at 0.02 / 0.1", ...bySize], subjects, async function* (row) {
    yield row.subject;
    for (const cases of sizes) {
      const passes = async (drop: number): Promise<string> =>
        percent((await classify({ ...row, cases, drop }, runs)).pass);
      yield `${await passes(0.02)} / ${await passes(0.1)}`;
    }
  });
  await printTable(["scores", "mean coverage", "least"], Object.keys(SHAPES), async function* (shape) {
    const { mean, least } = await coverage(shape, [5, 10, 20, 50, 100, 300], runs / 2);
    yield* [shape, percent(mean), percent(least)];
  });
  const distances: [number, number][] = [
    [0.6, 0.5],
    [0.4, 0.5],
    [0.8, 0.9],
    [0.72, 0.7],
    [0.7, 0.7],
    [0.6995, 0.7],
  ];
  await printTable(
    ["score", "threshold", "median cases run", "other verdict"],
    distances,
    async function* ([score, threshold]) {
      const { median, wrong } = await stopEarly(score, threshold, runs / 2);
      yield* [String(score), String(threshold), String(median), percent(wrong)];
    },
  );
}
