import { type StoredError, storeError, toProofmarkError } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import { resultsDue } from "../engine/plan/candidates.ts";
import type { EstimateLine } from "../engine/plan/estimate.ts";
import { planRun } from "../engine/plan/plan.ts";
import { DEFAULT_OUT, readResults } from "../storage/folder/folder.ts";
import { runsOfSuite } from "../storage/folder/history.ts";
import type { SuiteSource } from "./run-suite.ts";
import { resolveOptions, type SuiteOptions } from "./suite-options.ts";

/** What is known about a suite without calling anything. */
export interface Inspection {
  suite: string;
  file?: string;
  error?: StoredError;
  candidates: string[];
  /** One for each case, candidate and trial. */
  results: number;
  estimate?: EstimateLine[];
}

const RUNS_CONSULTED = 10;

export async function inspectSuite(
  source: SuiteSource,
  options: SuiteOptions,
  withEstimate: boolean,
): Promise<Inspection> {
  const known = { suite: source.name, file: source.file };
  const out = options.out ?? DEFAULT_OUT;
  try {
    const evaluation = await source.load();
    using resolved = resolveOptions(evaluation, out, options);
    const plan = await planRun(evaluation, { ...resolved.plan, withoutBaseline: withEstimate });
    const estimator = withEstimate ? await import("../engine/plan/estimate.ts") : undefined;
    return {
      ...known,
      candidates: plan.entrants.map(({ name }) => name),
      results: resultsDue(plan.entrants),
      estimate: await estimator?.estimate(plan, earlierResults(out, evaluation)),
    };
  } catch (thrown) {
    const error = storeError(toProofmarkError(thrown));
    // Its checks were prepared before its rows were asked for, and there is no more to check here.
    const valid = error.code === "traffic_elsewhere" && !withEstimate;
    return { ...known, error: valid ? undefined : error, candidates: [], results: 0 };
  }
}

function earlierResults(out: string, evaluation: Evaluation): Iterable<Iterable<CaseResult>> {
  return runsOfSuite(out, evaluation)
    .values()
    .filter(({ record }) => record.candidates.length > 0)
    .take(RUNS_CONSULTED)
    .map((run) => readResults(run));
}
