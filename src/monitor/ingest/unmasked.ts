import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Score } from "../../core/model/score.ts";
import type { CallContext } from "../../core/model/spend.ts";
import { repliesOf, type Transcript } from "../../core/model/transcript.ts";
import { hashOf } from "../../core/util/hash.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { CaseCheck } from "../../engine/index.ts";
import type { ContentMasker } from "./masker.ts";
import type { ResultWithoutText, TrafficSample, UnmaskedResults } from "./sample.ts";

// Traffic is masked before it is stored, and it is scored later. Masking must not change a result. So the checks that
// call no gateway also run on the sample as it came in, and their results are stored with the masked sample.

/** The hash of each check of the suite, by the check's name. */
export type HashesByCheck = Record<string, string>;

type ScoreArguments = Parameters<CaseCheck["check"]["score"]>;

const COMMENT = "decided on the text as it came, before it was masked";

/** The checks that run here are free, so there is nothing to cancel or to count. */
const NO_CALLS: CallContext = { signal: new AbortController().signal, admit() {}, record() {} };

/** Returns the sample as it may be stored. Without a `scorer`, no check's result is stored with it. */
export async function maskSample(
  sample: TrafficSample,
  masker: ContentMasker,
  scorer?: { checkUnmasked(sample: TrafficSample): Promise<UnmaskedResults["results"]> },
): Promise<TrafficSample> {
  const masked = await masker.complete(() => masker.sample(sample));
  if (toJson(masked) === toJson(sample)) return masked;
  const results = (await scorer?.checkUnmasked(sample)) ?? {};
  return { ...masked, unmasked: { repliesDiffer: repliesAndExpected(masked) !== repliesAndExpected(sample), results } };
}

/** The part of a sample that a plain text check reads, as text that can be compared. */
export function repliesAndExpected({ output, expected }: TrafficSample): string {
  return toJson([repliesOf(output), expected]);
}

/** Runs those of the checks that need the unmasked text, and returns their results in the form that is stored. */
export async function resultsBeforeMasking(
  checks: CaseCheck[],
  testCase: Case,
  transcript: Transcript,
  hashes: HashesByCheck,
): Promise<UnmaskedResults["results"]> {
  const results: UnmaskedResults["results"] = {};
  for (const caseCheck of checks.filter(needsUnmaskedText)) {
    const result = await scoresOrError(caseCheck, [{ testCase, transcript, call: NO_CALLS }, caseCheck.name]);
    results[keyOfCheck(caseCheck, hashes)] = withoutText(result);
  }
  return results;
}

/**
 * Adapts a check to a stored sample, so that it gives the result that it had before the sample was masked. Returns
 * `undefined` if the check is newer than the sample and masking could have changed its result.
 */
export function withUnmaskedResult(
  caseCheck: CaseCheck,
  { unmasked, output }: Case & Pick<TrafficSample, "unmasked">,
  hashes: HashesByCheck,
): CaseCheck | undefined {
  if (!unmasked || !needsUnmaskedText(caseCheck)) return caseCheck;
  const stored = unmasked.results[keyOfCheck(caseCheck, hashes)];
  const hasNoCallsToRead = caseCheck.check.tools !== undefined && output?.toolCalls.length === 0;
  if (!stored) return hasNoCallsToRead || isUnaffectedByMasking(caseCheck, unmasked) ? caseCheck : undefined;
  const score = async (...input: ScoreArguments): Promise<Score[]> => {
    // If the masked text gives the same result, that one is used, because its comments are both safe and true.
    const current = await scoresOrError(caseCheck, input);
    const result = hashOf(withoutText(current)) === hashOf(stored) ? current : withPlaceholderText(stored);
    if (result instanceof ProofmarkError) throw result;
    return result;
  };
  return { ...caseCheck, check: { ...caseCheck.check, score } };
}

function keyOfCheck({ name }: CaseCheck, hashes: HashesByCheck): string {
  return hashOf([name, hashes[name]]);
}

/** A check that calls a gateway may only see the masked text. Latency and cost are never masked. */
function needsUnmaskedText({ check: { free, needs } }: CaseCheck): boolean {
  return free && !needs.includes("latency") && !needs.includes("cost");
}

/** The checks that masking is based on recognise its placeholders. A plain text check reads only the replies. */
function isUnaffectedByMasking({ check: { spec }, fromRow }: CaseCheck, { repliesDiffer }: UnmaskedResults): boolean {
  const { masks, readsText, readsTranscript } = spec.declaration;
  const readsRepliesOnly = readsText && !readsTranscript && !spec.params.target && !fromRow;
  return masks || (readsRepliesOnly === true && !repliesDiffer);
}

async function scoresOrError({ check }: CaseCheck, input: ScoreArguments): Promise<Score[] | ProofmarkError> {
  try {
    return await check.score(...input);
  } catch (error) {
    return toProofmarkError(error, "evaluator_failed");
  }
}

function withoutText(result: Score[] | ProofmarkError): ResultWithoutText {
  if (result instanceof ProofmarkError) return { error: result.code };
  return result.map(({ comment: _comment, details: _details, ...score }) => score);
}

function withPlaceholderText(result: ResultWithoutText): Score[] | ProofmarkError {
  if ("error" in result) return new ProofmarkError(result.error, "The check could not decide the text as it came");
  return result.map((score) => ({ ...score, comment: COMMENT }));
}
