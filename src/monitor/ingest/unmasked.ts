import type { ErrorCode } from "../../core/error-codes/index.ts";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Score } from "../../core/model/score.ts";
import { repliesOf } from "../../core/model/transcript.ts";
import { hashOf } from "../../core/util/hash.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { Step } from "../../engine/plan/checklist.ts";
import type { Scorer } from "../score/scorer.ts";
import { isMasking, type Privacy } from "./privacy.ts";
import type { Sample } from "./sample.ts";

// Traffic is masked before it is stored, and scored later. So that masking changes no result, the checks that call no
// model also run on a sample as it came, and their results are stored with it.

/** A check's scores or error without their words, which could quote what was masked. */
type Result = Omit<Score, "comment" | "details">[] | { error: ErrorCode };

/** Goes with a sample that masking has changed. */
export interface Unmasked {
  /** Masking changed the replies or the expected value, and not only the rest. */
  repliesDiffer: boolean;
  /** By `keyOfCheck`. */
  results: Record<string, Result>;
}

/** By name: the hash of each check in the suite. */
export type CheckHashes = Record<string, string>;

const COMMENT = "decided on the text as it came, before it was masked";

/** The sample as it may be stored. Without a `scorer`, no check's result goes with it. */
export async function maskSample(
  sample: Sample,
  privacy: Privacy,
  scorer?: Pick<Scorer, "resultsOn">,
): Promise<Sample> {
  const masked = privacy.sample(sample);
  if (toJson(masked) === toJson(sample)) return masked;
  const results = (await scorer?.resultsOn(sample)) ?? {};
  return { ...masked, unmasked: { repliesDiffer: saidAndExpected(masked) !== saidAndExpected(sample), results } };
}

export function keyOfCheck({ name }: Step, hashes: CheckHashes): string {
  return hashOf([name, hashes[name]]);
}

export function saidAndExpected({ output, expected }: Sample): string {
  return toJson([repliesOf(output), expected]);
}

/** Checks that call a model get the masked text only. Latency and cost are never masked. */
export function needsUnmasked({ check: { cost, needs } }: Step): boolean {
  return cost === "pure" && !needs.includes("latency") && !needs.includes("cost");
}

export async function resultOf(step: Step, ...input: Parameters<Step["check"]["score"]>): Promise<Result> {
  return withoutWords(await attempt(step, input));
}

/**
 * The step as it must run on a stored sample: it gives the result that it had before the masking.
 * `undefined` when that is not known, because the check is newer than the sample, and masking could have changed it.
 */
export function asBeforeMasking(
  step: Step,
  { unmasked, output }: Case & Pick<Sample, "unmasked">,
  hashes: CheckHashes,
): Step | undefined {
  if (!unmasked || !needsUnmasked(step)) return step;
  const known = unmasked.results[keyOfCheck(step, hashes)];
  const readsNoCalls = step.check.tools !== undefined && output?.toolCalls.length === 0;
  if (!known) return readsNoCalls || isUnaffected(step, unmasked) ? step : undefined;
  const score: Step["check"]["score"] = async (...input) => {
    // Where the masked text gives the same result, its comments are both safe and true.
    const now = await attempt(step, input);
    const chosen = hashOf(withoutWords(now)) === hashOf(known) ? now : withWords(known);
    if (chosen instanceof ProofmarkError) throw chosen;
    return chosen;
  };
  return { ...step, check: { ...step.check, score } };
}

/** `pii` and `secrets` know the placeholders, and a plain check of text reads the replies alone. */
function isUnaffected({ check: { spec }, fromRow }: Step, { repliesDiffer }: Unmasked): boolean {
  const readsRepliesOnly = spec.declaration.readsText && spec.kind !== "custom" && !spec.params.target && !fromRow;
  return isMasking(spec) || (readsRepliesOnly === true && !repliesDiffer);
}

async function attempt({ check }: Step, input: Parameters<Step["check"]["score"]>): Promise<Score[] | ProofmarkError> {
  try {
    return await check.score(...input);
  } catch (error) {
    return toProofmarkError(error, "evaluator_failed");
  }
}

function withoutWords(outcome: Score[] | ProofmarkError): Result {
  if (outcome instanceof ProofmarkError) return { error: outcome.code };
  return outcome.map(({ comment: _comment, details: _details, ...score }) => score);
}

function withWords(result: Result): Score[] | ProofmarkError {
  if ("error" in result) return new ProofmarkError(result.error, "The check could not decide the text as it came");
  return result.map((score) => ({ ...score, comment: COMMENT }));
}
