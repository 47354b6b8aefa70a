import { resolve } from "node:path";
import { type Evaluation, type PlanOptions, rescoreFinder } from "../engine/index.ts";
import { baselineAt } from "../storage/folder/baseline-file.ts";
import { CaseFile } from "../storage/folder/case-file.ts";
import { casesPath } from "../storage/folder/folder.ts";
import type { EarlierRuns } from "./earlier-runs.ts";
import { retryOptions } from "./retry.ts";
import { spentByOthers } from "./spending.ts";
import { CACHE_DIR, type SuiteOptions } from "./suite-options.ts";

/** The options as the engine takes them. Dispose of the result after the run, since a rescore holds a file open. */
export function toPlanOptions(
  evaluation: Evaluation,
  options: SuiteOptions,
  { resumed, rescored, retried, overrides, narrowed, baselineRef }: EarlierRuns,
): PlanOptions & Disposable {
  const retry = retried && retryOptions(retried, evaluation, narrowed?.candidates);
  const transcripts = rescored && new CaseFile(casesPath(rescored.folder), "read");
  return {
    ...overrides,
    ...retry,
    narrowed,
    rescore: transcripts && { record: rescored.record, find: rescoreFinder(transcripts, evaluation.subject.kind) },
    readBaseline: baselineRef === undefined ? undefined : baselineAt(baselineRef),
    withoutBaseline: options.withoutBaseline ?? resumed?.record.provenance.withoutBaseline === true,
    // A resumed run holds a result for every case that it began with, so it goes on to the end.
    earlyStop: options.earlyStop && !resumed,
    concurrency: options.concurrency,
    cacheDir: resolve(CACHE_DIR),
    bypassCache: options.cache === false,
    budgetEur: options.budget,
    spentEur: spentByOthers(options, resumed?.record.id),
    [Symbol.dispose]: () => transcripts?.close(),
  };
}
