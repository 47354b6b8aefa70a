import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";
import { addSpend, noSpend } from "../../core/model/spend.ts";
import { isOutage, type Transcript } from "../../core/model/transcript.ts";
import { settleAnswer } from "../../core/replies/answer.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import type { ModelCall } from "../../gateway/http/client.ts";
import { maskQuotes } from "../masking/quotes.ts";
import { maskedError } from "../masking/results.ts";
import { errored, type Grading } from "../plan/grading.ts";
import type { FindResult } from "../plan/options.ts";
import type { Job, Plan } from "../plan/plan.ts";
import { questionHash, resultToRescore, standingFailures } from "../plan/rescore.ts";
import { rowHash } from "../plan/row-hash.ts";
import type { Budget } from "./budget.ts";
import { scoreCase } from "./score-case.ts";
import { priced, transcribe } from "./transcribe.ts";

export interface JobContext {
  signal: AbortSignal;
  budget: Budget;
  /** Reads this run's results, for the baseline candidate's answers. */
  find: FindResult;
  /** Set once the run is stopping: the job is then recorded as errored, with no call. */
  stopped?: ProofmarkError;
}

type Role = keyof NonNullable<CaseResult["spend"]>;

/** Never throws: whatever goes wrong makes an errored result. `earlier` is the job's errored result, on a resume. */
export async function runJob(plan: Plan, job: Job, context: JobContext, earlier?: CaseResult): Promise<CaseResult> {
  const { testCase, entrant, trial } = job;
  const { signal, budget } = context;
  // An answer that has failed a check gets no second try, even though it can no longer be read.
  if (earlier?.masked && earlier.scores.some(({ passed }) => passed === false)) {
    return { ...earlier, ...errored(maskedError(earlier, "Start a new run."), earlier.scores) };
  }
  let spend = earlier?.spend;
  // When only a judge failed, the subject's answer stands, and is not paid for twice.
  let transcript = earlier?.transcript && !earlier.masked && !isOutage(earlier.transcript) ? earlier.transcript : null;
  let hash = "";
  let knownFailures: Score[] = [];
  let grading: Grading;
  let judges: CaseResult["judges"];
  const noteModel = (judge: string, model: string): void => {
    judges = { ...judges, [judge]: model };
  };
  const callAs = (role: Role): ModelCall => ({
    signal,
    noteModel: role === "judge" ? noteModel : undefined,
    admit: () => budget.admit(),
    record(more) {
      spend ??= {};
      spend[role] ??= noSpend();
      addSpend(spend[role], more);
      budget.record(more);
    },
  });

  try {
    if (context.stopped) throw context.stopped;
    const pending = plan.checklist.stepsFor(testCase);
    const steps = pending instanceof Promise ? await pending : pending;
    hash = rowHash(testCase, steps, plan.recorded);
    // A recorded case is scored on its row's output as it is now, which costs nothing to take again.
    if (plan.options.rescore && !plan.recorded && !transcript) {
      const stored = await resultToRescore(plan, job, hash);
      if (stored.masked) {
        knownFailures = standingFailures(plan, stored, hash, steps);
        throw maskedError(stored);
      }
      transcript = stored.transcript;
    }
    const answer = await (transcript
      ? priced(plan, job, settleAnswer(transcript))
      : transcribe(plan, job, { trial, call: callAs("subject"), simulator: callAs("simulator") }));
    transcript = answer;
    if (isOutage(answer)) {
      throw new ProofmarkError("transcript_error", `The subject reported: ${clip(String(answer.error), 2000)}`);
    }
    if (plan.survey.needs.has("cost") && answer.costEur === undefined) {
      throw new ProofmarkError("price_unknown", `A gate needs the cost of "${entrant.name}", which is unknown`);
    }
    const baseline = (): Promise<Transcript> => baselineOf(plan, job, answer, context.find);
    grading = await scoreCase(steps, { testCase, transcript: answer, call: callAs("judge"), baseline });
    if (spend && grading.status === "passed") budget.requireKnownCost();
  } catch (error) {
    grading = errored(toProofmarkError(error), knownFailures);
  }
  maskQuotes(grading, [transcript, testCase.input, testCase.expected]);
  // An assertion's name can quote a secret. Masked here, it is the same in memory, on disk and in a baseline.
  for (const score of grading.scores) if (score.source === "ASSERTION") score.name = redact(score.name);
  return {
    id: testCase.id,
    candidate: entrant.name,
    trial,
    status: grading.status,
    score: grading.score,
    input: testCase.input,
    expected: testCase.expected ?? null,
    tags: testCase.tags.length > 0 ? testCase.tags : undefined,
    mustPass: testCase.mustPass || undefined,
    rowHash: hash,
    questionHash: plan.recorded ? undefined : questionHash(plan, testCase),
    transcript,
    scores: grading.scores,
    judges,
    spend,
    error: grading.error,
  };
}

async function baselineOf(
  plan: Plan,
  { testCase, entrant, trial }: Job,
  own: Transcript,
  find: FindResult,
): Promise<Transcript> {
  const candidate = plan.evaluation.baseline ?? "";
  if (entrant.name === candidate) return own;
  const result = await find({ id: testCase.id, candidate, trial });
  if (result?.masked) throw maskedError(result);
  if (result?.transcript && !isOutage(result.transcript)) return result.transcript;
  const reason = `The baseline has no answer to case ${testCase.id}`;
  throw result
    ? new ProofmarkError("evaluator_failed", reason, { hint: "Retry." })
    : new ProofmarkError("output_missing", reason);
}
