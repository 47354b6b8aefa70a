import { kindOfError, ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Score } from "../../core/model/score.ts";
import type { Call } from "../../core/model/spend.ts";
import { type Transcript, turnCount, turnOf } from "../../core/model/transcript.ts";
import { isBlankText } from "../../core/replies/answer.ts";
import { abortable } from "../../core/util/abortable.ts";
import { Pace } from "../../core/util/pace.ts";
import { quote } from "../../core/util/text.ts";
import { caseForStep, type Step } from "../plan/checklist.ts";
import { errored, type Grading } from "../plan/grading.ts";

export interface Evidence {
  testCase: Case;
  transcript: Transcript;
  call: Call;
  /** The baseline candidate's transcript, or a throw when it has none. */
  baseline(): Promise<Transcript>;
}

/** Runs a case's checks on its transcript. A hard failure ends it; an evaluator's error leaves it undecided. */
export async function scoreCase(steps: Step[], evidence: Evidence): Promise<Grading> {
  const { testCase, transcript, call } = evidence;
  const unfinished = !transcript.completed || transcript.error !== null;
  const scores: Score[] = unfinished ? [unfinishedScore(transcript, testCase)] : [];
  let error: ProofmarkError | undefined;

  const pace = new Pace();
  for (const step of steps) {
    const hard = testCase.mustPass === true || step.check.spec.fail_hard === true;
    try {
      // Slow checks must not add up to a stall of the service. A local run keeps its cases in order instead.
      if (!step.check.trusted && pace.due) {
        await pace.pause();
        call.signal.throwIfAborted();
      }
      const own = seenBy(step, transcript, testCase);
      const other = step.check.needs.includes("baseline") ? await evidence.baseline() : undefined;
      // A check knows the baseline candidate by its being given the same object twice.
      const baseline = other === transcript ? own : other && seenBy(step, other, testCase);
      const sample = { testCase: caseForStep(testCase, step), transcript: own, baseline, call };
      const pending = step.check.score(sample, step.name);
      const found = pending instanceof Promise ? await abortable(pending, call.signal) : pending;
      for (const score of found) if (score.name !== step.name) score.evaluator = step.name;
      scores.push(...found);
      if (!hard) continue;
      // In a must_pass row, a grade with no pass mark can fail nothing by itself, and answers to its threshold.
      for (const score of found) if (!step.check.unmarked || score.passed !== undefined) score.failHard = true;
      if (found.some((score) => score.passed === false)) return { status: "failed", score: 0, scores };
    } catch (thrown) {
      const problem = toProofmarkError(thrown, "evaluator_failed");
      if (call.signal.aborted || kindOfError(problem.code).stopsRun) return errored(problem, scores);
      // An unfinished answer has failed whatever its checks say, but a hard check must still be heard.
      if (hard || !unfinished) error ??= problem.about(step.name);
    }
  }
  if (error) return errored(error, scores);
  if (scores.length === 0) {
    return errored(new ProofmarkError("no_checks", `Case ${testCase.id} asserted nothing`), scores);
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

function seenBy({ turn }: Step, transcript: Transcript, { id, turns = [] }: Case): Transcript {
  if (turn === undefined) return transcript;
  // A conversation that broke off has failed already. A recording with turns left out cannot say which reply is which.
  if (transcript.completed && turnCount(transcript) < turns.length) {
    throw new ProofmarkError(
      "turns_missing",
      `The output of case ${id} does not hold each of its ${turns.length} turns`,
    );
  }
  return turnOf(transcript, turn);
}

/** The name of the Score that an incomplete transcript fails. */
export const UNFINISHED = "unfinished";

function whyUnfinished({ error, stopReason, finalText, toolCalls, reasoning }: Transcript): string {
  if (error !== null) return `the subject failed: ${error}`;
  if (stopReason !== undefined) return `the answer was cut off, with the stop reason ${quote(stopReason)}`;
  if (!isBlankText(finalText) || toolCalls.length > 0) return "the subject did not reach a final answer";
  return reasoning === undefined ? "the subject's answer is blank" : "the subject gave only reasoning, and no answer";
}

function unfinishedScore(transcript: Transcript, { mustPass }: Case): Score {
  return {
    name: UNFINISHED,
    value: 0,
    dataType: "BOOLEAN",
    source: "ASSERTION",
    comment: whyUnfinished(transcript),
    passed: false,
    failHard: mustPass || undefined,
  };
}
