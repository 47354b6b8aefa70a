import { kindOfError, ProofmarkError, storeError } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { newRunId } from "../core/model/run-id.ts";
import { realNow, steadyNow } from "../core/util/real-time.ts";
import { plural } from "../core/util/text.ts";
import { type ExecuteOptions, execute } from "./execute/execute.ts";
import { erroredIfUnreadable } from "./masking/results.ts";
import { totalResults } from "./plan/candidates.ts";
import type { Plan } from "./plan/plan.ts";
import { provenanceOf, SOFTWARE_VERSIONS } from "./plan/provenance.ts";
import { EARLY_STOP_RISK, EarlyStop, type SettledThresholds } from "./verdict/early-stop.ts";
import { JudgeModels } from "./verdict/judge-models.ts";
import type { VerdictRules } from "./verdict/rules.ts";
import { discardStaleVerdicts } from "./verdict/stale-verdicts.ts";
import { VerdictBuilder } from "./verdict/verdict.ts";

/** The record of a run that an error kept from reaching a verdict. It counts as a failure. */
export function failedRun(suite: string, error: ProofmarkError, known: Partial<RunRecord> = {}): RunRecord {
  const outcome: Pick<RunRecord, "verdict" | "classification" | "reasons"> = {
    verdict: "fail",
    classification: kindOfError(error.code).classification,
    reasons: [storeError(error)],
  };
  const blank: RunRecord = {
    format: 1,
    id: newRunId(suite),
    suite,
    ...outcome,
    candidates: [],
    notes: [],
    startedAt: new Date(realNow()).toISOString(),
    durationMs: 0,
    provenance: SOFTWARE_VERSIONS,
  };
  return { ...blank, ...known, ...outcome };
}

/** The record to store before the first case, so that a run which is killed reads as a failure, and can be resumed. */
export async function unfinishedRecord(plan: Plan): Promise<RunRecord> {
  const { name, file, baseline } = plan.evaluation;
  return failedRun(name, new ProofmarkError("run_unfinished", "The run has not finished"), {
    baseline,
    notes: plan.notes,
    narrowed: plan.options.narrowed,
    file,
    provenance: await provenanceOf(plan),
  });
}

/** Counts each of a run's results once, in any order, and completes its record. */
export class RunTally {
  private readonly builder: VerdictBuilder;
  readonly judges = new JudgeModels();

  constructor(private readonly rules: VerdictRules) {
    this.builder = new VerdictBuilder(rules);
  }

  /** Returns the result as it was counted, which differs if a masked secret made it unusable. */
  add(stored: CaseResult): CaseResult {
    const result = erroredIfUnreadable(stored, this.rules.gates);
    this.builder.add(result);
    this.judges.add(result);
    return result;
  }

  /** Decides the verdict, and returns the final record. `settled` holds the thresholds that an early stop decided. */
  close(initialRecord: RunRecord, durationMs: number, settled?: SettledThresholds): RunRecord {
    const notesOnJudges = this.judges.mixed.map(
      ([judge, models]) => `The verdicts of "${judge}" came from several models: ${models.join(", ")}.`,
    );
    return {
      ...initialRecord,
      ...this.builder.decide(settled),
      notes: [...initialRecord.notes, ...notesOnJudges],
      durationMs: Math.round(durationMs),
      provenance: { ...initialRecord.provenance, ...this.rules.gateway.provenance?.(), judgedBy: this.judges.judgedBy },
    };
  }
}

type RunOptions = Omit<ExecuteOptions, "onResult"> & Partial<Pick<ExecuteOptions, "onResult">>;

/**
 * Executes a plan and decides its verdict. `initialRecord` comes from `unfinishedRecord`. A journal that holds results
 * is resumed.
 */
export async function runPlan(plan: Plan, initialRecord: RunRecord, options: RunOptions): Promise<RunRecord> {
  const started = steadyNow();
  const first = await executeAndCount(plan, options);
  const notes = [...initialRecord.notes];
  if (first.resumed > 0) notes.push(`Resumed: ${plural(first.resumed, "finished case")} not run again.`);
  let { tally, earlyStop } = first;
  let { provenance } = initialRecord;
  if (await discardStaleVerdicts(plan, options.journal, first.resumed > 0 ? first.latestJudgeModels : undefined)) {
    notes.push("The judge has changed, so the cases with an earlier verdict were judged again.");
    provenance = { ...provenance, judgesChanged: tally.judges.mixed.map(([judge]) => judge) };
    // The caller has seen every result once, so the second execution reports only those that it replaces.
    const onResult: ExecuteOptions["onResult"] = (result, earlier) =>
      void (earlier || options.onResult?.(result, false));
    ({ tally, earlyStop } = await executeAndCount(plan, { ...options, onResult }));
  }
  const settled = earlyStop?.settled();
  if (plan.options.earlyStop && !settled) {
    notes.push(`Did not stop early: ${earlyStop?.whyNot() ?? "no mean score or pass rate has a threshold"}.`);
  }
  const record = tally.close(
    { ...initialRecord, notes, provenance },
    initialRecord.durationMs + steadyNow() - started,
    settled,
  );
  if (!settled) return record;
  const ran = record.candidates.reduce((sum, { cases }) => sum + cases.total, 0);
  return { ...record, earlyStop: { ran, of: totalResults(plan.gated), risk: EARLY_STOP_RISK } };
}

/**
 * What one execution of a plan gave. A run needs a second one if the model behind a judge turns out to have changed.
 */
interface Execution {
  tally: RunTally;
  earlyStop?: EarlyStop;
  /** How many results the journal already had. */
  resumed: number;
  /** For each judge, the model that answered most recently in this execution. */
  latestJudgeModels: CaseResult["judges"];
}

async function executeAndCount(plan: Plan, options: RunOptions): Promise<Execution> {
  const tally = new RunTally(plan);
  const earlyStop = plan.options.earlyStop ? await EarlyStop.create(plan) : undefined;
  let resumed = 0;
  let latestJudgeModels: CaseResult["judges"];
  let isRevised = false;
  await execute(plan, {
    cases: earlyStop && (() => earlyStop.cases()),
    ...options,
    onResult(stored, earlier) {
      const result = tally.add(stored);
      if (earlier) resumed++;
      else if (result.judges && !result.masked) latestJudgeModels = { ...latestJudgeModels, ...result.judges };
      earlyStop?.add(result);
      options.onResult?.(result, earlier);
    },
    onRevised(result) {
      isRevised = true;
      options.onResult?.(result, false);
    },
  });
  if (!isRevised) return { tally, earlyStop, resumed, latestJudgeModels };
  // A tally keeps only sums, so it cannot take back the result that was replaced. The early stop no longer holds either.
  const recounted = new RunTally(plan);
  for await (const result of options.journal.results()) recounted.add(result);
  return { tally: recounted, resumed, latestJudgeModels };
}
