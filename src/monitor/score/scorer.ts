import { setImmediate as nextTurn } from "node:timers/promises";
import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import { type ProofmarkError, storeError, toProofmarkError } from "../../core/errors.ts";
import type { CallContext } from "../../core/model/spend.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { redact } from "../../core/util/redact.ts";
import {
  Budget,
  type CaseCheck,
  type Checklist,
  checkHashesOf,
  type Evaluation,
  prepareChecks,
  scoreCase,
} from "../../engine/index.ts";
import type { CheckSpec } from "../../evaluators/entry.ts";
import type { Pricing } from "../ingest/otlp/assemble.ts";
import type { NumberedSample, TrafficSample, UnmaskedResults } from "../ingest/sample.ts";
import { type HashesByCheck, resultsBeforeMasking, withUnmaskedResult } from "../ingest/unmasked.ts";
import type { JudgeSpend } from "../state.ts";
import { CONCURRENCY, JudgePool } from "./judge-pool.ts";
import { observationOf, type ScoredSample, seriesOfCheck } from "./observation.ts";
import { callsModel, type SkippedCheck, type SkipReason, skipReasonOf } from "./skip-reasons.ts";

/** What a Monitor needs to know about the checks. It is plain data, so it can be sent to another thread. */
export interface CheckSummary {
  /** The hash of each series' check. It changes whenever that check's scores could. */
  identities: Record<string, string>;
  /** The same hashes, as the first release stored them. */
  formerIdentities: Record<string, string>;
  /** The series that come from a judge. */
  judges: string[];
  /** The checks that need an expected answer or a baseline, which traffic seldom has. */
  usuallySkipped: SkippedCheck[];
}

/** A sample with the checks that can run on it. */
interface PreparedSample {
  ref: number;
  sample: TrafficSample;
  /** The sample's output, with its cost where that is known. */
  transcript: Transcript;
  checks: CaseCheck[];
  skipped: SkippedCheck[];
  /** Set when a check's parameters could not be filled from the sample. */
  error?: ProofmarkError;
}

const SAVE_EVERY_MS = 1000;
/** Pure checks never wait, so scoring must pause to let timers, signals and requests through. */
const PAUSE_EVERY_MS = 10;

/**
 * Runs an Evaluation's checks on traffic, with the engine's `scoreCase`. It skips the checks that a sample lacks data
 * for.
 */
export class Scorer implements CheckSummary {
  readonly identities: CheckSummary["identities"];
  readonly formerIdentities: CheckSummary["formerIdentities"];
  readonly judges: CheckSummary["judges"];
  readonly usuallySkipped: CheckSummary["usuallySkipped"];
  private readonly hashes: HashesByCheck;

  private constructor(
    private readonly checklist: Checklist,
    readonly pricing: Pricing,
    private readonly limits: MonitorSettings["judge_budget"],
    judgeModel: string | undefined,
  ) {
    const { suite } = checklist;
    const { evaluatorHashes = {}, formerHashes } = checkHashesOf({ checklist, judgeModel });
    const bySeries = (hashes: HashesByCheck): Record<string, string> =>
      Object.fromEntries(Object.entries(hashes).map(([name, hash]) => [seriesOfCheck(name), hash]));
    this.hashes = evaluatorHashes;
    this.identities = bySeries(evaluatorHashes);
    this.formerIdentities = bySeries({ ...evaluatorHashes, ...formerHashes });
    this.judges = suite
      // A check whose parameters come from a sample is not prepared yet, so its declaration gives its cost.
      .filter(({ check, spec }) => (check ?? spec.declaration.traits?.(spec.params))?.cost === "judge")
      .map(({ name }) => seriesOfCheck(name));
    this.usuallySkipped = suite.flatMap(({ name, check }): SkippedCheck[] =>
      (check?.needs ?? []).flatMap((need) => (need === "expected" || need === "baseline" ? [[name, need]] : [])),
    );
  }

  static async create(evaluation: Evaluation, settings: MonitorSettings, cacheDir?: string): Promise<Scorer> {
    const { scope, concurrency = CONCURRENCY } = evaluation;
    const { checklist, gateway, judgeModel } = await prepareChecks(evaluation, { concurrency, cacheDir });
    const pricing = { eurPerUsd: scope.config.exchange_rate.eur_per_usd, costEur: gateway.costEur };
    return new Scorer(checklist, pricing, settings.judge_budget, judgeModel);
  }

  get summary(): CheckSummary {
    const { identities, formerIdentities, judges, usuallySkipped } = this;
    return { identities, formerIdentities, judges, usuallySkipped };
  }

  /** Runs the checks that call no model on a sample that is not masked yet. `include` narrows them. */
  async checkUnmasked(
    sample: TrafficSample,
    include = (_spec: CheckSpec): boolean => true,
  ): Promise<UnmaskedResults["results"]> {
    const { checks, transcript } = await this.prepare(0, sample);
    const included = checks.filter(({ check }) => include(check.spec));
    return resultsBeforeMasking(included, sample, transcript, this.hashes);
  }

  /**
   * Scores samples in order, and adds the cost of model calls to `spend`. After a second it returns those that it has
   * scored, which are at least one, so that the caller can save them and a crash loses little.
   */
  async score(samples: Iterable<NumberedSample>, spend: JudgeSpend, signal: AbortSignal): Promise<ScoredSample[]> {
    const pool = new JudgePool(new Budget(this.limits, spend), signal);
    const deadline = Date.now() + SAVE_EVERY_MS;
    let pauseAt = Date.now() + PAUSE_EVERY_MS;
    const results: (ScoredSample | Promise<ScoredSample>)[] = [];
    for (const [ref, sample] of samples) {
      if (Date.now() > pauseAt) {
        await nextTurn();
        pauseAt = Date.now() + PAUSE_EVERY_MS;
      }
      const prepared = await this.prepare(ref, sample);
      const calls = prepared.checks.filter(callsModel).length;
      const refusal = calls > 0 ? await pool.waitForRoom(calls) : undefined;
      if (signal.aborted) break;
      // During an outage the batch runs to its end without the model. Each new batch would wait for the model to fail
      // again, and that would hold up the alerts of the other checks.
      if (results.length > 0 && Date.now() > deadline && !(await pool.isDownOnceIdle())) break;
      if (refusal) results.push(await scoreWithoutModel(prepared, refusal, pool.call));
      else if (calls > 0) results.push(pool.run(calls, (call) => scoreSample(prepared, call)));
      else results.push(await scoreSample(prepared, pool.call));
    }
    const scored = await Promise.all(results);
    signal.throwIfAborted();
    return scored;
  }

  private async prepare(ref: number, sample: TrafficSample): Promise<PreparedSample> {
    const { model, output, time } = sample;
    const price =
      model !== undefined && output.usage ? await this.pricing.costEur(model, output.usage, { time }) : undefined;
    const transcript = { ...output, costEur: output.costEur ?? price };
    const skipped: SkippedCheck[] = [];
    const { all, error } = await this.checksFor(sample);
    const restore = (caseCheck: CaseCheck): CaseCheck | undefined => withUnmaskedResult(caseCheck, sample, this.hashes);
    // A failed request says nothing about quality, but its partial answer can still leak personal data or a secret.
    if (output.error !== null) {
      const leakChecks = all.filter(
        (caseCheck) => caseCheck.check.spec.declaration.masks && !skipReasonOf(caseCheck, sample, transcript),
      );
      return {
        ref,
        sample,
        transcript,
        checks: leakChecks.flatMap((caseCheck) => restore(caseCheck) ?? []),
        skipped,
        error,
      };
    }
    for (const { name, check } of this.checklist.suite) {
      if (!check && !error && !all.some((caseCheck) => caseCheck.name === name)) skipped.push([name, "column"]);
    }
    const checks = all.flatMap((caseCheck) => {
      const reason = skipReasonOf(caseCheck, sample, transcript);
      const restored = reason ? undefined : restore(caseCheck);
      if (!restored) skipped.push([caseCheck.name, reason ?? "masked"]);
      return restored ?? [];
    });
    return { ref, sample, transcript, checks, skipped, error };
  }

  /** A sample that cannot fill one check's parameters still gets the checks whose parameters are fixed. */
  private async checksFor(sample: TrafficSample): Promise<{ all: CaseCheck[]; error?: ProofmarkError }> {
    try {
      return { all: await this.checklist.checksFor(sample) };
    } catch (thrown) {
      const fixed = this.checklist.suite.flatMap(({ name, check }) => (check ? [{ name, check }] : []));
      const all = fixed.sort((a, b) => Number(callsModel(a)) - Number(callsModel(b)));
      const error = toProofmarkError(thrown, "evaluator_failed");
      return error.code === "unknown_variable" ? { all } : { all, error };
    }
  }
}

async function scoreSample(prepared: PreparedSample, call: CallContext): Promise<ScoredSample> {
  const { ref, sample, transcript, checks, skipped } = prepared;
  const graded = checks.length > 0 ? await scoreCase(checks, { testCase: sample, transcript, call }) : undefined;
  const scores = graded?.scores ?? [];
  const error = prepared.error ?? graded?.error;
  const failedHard = scores.some(({ failHard, passed }) => failHard && passed === false);
  return {
    observation: observationOf(ref, sample, scores, transcript.costEur),
    skipped,
    ranAllChecks: checks.length > 0 && transcript.error === null && !failedHard,
    error: error && { ...storeError(error), message: redact(error.message) },
  };
}

async function scoreWithoutModel(
  prepared: PreparedSample,
  reason: SkipReason,
  call: CallContext,
): Promise<ScoredSample> {
  const checks = prepared.checks.filter((caseCheck) => !callsModel(caseCheck));
  const refused = prepared.checks.filter(callsModel).map(({ name }): SkippedCheck => [name, reason]);
  const scored = await scoreSample({ ...prepared, checks, skipped: [...prepared.skipped, ...refused] }, call);
  return { ...scored, ranAllChecks: false };
}
