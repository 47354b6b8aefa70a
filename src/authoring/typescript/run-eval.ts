import { z } from "zod";
import { validate } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { parseDuration } from "../../core/util/duration.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import { realNow } from "../../core/util/real-time.ts";
import { recordJson } from "../../engine/masking/names.ts";
import { DEFAULT_OUT, findRun, readResults, type StoredRun } from "../../storage/folder/folder.ts";
import { runSuite } from "../../suites/run-suite.ts";
import type { SuiteOptions } from "../../suites/suite-options.ts";
import type { GatewayOptions, Suite } from "./config.ts";
import { currentHost } from "./host.ts";
import { guardProcess } from "./process-guard.ts";
import { noteRunByHand, sourceOf } from "./suite.ts";

/** The options of {@link runEval}. Most are flags of `proofmark run`. */
export interface RunOptions {
  /** Stops the run, which then fails with the reason `interrupted` and can be resumed. */
  signal?: AbortSignal;
  /** An address and key, or a scripted gateway from `proofmark/testing`. It takes the place of the suite's own. */
  gateway?: GatewayOptions;
  /** Called as each result is stored. A case that is scored again is reported again. */
  onResult?(result: CaseResult): void;
  /** Where run folders go: `./runs` by default. */
  out?: string;
  /** Runs only the candidates with these names. */
  candidates?: readonly string[];
  /** Runs only the cases with these ids. */
  cases?: readonly string[];
  /** Runs only the cases with one of these tags. */
  tags?: readonly string[];
  /** Runs only the cases that did not pass in the run with this id, or with `true` in the latest runs. */
  failed?: string | true;
  /** Finishes the stopped or errored run with this id, or with `true` the latest. */
  resume?: string | true;
  /** Scores the transcripts of the run with this id again, and calls no subject. */
  rescore?: string | true;
  /** Scores the cases' recorded outputs, and calls no subject. */
  recorded?: boolean;
  /** How many cases run at once. */
  concurrency?: number;
  /** How often each case is run. */
  trials?: number;
  judgeModel?: string;
  /** Fills `{version}` in the subject. */
  subjectVersion?: string;
  /** For the whole run: `"10m"`, or milliseconds. After it, the run fails with the reason `gate_timeout`. */
  timeout?: number | string;
  /** No call is started once this many euros are spent. */
  budget?: number;
  /** `false` asks the judges afresh. */
  cache?: boolean;
  /** Reads the baseline from this git ref, such as `origin/main`. */
  baselineRef?: string;
  /** Takes the cases in a random order, and stops once they settle the verdict. */
  earlyStop?: boolean;
}

const text = z.string().min(1);
const names = z.array(text).min(1);
const runReference = z.union([text, z.literal(true)]);
const duration = z.preprocess(
  (written) => (typeof written === "string" ? parseDuration(written) : written) ?? Number.NaN,
  z.number("Write it like 10m, or as milliseconds").positive(),
);

const optionsSchema = z
  .strictObject({
    signal: z.unknown(),
    gateway: z.unknown(),
    onResult: z.unknown(),
    out: text,
    candidates: names,
    cases: names,
    tags: names,
    failed: runReference,
    resume: runReference,
    rescore: runReference,
    recorded: z.boolean(),
    concurrency: z.int().min(1).max(1024),
    trials: z.int().min(1).max(1000),
    judgeModel: text,
    subjectVersion: text,
    timeout: duration,
    budget: z.number().nonnegative(),
    cache: z.boolean(),
    baselineRef: text,
    earlyStop: z.boolean(),
  } satisfies Record<keyof RunOptions, z.ZodType>)
  .partial();

const storedRuns = new WeakMap<RunRecord, StoredRun>();

/**
 * Runs a suite into a run folder, and returns its record, as in `run.json`. It prints nothing. Whatever goes wrong in
 * the run is a failing verdict with a reason, so look at `verdict`: only a wrong argument makes it throw.
 *
 * @example
 * const run = await runEval(suite, { signal: AbortSignal.timeout(60_000) });
 * if (run.verdict === "fail") console.error(run.classification, run.reasons);
 */
export async function runEval(suite: Suite, options: RunOptions = {}): Promise<RunRecord> {
  const suiteOptions = toSuiteOptions(options);
  const source = sourceOf(suite, options.gateway);
  if (currentHost()?.forbidsRunEval()) {
    const hint = "Move that call to a script, which imports the suite. The command runs each suite by itself.";
    throw new ProofmarkError("eval_file_failed_to_load", `${suite.file} calls runEval as it loads`, { hint });
  }
  noteRunByHand(suite);
  using _guard = guardProcess();
  using stop = asInterruption(options.signal);
  const stored = await runSuite(source, suiteOptions, {
    signal: stop.signal,
    onResult: (result) => options.onResult?.(result),
  });
  // The caller gets what is on disk, where secrets are masked.
  const record = parseExactly(recordJson(stored.record)) as RunRecord;
  storedRuns.set(record, stored);
  return record;
}

/**
 * Reads the result of each case, candidate and trial, as in `cases.jsonl`. It takes what {@link runEval} returned, or
 * the path of a run folder.
 *
 * @example
 * const failed = (await readCaseResults(run)).filter(({ status }) => status !== "passed");
 */
export async function readCaseResults(run: RunRecord | string): Promise<CaseResult[]> {
  const stored =
    typeof run === "string" ? findRun(DEFAULT_OUT, run) : (storedRuns.get(run) ?? findRun(DEFAULT_OUT, run.id));
  return [...readResults(stored)];
}

function toSuiteOptions(options: RunOptions): SuiteOptions {
  const valid = validate(optionsSchema, { ...options }, { label: "the options of runEval" });
  const { signal: _, gateway: __, onResult: ___, candidates, cases, tags, timeout, ...rest } = valid;
  const deadline = timeout === undefined ? undefined : realNow() + timeout;
  return { ...rest, candidate: candidates, case: cases, tag: tags, deadline, commandId: crypto.randomUUID() };
}

/** The caller's signal may have any reason, and the engine needs one with a code. */
function asInterruption(signal?: AbortSignal): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new ProofmarkError("interrupted", "The run was interrupted"));
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  return { signal: controller.signal, [Symbol.dispose]: () => signal?.removeEventListener("abort", abort) };
}
