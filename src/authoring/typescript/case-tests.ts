import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { guardThread } from "../../core/user-code/thread-watchdog.ts";
import { isAllowedByGates, type Plan } from "../../engine/index.ts";
import { explainFailureForCli } from "../../reports/failures.ts";
import { printRun, resultsFolderLine } from "../../reports/print.ts";
import { sanitize, sanitizeLine } from "../../reports/sanitize.ts";
import { reasonSentence, resultLine } from "../../reports/sentences.ts";
import type { StoredRun } from "../../storage/folder/folder.ts";
import { isRecorded } from "../../subjects/index.ts";
import type { SuiteContext, SuiteSource } from "../../suites/run-suite.ts";
import { runWithFailures } from "../run-with-failures.ts";
import type { TestRunner } from "./test-runner.ts";

interface FinishedRun {
  run: StoredRun;
  /** The failures that the printed report shows. */
  failures: CaseResult[];
  plan?: Plan;
  /** All results that did not pass, by case id, without their transcripts. */
  notPassed: Map<string, CaseResult[]>;
}

interface CaseTest {
  id: string;
  candidate?: string;
}

/**
 * Registers one test for each candidate and case. The first of them runs the whole suite, concurrently, after the
 * file's hooks. Each then reports its own case, since only the verdict can say whether a threshold allows a failure.
 */
export function registerCaseTests(source: SuiteSource, runner: TestRunner): void {
  const name = sanitizeLine(source.name);
  const shared = runner.shareRun(source.name, (signal) => runWholeSuite(source, signal));
  let hasFailedTest = false;
  const addTest = (title: string, findFailure: (finished: FinishedRun) => string | undefined): void =>
    runner.test(sanitizeLine(title), async () => {
      const failure = findFailure(await shared.fromTest());
      hasFailedTest ||= failure !== undefined;
      if (failure !== undefined) throw errorWithoutStack(failure);
    });
  runner.describe(name, async () => {
    // The cases may not be known yet, for example because a hook writes the dataset. One test then stands for them all.
    const tests = await listTests(source).catch(() => []);
    if (tests.length === 0)
      addTest("runs", ({ run: { record } }) => (record.verdict === "fail" ? reasonsOf(record) : undefined));
    for (const test of tests) {
      const title = test.candidate === undefined ? test.id : `${test.candidate} > ${test.id}`;
      addTest(title, (finished) => failureOf(test, finished));
    }
  });
  let isPrinted = false;
  runner.afterTests(name, async () => {
    const { run, failures } = await shared.fromHook();
    if (!isPrinted) printRun(run.record, failures, resultsFolderLine(run), {});
    isPrinted = true;
    const isReported = hasFailedTest && !runner.listsVerdictAsTest;
    if (run.record.verdict === "fail" && !isReported) throw errorWithoutStack(reasonsOf(run.record));
  });
}

async function listTests(source: SuiteSource): Promise<CaseTest[]> {
  const { dataset, candidates, subject } = await source.load();
  const tests = new Map<string, CaseTest>();
  const named = candidates.length > 0 ? candidates.map(({ name }) => name) : [undefined];
  for await (const batch of dataset.cases()) {
    for (const { id, model } of batch) {
      const owners = isRecorded(subject) ? [candidates.find((each) => each.model === model)?.name ?? model] : named;
      for (const candidate of owners) tests.set(`${candidate}\0${id}`, { candidate, id });
    }
  }
  return [...Map.groupBy(tests.values(), ({ candidate }) => candidate).values()].flat();
}

/** Signals are left to the runner. A handler of ours could not run while an agent spins, so Ctrl-C would do nothing. */
async function runWholeSuite(source: SuiteSource, signal: AbortSignal): Promise<FinishedRun> {
  using _guard = guardThread(resultLine({ suite: source.name, classification: "harness_error" }));
  const notPassed: FinishedRun["notPassed"] = new Map();
  let plan: Plan | undefined;
  const context: SuiteContext = {
    signal,
    onPlan(made) {
      plan = made;
    },
    onResult(result) {
      // A case that is judged again, or whose check goes wrong late, gets a second result in place of its first.
      const others = notPassed.get(result.id)?.filter((each) => keyOf(each) !== keyOf(result));
      if (result.status !== "passed") notPassed.set(result.id, [...(others ?? []), { ...result, transcript: null }]);
      else if (others) notPassed.set(result.id, others);
    },
  };
  const finished = await runWithFailures(source, {}, context);
  return { ...finished, plan, notPassed };
}

/** Why a case's test fails, if it does. A failure that a met threshold allows is only printed. */
function failureOf({ id, candidate }: CaseTest, { run: { record }, plan, notPassed }: FinishedRun): string | undefined {
  if (!plan || record.candidates.length === 0) return reasonsOf(record);
  const own = notPassed.get(id)?.filter((result) => result.candidate === (candidate ?? result.candidate)) ?? [];
  const lines = own.flatMap(explainFailureForCli).join("\n");
  if (own.some((result) => !isAllowedByGates(plan, record, result))) return lines;
  if (own.length > 0) {
    console.warn(sanitize(`${id} failed, within a threshold that was met:\n${lines}`).replaceAll("\n", "\n  │ "));
  }
  return undefined;
}

function reasonsOf(record: RunRecord): string {
  return record.reasons.map((reason) => reasonSentence(reason, record)).join("\n");
}

/** With a stack, the runner would show our source, which says nothing about the case. */
function errorWithoutStack(message: string): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  const error = new Error(sanitize(message));
  Error.stackTraceLimit = limit;
  return error;
}
