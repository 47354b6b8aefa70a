import { join } from "node:path";
import type { CaseResult } from "../core/model/result.ts";
import { hasChangedJudge } from "../engine/verdict/stale-verdicts.ts";
import { FailurePicker, pickFailures } from "../reports/failures.ts";
import { MARKDOWN_FAILURES } from "../reports/markdown.ts";
import { readResults, type StoredRun } from "../storage/folder/folder.ts";
import type { Calibrated, CalibrationRequest } from "../suites/calibrate-suite.ts";
import type { Inspection } from "../suites/inspect-suite.ts";
import type { Observer, SuiteSource } from "../suites/run-suite.ts";
import type { SuiteOptions } from "../suites/suite-options.ts";

/** What a command wants done with each suite. Tasks and events are plain data: an eval file has its own process. */
export interface Task {
  action: "run" | "validate" | "estimate";
  options: SuiteOptions;
  /** The command's working folder, for a child process. */
  startedIn?: string;
  /** Runs one judge over labelled rows, in place of the suite. */
  calibration?: CalibrationRequest;
  /** The one suite that is meant, when a flag names a run of it. */
  suite?: string;
  /** Work from a layer above this one, in place of the action. `module` is a path under src/ that exports `perform`. */
  delegate?: { module: string; input: unknown };
}

export type Delegate<Input> = (
  input: Input,
  source: SuiteSource,
  signal: AbortSignal,
  tell: (line: string) => void,
) => Promise<void>;

export type SuiteEvent =
  | { type: "started"; suite: string; total: number }
  | { type: "result"; status: CaseResult["status"]; earlier: boolean }
  | { type: "finished"; run: StoredRun; failures: CaseResult[] }
  | { type: "inspected"; inspection: Inspection }
  | { type: "told"; line: string }
  | ({ type: "calibrated" } & Calibrated);

export type Emit = (event: SuiteEvent) => void;

/** An action ends with a `finished`, `inspected` or `calibrated` event, unless the task is for another suite. */
export async function performTask(task: Task, source: SuiteSource, emit: Emit, observer: Observer = {}): Promise<void> {
  if ((task.suite ?? source.name) !== source.name) return;
  if (task.calibration) {
    const { calibrateSuite } = await import("../suites/calibrate-suite.ts");
    const calibrated = await calibrateSuite(source, task.calibration, task.options, {
      signal: observer.signal,
      onPlan: (total) => emit({ type: "started", suite: source.name, total }),
      onResult: ({ status }) => emit({ type: "result", status, earlier: false }),
    });
    return emit({ type: "calibrated", ...calibrated });
  }
  if (task.delegate) {
    const { perform } = await loadDelegate(task.delegate.module);
    const { signal = new AbortController().signal } = observer;
    return perform(task.delegate.input as never, source, signal, (line: string) => emit({ type: "told", line }));
  }
  if (task.action !== "run") {
    const { inspectSuite } = await import("../suites/inspect-suite.ts");
    return emit({
      type: "inspected",
      inspection: await inspectSuite(source, task.options, task.action === "estimate"),
    });
  }
  // The command line does without the engine while a child process works for it.
  const [{ runSuite }, { resultsDue }] = await Promise.all([
    import("../suites/run-suite.ts"),
    import("../engine/plan/candidates.ts"),
  ]);
  const picker = new FailurePicker(MARKDOWN_FAILURES);
  const run = await runSuite(source, task.options, {
    signal: observer.signal,
    onPlan(plan) {
      emit({ type: "started", suite: source.name, total: resultsDue(plan.entrants) });
      return observer.onPlan?.(plan);
    },
    onResult(result, earlier) {
      picker.add(result);
      emit({ type: "result", status: result.status, earlier });
      observer.onResult?.(result, earlier);
    },
  });
  // Which cases broke is known only now, and after a change of judge the picker may hold results that were replaced.
  const reread = hasChangedJudge(run.record.provenance) || run.record.candidates.some(({ comparison }) => comparison);
  const failures = reread ? pickFailures(run.record, () => readResults(run), MARKDOWN_FAILURES) : picker.failures;
  emit({ type: "finished", run, failures });
}

/** A single-file build holds only the modules that an import names, and does Definitions' tasks itself. */
function loadDelegate(module: string): Promise<{ perform: Delegate<never> }> {
  if (module === "runs/shards/with-suite.ts") return import("../suites/shards/with-suite.ts");
  return import(join(import.meta.dir, "..", module));
}

/** The budget is the whole command's, so each suite gets what those before it left. */
export function deductSpending({ options }: Task, { record }: StoredRun): void {
  if (options.budget === undefined) return;
  const spends = record.candidates.flatMap(({ spend }) => Object.values(spend));
  options.budget = Math.max(0, options.budget - spends.reduce((sum, { eur }) => sum + (eur ?? Infinity), 0));
}
