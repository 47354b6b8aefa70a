import { setImmediate as pause } from "node:timers/promises";
import { type ProofmarkError, type StoredError, toProofmarkError } from "../../core/errors.ts";
import { atLeast } from "../../core/model/score.ts";
import type { Call } from "../../core/model/spend.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { redact } from "../../core/util/redact.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { scoreCase } from "../../engine/execute/score-case.ts";
import { Checklist, type Step } from "../../engine/plan/checklist.ts";
import { checkHashesOf } from "../../engine/plan/provenance.ts";
import type { CheckSpec } from "../../evaluators/entry.ts";
import { createGateway } from "../../gateway/index.ts";
import type { Pricing } from "../ingest/otlp/assemble.ts";
import { isMasking } from "../ingest/privacy.ts";
import type { Archived, Sample } from "../ingest/sample.ts";
import {
  asBeforeMasking,
  type CheckHashes,
  keyOfCheck,
  needsUnmasked,
  resultOf,
  type Unmasked,
} from "../ingest/unmasked.ts";
import type { Settings } from "../settings.ts";
import { type Observation, observationOf, scoreSeries } from "./observation.ts";
import { callsModel, type Lack, lackOf } from "./skip-reasons.ts";

export interface Scored {
  observation: Observation;
  leftOut: [check: string, reason: Lack][];
  /** Every check that could have met with an error was tried. */
  tried: boolean;
  /** Of a check that could not decide. */
  error?: StoredError;
}

/** What the checks that call a model have used today. */
export interface JudgeSpend {
  calls: number;
  eur: number;
}

const CONCURRENCY = 16;
const PER_ROUND = 500;
const SAVE_EVERY_MS = 1000;
const UNMETERED: Call = { signal: new AbortController().signal, admit() {}, record() {} };

/** Runs an Evaluation's checks on traffic, through the engine, leaving out those that a sample cannot serve. */
export class Scorer {
  /** By series: changes whenever that check's scores could. */
  readonly identities: Record<string, string>;
  /** The same, as the first release stored them. */
  readonly formerIdentities: Record<string, string>;
  private readonly hashes: CheckHashes;
  readonly judges: string[];
  /** The checks that need what traffic seldom has. */
  readonly wanting: Scored["leftOut"];

  private constructor(
    private readonly checklist: Checklist,
    readonly pricing: Pricing,
    private readonly budget: Settings["judge_budget"],
    judgeModel: string | undefined,
  ) {
    const { suite } = checklist;
    // A check whose parameters come from a sample is not prepared yet.
    const costs = suite.map(({ check, spec }) => (check ?? spec.declaration.traits?.(spec.params))?.cost);
    const judges = new Set(suite.filter((_, index) => costs[index] === "judge").map(({ name }) => name));
    const { evaluatorHashes = {}, formerHashes } = checkHashesOf({ checklist, survey: { judges }, judgeModel });
    const bySeries = (hashes: CheckHashes): Record<string, string> =>
      Object.fromEntries(Object.entries(hashes).map(([name, hash]) => [scoreSeries(name), hash]));
    this.hashes = evaluatorHashes;
    this.identities = bySeries(evaluatorHashes);
    this.formerIdentities = bySeries({ ...evaluatorHashes, ...formerHashes });
    this.judges = [...judges].map(scoreSeries);
    this.wanting = suite.flatMap(({ name, check }): Scored["leftOut"] =>
      (check?.needs ?? []).flatMap((need) => (need === "expected" || need === "baseline" ? [[name, need]] : [])),
    );
  }

  static async create(evaluation: Evaluation, settings: Settings, cacheDir?: string): Promise<Scorer> {
    const { scope, evaluators, metrics, concurrency = CONCURRENCY, judgeModel = scope.config.judge_model } = evaluation;
    const gateway = createGateway({ config: scope.config, concurrency, cacheDir });
    const reserved = metrics.map(({ name }) => name);
    const checklist = await Checklist.create(evaluators, { ...scope, gateway, judgeModel }, reserved);
    const pricing = { eurPerUsd: scope.config.exchange_rate.eur_per_usd, costEur: gateway.costEur };
    return new Scorer(checklist, pricing, settings.judge_budget, judgeModel);
  }

  /** What the checks that call no model make of a sample that is not masked yet. `include` narrows them. */
  async resultsOn(sample: Sample, include = (_spec: CheckSpec): boolean => true): Promise<Unmasked["results"]> {
    const { steps, transcript } = await this.prepare(sample);
    const results: Unmasked["results"] = {};
    for (const step of steps.filter((each) => needsUnmasked(each) && include(each.check.spec))) {
      const evidence = { testCase: sample, transcript, call: UNMETERED };
      results[keyOfCheck(step, this.hashes)] = await resultOf(step, evidence, step.name);
    }
    return results;
  }

  /** Scores samples in order, and adds to `spend`. It stops early when checks are slow, so that a crash loses little. */
  async score(samples: Archived[], spend: JudgeSpend, signal: AbortSignal): Promise<Scored[]> {
    const scored: Scored[] = [];
    const deadline = Date.now() + SAVE_EVERY_MS;
    let isDown = false;
    while (scored.length < samples.length && (isDown || Date.now() < deadline)) {
      const round = await this.round(samples.slice(scored.length, scored.length + PER_ROUND), spend, signal, isDown);
      scored.push(...round);
      // Waiting out a dead judge on every sample would hold up the other checks' alerts. The next batch tries again.
      const tried = round.filter((each) => each.tried);
      isDown ||= tried.length >= CONCURRENCY && tried.every(({ error }) => error);
      await pause();
    }
    return scored;
  }

  /** Takes as many samples as can wait for a model at once, and as the budget is sure to cover. */
  private async round(samples: Archived[], spend: JudgeSpend, signal: AbortSignal, isDown: boolean): Promise<Scored[]> {
    const call: Call = {
      signal,
      admit() {},
      record({ calls, eur }) {
        spend.calls += calls;
        spend.eur += eur ?? 0;
      },
    };
    const started: Promise<Scored>[] = [];
    const before = { ...spend };
    let reserved = 0;
    let waiting = 0;
    for (const [ref, sample] of samples) {
      const { steps, leftOut, transcript, error } = await this.prepare(sample);
      const calls = steps.filter(callsModel).length;
      const affordable = before.calls + reserved + calls <= this.budget.calls && !atLeast(before.eur, this.budget.eur);
      // Cached replies cost nothing, so what is reserved may yet come free.
      if (calls > 0 && !affordable && reserved > 0) break;
      const judged = calls > 0 && affordable && !isDown;
      const run = judged || calls === 0 ? steps : steps.filter((step) => !callsModel(step));
      if (!judged) for (const { name } of steps.filter(callsModel)) leftOut.push([name, isDown ? "outage" : "budget"]);
      const evidence = { testCase: sample, transcript, call, baseline: async () => transcript };
      const grading = run.length > 0 ? scoreCase(run, evidence) : undefined;
      started.push(
        Promise.resolve(grading).then((graded) => {
          const scores = graded?.scores ?? [];
          const fault = error ?? graded?.error;
          return {
            observation: observationOf(ref, sample, scores, transcript.costEur),
            leftOut,
            tried:
              run === steps &&
              run.length > 0 &&
              transcript.error === null &&
              !scores.some(({ failHard, passed }) => failHard && passed === false),
            error: fault && { code: fault.code, message: redact(fault.message) },
          };
        }),
      );
      if (judged) reserved += calls;
      if (grading && Bun.peek.status(grading) === "pending" && ++waiting === CONCURRENCY) break;
    }
    const scored = await Promise.all(started);
    signal.throwIfAborted();
    return scored;
  }

  private async prepare(
    sample: Sample,
  ): Promise<Pick<Scored, "leftOut"> & { steps: Step[]; transcript: Transcript; error?: ProofmarkError }> {
    const { model, output } = sample;
    const price = model !== undefined && output.usage && (await this.pricing.costEur(model, output.usage));
    const transcript = { ...output, costEur: output.costEur ?? (price === false ? undefined : price) };
    const leftOut: Scored["leftOut"] = [];
    const { all, error } = await this.stepsFor(sample);
    const restore = (step: Step): Step | undefined => asBeforeMasking(step, sample, this.hashes);
    // A request that failed is no sign of quality, but what it got out can still leak.
    if (output.error !== null) {
      const steps = all.filter((step) => isMasking(step.check.spec) && !lackOf(step, sample, transcript));
      return { steps: steps.flatMap((step) => restore(step) ?? []), leftOut, transcript, error };
    }
    for (const { name, check } of this.checklist.suite) {
      if (!check && !error && !all.some((step) => step.name === name)) leftOut.push([name, "column"]);
    }
    const steps = all.flatMap((step) => {
      const lack = lackOf(step, sample, transcript);
      const restored = lack ? undefined : restore(step);
      if (!restored) leftOut.push([step.name, lack ?? "masked"]);
      return restored ?? [];
    });
    return { steps, leftOut, transcript, error };
  }

  /** A sample that cannot fill one check's parameters still gets the checks that take nothing from it. */
  private async stepsFor(sample: Sample): Promise<{ all: Step[]; error?: ProofmarkError }> {
    try {
      return { all: await this.checklist.stepsFor(sample) };
    } catch (thrown) {
      const fixed = this.checklist.suite.flatMap(({ name, check }) => (check ? [{ name, check }] : []));
      const all = fixed.sort((a, b) => Number(callsModel(a)) - Number(callsModel(b)));
      const error = toProofmarkError(thrown, "evaluator_failed");
      return error.code === "unknown_variable" ? { all } : { all, error };
    }
  }
}
