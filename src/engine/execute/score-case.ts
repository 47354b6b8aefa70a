import { kindOfError, ProofmarkError, storeError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";
import type { CallContext } from "../../core/model/spend.ts";
import { type Transcript, turnCount, turnOf } from "../../core/model/transcript.ts";
import { isBlankText } from "../../core/replies/answer.ts";
import { abortable } from "../../core/util/abortable.ts";
import { quote } from "../../core/util/text.ts";
import { type CaseCheck, caseSeenBy } from "../plan/checklist.ts";

/** The part of a result that its checks decide. */
export type CaseOutcome = Pick<CaseResult, "status" | "score" | "scores" | "error">;

export function erroredOutcome(error: ProofmarkError, scores: Score[] = []): CaseOutcome {
  return { status: "errored", score: null, scores, error: storeError(error) };
}

export interface ScoringInput {
  testCase: Case;
  transcript: Transcript;
  /** Goes with each model call that a check makes. */
  call: CallContext;
  /** Gives the baseline candidate's transcript, or throws if it has none. Only a check that compares with it asks. */
  baseline?(): Promise<Transcript>;
}

/**
 * Runs a case's checks on its transcript. A hard check, which must always pass, ends the case when it fails. A check
 * that throws makes the case errored, because an error is never a score.
 */
export async function scoreCase(checks: CaseCheck[], input: ScoringInput): Promise<CaseOutcome> {
  const { testCase, transcript, call } = input;
  const unfinished = !transcript.completed || transcript.error !== null;
  const scores: Score[] = unfinished ? [unfinishedScore(transcript, testCase)] : [];
  let error: ProofmarkError | undefined;

  for (const caseCheck of checks) {
    const { check, name, turn } = caseCheck;
    const isHard = testCase.mustPass === true || check.spec.fail_hard === true;
    try {
      const visibleTranscript = transcriptSeenBy(caseCheck, transcript, testCase);
      const baselineTranscript = check.needs.includes("baseline") ? await input.baseline?.() : undefined;
      // A check sees that it is scoring the baseline candidate itself when both transcripts are the same object.
      const baseline =
        baselineTranscript === transcript
          ? visibleTranscript
          : baselineTranscript && transcriptSeenBy(caseCheck, baselineTranscript, testCase);
      const sample = { testCase: caseSeenBy(caseCheck, testCase), transcript: visibleTranscript, baseline, call };
      const pending = check.score(sample, name);
      const checkScores = pending instanceof Promise ? await abortable(pending, call.signal) : pending;
      for (const score of checkScores) {
        if (score.name !== name) score.evaluator = name;
        if (turn !== undefined) score.turn = turn;
      }
      scores.push(...checkScores);
      if (!isHard) continue;
      // Even in a must_pass row, a grade with no pass mark cannot fail the case. Only its threshold judges it.
      for (const score of checkScores) if (!check.hasNoPassMark || score.passed !== undefined) score.failHard = true;
      if (checkScores.some((score) => score.passed === false)) return { status: "failed", score: 0, scores };
    } catch (thrown) {
      const checkError = toProofmarkError(thrown, "evaluator_failed");
      if (call.signal.aborted || kindOfError(checkError.code).stopsRun) return erroredOutcome(checkError, scores);
      // An unfinished answer fails anyway, so an error matters only in a hard check, which could fail the whole run.
      if (isHard || !unfinished) error ??= checkError.about(name);
    }
  }
  if (error) return erroredOutcome(error, scores);
  if (scores.length === 0) {
    return erroredOutcome(new ProofmarkError("no_checks", `Case ${testCase.id} asserted nothing`), scores);
  }
  const status = scores.some((score) => score.passed === false) ? "failed" : "passed";
  return { status, score: unfinished ? 0 : weightedMean(scores), scores };
}

export function weightedMean(scores: Score[]): number {
  let sum = 0;
  let weights = 0;
  for (const { value, weight = 1 } of scores) {
    sum += Number(value) * weight;
    weights += weight;
  }
  return sum / weights;
}

/** A check of one turn sees only that turn of the transcript. */
function transcriptSeenBy({ turn }: CaseCheck, transcript: Transcript, { id, turns = [] }: Case): Transcript {
  if (turn === undefined) return transcript;
  // If a recording leaves out turns, its replies cannot be matched with them. One that broke off has failed already.
  if (transcript.completed && turnCount(transcript) < turns.length) {
    throw new ProofmarkError(
      "turns_missing",
      `The output of case ${id} does not hold each of its ${turns.length} turns`,
    );
  }
  return turnOf(transcript, turn);
}

/** The name of the failing Score that a case gets when the subject did not finish its answer. */
export const UNFINISHED_SCORE = "unfinished";

function whyUnfinished({ error, stopReason, finalText, toolCalls, reasoning }: Transcript): string {
  if (error !== null) return `the subject failed: ${error}`;
  if (stopReason !== undefined) return `the answer was cut off, with the stop reason ${quote(stopReason)}`;
  if (!isBlankText(finalText) || toolCalls.length > 0) return "the subject did not reach a final answer";
  return reasoning === undefined ? "the subject's answer is blank" : "the subject gave only reasoning, and no answer";
}

function unfinishedScore(transcript: Transcript, { mustPass }: Case): Score {
  return {
    name: UNFINISHED_SCORE,
    value: 0,
    dataType: "BOOLEAN",
    source: "ASSERTION",
    comment: whyUnfinished(transcript),
    passed: false,
    failHard: mustPass || undefined,
  };
}
