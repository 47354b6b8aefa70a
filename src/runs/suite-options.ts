import { join } from "node:path";
import { ProofmarkError } from "../core/errors.ts";
import { hashOf } from "../core/hash.ts";
import type { Narrowing } from "../core/run.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import { restoreNames } from "../engine/masking/names.ts";
import type { Overrides, PlanOptions } from "../engine/options.ts";
import { baselineAt } from "./baseline-file.ts";
import { CaseFile } from "./case-file.ts";
import { casesPath, findRun, latestRun, type RunFolder, readResults } from "./folder.ts";
import { runToResume } from "./resume.ts";

export const CACHE_DIR = join(".proofmark", "cache");

/** A run's id or folder, or `true` for the suite's latest. */
type RunReference = string | true;

/** The flags of `proofmark run`, as plain data that can cross into a test runner's process. */
export interface SuiteOptions extends Overrides {
  out?: string;
  /** Shared by the runs of one command. */
  batch?: string;
  candidate?: string[];
  case?: string[];
  tag?: string[];
  failed?: RunReference;
  resume?: RunReference;
  rescore?: RunReference;
  concurrency?: number;
  /** When the whole gate times out, in epoch milliseconds. */
  deadline?: number;
  cache?: boolean;
  budget?: number;
  baselineRef?: string;
  withoutBaseline?: boolean;
  earlyStop?: boolean;
}

interface Resolved extends Disposable {
  plan: PlanOptions;
  resumed?: RunFolder;
  baselineRef?: string;
}

/** Looks up the earlier runs that the options name. A resumed or rescored run lends its own flags. */
export function resolveOptions(evaluation: Evaluation, out: string, options: SuiteOptions): Resolved {
  const suite = evaluation.name;
  const earlier = (reference: RunReference | undefined): RunFolder | undefined => {
    if (reference === undefined) return undefined;
    const run = reference === true ? latestRun(out, suite) : findRun(out, reference);
    if (run.record.suite === suite) return { ...run, record: JSON.parse(restoreNames(JSON.stringify(run.record))) };
    throw new ProofmarkError("run_not_found", `Run ${run.record.id} is of the suite ${run.record.suite}, not ${suite}`);
  };
  const resumed =
    options.resume === true ? earlier(runToResume(out, evaluation, options.batch)?.folder) : earlier(options.resume);
  const rescored = earlier(options.rescore ?? (resumed?.record.provenance.rescored as string | undefined));
  const model = (resumed ?? rescored)?.record;
  const { judgeModel: earlierJudge, ...inherited } = (model?.provenance.overrides ?? {}) as Overrides;

  const asked = {
    candidates: options.candidate,
    cases: options.case,
    tags: options.tag,
    failed: earlier(options.failed)?.record.id,
  };
  const narrowed: Narrowing | undefined = Object.values(asked).some(Boolean) ? asked : model?.narrowed;
  if (resumed && hashOf(narrowed) !== hashOf(resumed.record.narrowed)) {
    throw new ProofmarkError("run_changed", `Run ${resumed.record.id} was narrowed differently`);
  }
  const failedRun = earlier(options.failed ?? narrowed?.failed);
  const baselineRef = options.baselineRef ?? (resumed?.record.provenance.baselineRef as string | undefined);
  const transcripts = rescored && new CaseFile(casesPath(rescored.folder), false);
  return {
    resumed,
    baselineRef,
    plan: {
      trials: options.trials ?? inherited.trials,
      judgeModel: options.judgeModel ?? earlierJudge,
      subjectVersion: options.subjectVersion ?? inherited.subjectVersion,
      recorded: options.recorded ?? inherited.recorded,
      narrowed,
      failedIds: failedRun && idsNotPassed(failedRun),
      rescore: rescored && transcripts && { record: rescored.record, find: (key) => transcripts.find(key) },
      readBaseline: baselineRef === undefined ? undefined : baselineAt(baselineRef),
      withoutBaseline: options.withoutBaseline ?? resumed?.record.provenance.withoutBaseline === true,
      // A resumed run holds a result for every case that it began with, so it goes on to the end.
      earlyStop: options.earlyStop && !resumed,
      concurrency: options.concurrency,
      cacheDir: options.cache === false ? undefined : CACHE_DIR,
      budgetEur: options.budget,
    },
    [Symbol.dispose]: () => transcripts?.close(),
  };
}

function idsNotPassed(run: RunFolder): Set<string> {
  const ids = new Set<string>();
  for (const { id, status } of readResults(run)) if (status !== "passed") ids.add(id);
  if (ids.size === 0) {
    throw new ProofmarkError("no_cases", `No case failed in run ${run.record.id}`, { hint: "Run without --failed." });
  }
  return ids;
}
