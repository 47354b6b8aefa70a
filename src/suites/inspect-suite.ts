import { type StoredError, storeError, toProofmarkError } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import { type EstimateLine, type Evaluation, planRun, totalResults } from "../engine/index.ts";
import { DEFAULT_OUT, readResults } from "../storage/folder/folder.ts";
import { runsOfSuite } from "../storage/folder/history.ts";
import { findEarlierRuns } from "./earlier-runs.ts";
import { toPlanOptions } from "./plan-options.ts";
import type { SuiteSource } from "./run-suite.ts";
import type { SuiteOptions } from "./suite-options.ts";

/** What `validate` and `estimate` find out about a suite, without calling anything. */
export interface Inspection {
  suite: string;
  file?: string;
  error?: StoredError;
  candidates: string[];
  /** How many results a run would have: one for each case, candidate and trial. */
  results: number;
  estimate?: EstimateLine[];
}

/** An estimate takes its token counts from the newest of this many earlier runs that has them. */
const MAX_EARLIER_RUNS = 10;

export async function inspectSuite(
  source: SuiteSource,
  options: SuiteOptions,
  withEstimate: boolean,
): Promise<Inspection> {
  const names = { suite: source.name, file: source.file };
  const out = options.out ?? DEFAULT_OUT;
  try {
    const evaluation = await source.load();
    using planOptions = toPlanOptions(evaluation, options, findEarlierRuns(evaluation, out, options));
    const plan = await planRun(evaluation, { ...planOptions, withoutBaseline: withEstimate });
    await plan.closeWorkers();
    const estimator = withEstimate ? await import("../engine/plan/estimate.ts") : undefined;
    return {
      ...names,
      candidates: plan.candidates.map(({ name }) => name),
      results: totalResults(plan.candidates),
      estimate: await estimator?.estimate(plan, earlierResults(out, evaluation)),
    };
  } catch (thrown) {
    const error = storeError(toProofmarkError(thrown));
    // Only the service has the rows of a traffic subject. Everything else about it has been validated by now.
    const valid = error.code === "traffic_elsewhere" && !withEstimate;
    return { ...names, error: valid ? undefined : error, candidates: [], results: 0 };
  }
}

function earlierResults(out: string, evaluation: Evaluation): Iterable<Iterable<CaseResult>> {
  return runsOfSuite(out, evaluation)
    .values()
    .filter(({ record }) => record.candidates.length > 0)
    .take(MAX_EARLIER_RUNS)
    .map((run) => readResults(run));
}
