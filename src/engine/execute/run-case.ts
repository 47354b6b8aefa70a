import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { conversationAsText } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";
import { addSpend, noSpend } from "../../core/model/spend.ts";
import { isOutage, type Transcript } from "../../core/model/transcript.ts";
import { normalizeTranscript } from "../../core/replies/answer.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import type { ModelCallContext } from "../../gateway/http/client.ts";
import { maskQuotes } from "../masking/quotes.ts";
import { maskedError } from "../masking/results.ts";
import type { FindResult } from "../plan/options.ts";
import type { CaseRun, Plan } from "../plan/plan.ts";
import { questionHash, resultToRescore, unchangedFailures } from "../plan/rescore.ts";
import { rowHash } from "../plan/row-hash.ts";
import type { Budget } from "./budget.ts";
import { callSubject, withCost } from "./call-subject.ts";
import { type CaseOutcome, erroredOutcome, scoreCase } from "./score-case.ts";

/** What the cases of one run share. */
export interface RunContext {
  signal: AbortSignal;
  budget: Budget;
  /** Reads this run's results, to get the baseline candidate's answers. */
  find: FindResult;
  /** Set once the run is stopping. Each remaining case then gets this error, and makes no call. */
  stopped?: ProofmarkError;
}

/**
 * Gets the transcript of one case, and scores it. It never throws: whatever goes wrong makes an errored result.
 * On a resume, `previous` is the errored result that this one will replace.
 */
export async function runCase(
  plan: Plan,
  caseRun: CaseRun,
  context: RunContext,
  previous?: CaseResult,
): Promise<CaseResult> {
  const { testCase, candidate, trial } = caseRun;
  // An answer that has failed a check gets no second try, even if a masked secret means that it cannot be scored again.
  if (previous?.masked && previous.scores.some(({ passed }) => passed === false)) {
    return { ...previous, ...erroredOutcome(maskedError(previous, "Start a new run."), previous.scores) };
  }
  const calls = new CaseCalls(context, previous?.spend);
  // If only a judge failed, the subject's answer is used again, so that it is not paid for twice.
  let transcript =
    previous?.transcript && !previous.masked && !isOutage(previous.transcript) ? previous.transcript : null;
  let hash = "";
  // When a masked answer cannot be rescored, its failures of checks that have not changed still count.
  let knownFailures: Score[] = [];
  let outcome: CaseOutcome;
  try {
    if (context.stopped) throw context.stopped;
    const pending = plan.checklist.checksFor(testCase);
    const checks = pending instanceof Promise ? await pending : pending;
    hash = rowHash(testCase, checks, plan.recorded);
    // A recorded case is always scored on its row's present output, so only a live one reads the earlier run.
    if (plan.options.rescore && !plan.recorded && !transcript) {
      const stored = await resultToRescore(plan, caseRun, hash);
      if (stored.masked) {
        knownFailures = unchangedFailures(plan, stored, hash, checks);
        throw maskedError(stored);
      }
      transcript = stored.transcript;
    }
    const answer = await getTranscript(plan, caseRun, calls, transcript);
    transcript = answer;
    requireScorable(plan, caseRun, answer);
    const baseline = (): Promise<Transcript> => baselineTranscript(plan, caseRun, answer, context.find);
    outcome = await scoreCase(checks, { testCase, transcript: answer, call: calls.contextFor("judge"), baseline });
    if (calls.spend && outcome.status === "passed") context.budget.requireKnownCost();
  } catch (error) {
    outcome = erroredOutcome(toProofmarkError(error), knownFailures);
  }

  const conversation = conversationAsText(testCase);
  maskQuotes(outcome, [transcript, testCase.input, conversation, testCase.expected]);
  // An assertion's name can quote a secret. Masking it here keeps the name the same in memory, on disk and in a baseline.
  for (const score of outcome.scores) if (score.source === "ASSERTION") score.name = redact(score.name);
  return {
    id: testCase.id,
    candidate: candidate.name,
    trial,
    status: outcome.status,
    score: outcome.score,
    input: testCase.input,
    conversation,
    expected: testCase.expected ?? null,
    tags: testCase.tags.length > 0 ? testCase.tags : undefined,
    mustPass: testCase.mustPass || undefined,
    rowHash: hash,
    questionHash: plan.recorded ? undefined : questionHash(plan, testCase),
    transcript,
    scores: outcome.scores,
    judges: calls.judges,
    spend: calls.spend,
    error: outcome.error,
  };
}

/** Accounts for the model calls of one case: what each role spent, and which model answered for each judge. */
class CaseCalls {
  judges: CaseResult["judges"];

  constructor(
    private readonly context: RunContext,
    public spend: CaseResult["spend"],
  ) {}

  /** The context for calls made in this role. It adds their cost to this case's spend and to the run's budget. */
  contextFor(role: keyof NonNullable<CaseResult["spend"]>): ModelCallContext {
    const { signal, budget } = this.context;
    const noteModel = (judge: string, model: string): void => {
      this.judges = { ...this.judges, [judge]: model };
    };
    return {
      signal,
      noteModel: role === "judge" ? noteModel : undefined,
      admit: () => budget.admit(),
      record: (more) => {
        this.spend ??= {};
        this.spend[role] ??= noSpend();
        addSpend(this.spend[role], more);
        budget.record(more);
      },
    };
  }
}

/** The transcript that is `stored` from before, or else the subject's answer, or else the row's recorded output. */
function getTranscript(
  { gateway, recorded }: Plan,
  { testCase, candidate: { subject, model }, trial }: CaseRun,
  calls: CaseCalls,
  stored: Transcript | null,
): Promise<Transcript> {
  if (stored) return withCost(normalizeTranscript(stored), model, gateway);
  if (subject) {
    const attempt = { trial, call: calls.contextFor("subject"), simulator: calls.contextFor("simulator") };
    return callSubject(subject, testCase, attempt, gateway);
  }
  if (!recorded) throw new ProofmarkError("internal_error", "This plan has no subject, and cannot be executed");
  if (!testCase.output) throw new ProofmarkError("dataset_changed", `Case ${testCase.id} has lost its output`);
  return withCost(testCase.output, model, gateway);
}

function requireScorable({ checkUsage }: Plan, { candidate }: CaseRun, transcript: Transcript): void {
  if (isOutage(transcript)) {
    throw new ProofmarkError("transcript_error", `The subject reported: ${clip(String(transcript.error), 2000)}`);
  }
  if (checkUsage.needs.has("cost") && transcript.costEur === undefined) {
    const hint =
      !transcript.usage && transcript.stopReason?.startsWith("malformed_")
        ? "The server could not parse what the model wrote, and reported no usage. Mend that, or drop the cost gate."
        : undefined;
    throw new ProofmarkError("price_unknown", `A gate needs the cost of "${candidate.name}", which is unknown`, {
      hint,
    });
  }
}

/** The baseline candidate's answer to the same case and trial. The baseline candidate itself gets its `own`. */
async function baselineTranscript(
  plan: Plan,
  { testCase, candidate, trial }: CaseRun,
  own: Transcript,
  find: FindResult,
): Promise<Transcript> {
  const { baseline = "" } = plan.evaluation;
  if (candidate.name === baseline) return own;
  const result = await find({ id: testCase.id, candidate: baseline, trial });
  if (result?.masked) throw maskedError(result);
  if (result?.transcript && !isOutage(result.transcript)) return result.transcript;
  const reason = `The baseline has no answer to case ${testCase.id}`;
  throw result
    ? new ProofmarkError("evaluator_failed", reason, { hint: "Retry." })
    : new ProofmarkError("output_missing", reason);
}
