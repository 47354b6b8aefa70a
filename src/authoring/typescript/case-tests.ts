import { afterAll, describe, test } from "bun:test";
import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { guardThread } from "../../core/user-code/thread-watchdog.ts";
import type { Plan } from "../../engine/plan/plan.ts";
import { isExcused } from "../../engine/verdict/findings.ts";
import { objectionsTo } from "../../reports/failures.ts";
import { plain, plainLine } from "../../reports/plain.ts";
import { printRun, resultsLine } from "../../reports/print.ts";
import { reasonSentence, resultLine } from "../../reports/sentences.ts";
import { isRecorded } from "../../subjects/index.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { runWithFailures } from "../run-with-failures.ts";
import { NO_TIMEOUT, suiteRunner } from "./runner.ts";

type Finished = Awaited<ReturnType<typeof runWithFailures>>;

interface Outcome extends Finished {
  plan?: Plan;
  /** The results that did not pass, by case id, without their transcripts. */
  misses: Map<string, CaseResult[]>;
}

/**
 * One test for each candidate and case. The first of them runs the whole suite, concurrently, after the file's
 * hooks; each then reports its own case, since only the verdict can say whether a failure was allowed for.
 */
export function registerCaseTests(source: SuiteSource): void {
  let blamed = false;
  const { run, runInTest } = suiteRunner(source.name, (signal) => runWhole(source, signal));
  describe(plainLine(source.name), async () => {
    // A suite that can't be listed yet, say because a hook writes its dataset, gets one test for all its cases.
    const slots = await listSlots(source).catch(() => []);
    if (slots.length === 0) test.serial("runs", async () => void (await runInTest()), NO_TIMEOUT);
    for (const { candidate, id } of slots) {
      const report = async (): Promise<void> => {
        const problem = problemOf(await runInTest(), id, candidate);
        blamed ||= problem !== undefined;
        if (problem !== undefined) throw bare(problem);
      };
      test.serial(plainLine(candidate === undefined ? id : `${candidate} > ${id}`), report, NO_TIMEOUT);
    }
  });
  // Outside the describe, so that a `test.only` elsewhere in the file cannot leave the suite unrun and green.
  afterAll(async () => {
    const { run: stored, failures } = await run();
    const { record } = stored;
    printRun(record, failures, resultsLine(stored), {});
    if (record.verdict === "fail" && !blamed) throw bare(reasonsOf(record));
  }, NO_TIMEOUT);
}

async function listSlots(source: SuiteSource): Promise<{ candidate?: string; id: string }[]> {
  const { dataset, candidates, subject } = await source.load();
  const slots = new Map<string, { candidate?: string; id: string }>();
  const named = candidates.length > 0 ? candidates.map(({ name }) => name) : [undefined];
  for await (const batch of dataset.cases()) {
    for (const { id, model } of batch) {
      const owners = isRecorded(subject) ? [candidates.find((each) => each.model === model)?.name ?? model] : named;
      for (const candidate of owners) slots.set(`${candidate}\0${id}`, { candidate, id });
    }
  }
  return [...Map.groupBy(slots.values(), ({ candidate }) => candidate).values()].flat();
}

/** Signals are left to the runner: a handler of ours could not run while an agent spins, and Ctrl-C would do nothing. */
async function runWhole(source: SuiteSource, signal: AbortSignal): Promise<Outcome> {
  using _guard = guardThread(resultLine({ suite: source.name, classification: "harness_error" }));
  const misses: Outcome["misses"] = new Map();
  let plan: Plan | undefined;
  const finished = await runWithFailures(
    source,
    {},
    {
      signal,
      onPlan(made) {
        plan = made;
      },
      onResult(result) {
        // A case that is judged again, or whose check goes wrong late, gets a second result in place of its first.
        const others = misses.get(result.id)?.filter((miss) => keyOf(miss) !== keyOf(result));
        if (result.status !== "passed") misses.set(result.id, [...(others ?? []), { ...result, transcript: null }]);
        else if (others) misses.set(result.id, others);
      },
    },
  );
  return { ...finished, plan, misses };
}

function problemOf({ run: { record }, plan, misses }: Outcome, id: string, candidate?: string): string | undefined {
  if (!plan || record.candidates.length === 0) return reasonsOf(record);
  const own = misses.get(id)?.filter((result) => result.candidate === (candidate ?? result.candidate)) ?? [];
  const lines = own.flatMap(objectionsTo).join("\n");
  if (own.some((result) => !isExcused(plan, record, result))) return lines;
  if (own.length > 0) {
    console.warn(plain(`${id} failed, within a threshold that was met:\n${lines}`).replaceAll("\n", "\n  │ "));
  }
  return undefined;
}

function reasonsOf(record: RunRecord): string {
  return record.reasons.map((reason) => reasonSentence(reason, record)).join("\n");
}

/** An error with no stack: the runner would show our source, which says nothing about the case. */
function bare(message: string): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  const error = new Error(plain(message));
  Error.stackTraceLimit = limit;
  return error;
}
