import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { toEvaluation } from "../../src/authoring/definition.ts";
import { memoryJournal } from "../../src/engine/execute/journal.ts";
import { planRun } from "../../src/engine/plan/plan-run.ts";
import { runPlan, unfinishedRecord } from "../../src/engine/run.ts";
import { scopeAt } from "../support/grade.ts";

const SETTINGS = { seed: 20270102, numRuns: 150 };
const LETTERS = ["a", "b", "c"];

const bound = fc.option(fc.constantFrom(0, 0.25, 0.5, 0.7, 1), { nil: undefined });
const row = fc.record({
  letters: fc.subarray(LETTERS),
  tags: fc.subarray(["t"]),
  trial: fc.integer({ min: 1, max: 2 }),
});
const rows = fc.array(row, { minLength: 1, maxLength: 8 }).map((drawn) =>
  drawn.map(({ letters, tags, trial }, index) => ({
    id: `c${Math.floor(index / 2)}`,
    trial: trial + 2 * (index % 2),
    input: "q",
    tags,
    output: { final_text: `=${letters.join("")}` },
  })),
);
const check = (name) =>
  fc
    .record({ threshold: bound, weight: fc.constantFrom(1, 3), fail_hard: fc.constantFrom(false, false, false, true) })
    .map((rest) => ({ kind: "contains", name, params: { value: name }, ...rest }));
const gates = fc.record({
  evaluators: fc.tuple(...LETTERS.map(check)),
  thresholds: fc.record({ overall_score: bound }),
  metrics: bound.map((min) => [{ kind: "pass_rate", min }]),
});

async function decide(spec, given, journal = memoryJournal()) {
  const whole = { ...spec, subject: { kind: "system" }, dataset: { kind: "fixed", rows: given } };
  const plan = await planRun(toEvaluation({ kind: "evaluation", metadata: { name: "p" }, spec: whole }, scopeAt()));
  const { classification, reasons, candidates } = await runPlan(plan, await unfinishedRecord(plan), { journal });
  return { classification, reasons, candidates };
}

const replace = (given, index, output) =>
  given.map((each, at) => (at === index % given.length ? { ...each, output } : each));
const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), SETTINGS);

test("turning any case into an error never yields a pass", () =>
  holds(gates, rows, fc.nat(), async (spec, given, index) => {
    const { classification } = await decide(spec, replace(given, index, { final_text: "=abc", error: "down" }));
    expect(["regression", "harness_error"]).toContain(classification);
  }));

test("an outage is never a regression that a perfect answer would have avoided", () =>
  holds(gates, rows, fc.nat(), async (spec, given, index) => {
    const down = await decide(spec, replace(given, index, { final_text: "", error: "down" }));
    const perfect = await decide(spec, replace(given, index, "=abc"));
    if (perfect.classification === "pass") expect(down.classification).toBe("harness_error");
  }));

test("row order changes nothing", () =>
  holds(
    gates,
    rows.chain((given) => fc.tuple(fc.constant(given), fc.shuffledSubarray(given, { minLength: given.length }))),
    async (spec, [given, shuffled]) => {
      expect(await decide(spec, shuffled)).toEqual(await decide(spec, given));
    },
  ));

test("a better answer never turns a pass into a failure", () =>
  holds(gates, rows, fc.nat(), async (spec, given, index) => {
    if ((await decide(spec, given)).classification !== "pass") return;
    expect((await decide(spec, replace(given, index, "=abc"))).classification).toBe("pass");
  }));

test("a run resumed from any part of its results is decided the same", () =>
  holds(gates, rows, fc.nat(8), async (spec, given, kept) => {
    const [full, partial] = [memoryJournal(), memoryJournal()];
    const whole = await decide(spec, given, full);
    for (const result of [...full.results()].slice(0, kept)) partial.append(JSON.parse(JSON.stringify(result)), false);
    expect(await decide(spec, given, partial)).toEqual(whole);
  }));
