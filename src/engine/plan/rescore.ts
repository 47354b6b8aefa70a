// Rescoring applies today's checks to the transcripts of an earlier run, without calling the subject again.
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { CaseResult, ResultKey } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";
import { hashOf } from "../../core/util/hash.ts";
import { hashOfCheck } from "./check-hash.ts";
import type { CaseCheck } from "./checklist.ts";
import type { FindResult } from "./options.ts";
import type { CaseRun, Plan } from "./plan.ts";
import { changedRowJudges, withHashableValues } from "./row-hash.ts";

/** Hashes everything that a case sends to a live subject. A plain model has no template, so it never sees `vars`. */
export function questionHash({ evaluation }: Plan, testCase: Case): string {
  const { input, messages, tools, context, turns, user, files, toolResults, vars } = withHashableValues(testCase);
  const script = turns?.map((turn) => turn.input);
  const seenVars = evaluation.subject.kind === "model" ? undefined : vars;
  return hashOf([
    messages ? [messages, tools] : input,
    context,
    script,
    user,
    files?.map((file) => file.hash),
    toolResults,
    seenVars,
  ]);
}

/** The earlier run's result for this case. Throws if there is none, or if the case has since changed its question. */
export async function resultToRescore(plan: Plan, run: CaseRun, rowHash: string): Promise<CaseResult> {
  const { testCase, candidate, trial } = run;
  const refuse = (why: string): ProofmarkError =>
    new ProofmarkError("transcript_missing", `Case ${testCase.id} ${why}`);
  const earlier = await plan.options.rescore?.find({ id: testCase.id, candidate: candidate.name, trial });
  if (!earlier) throw refuse("was not in that run");
  if (!earlier.transcript) throw refuse("errored in that run");
  // An earlier release stored only the hash of the whole row.
  const isSame = earlier.questionHash
    ? earlier.questionHash === questionHash(plan, testCase)
    : changedRowJudges(earlier.rowHash, rowHash) !== undefined;
  if (!isSame) throw refuse("asked something else in that run");
  return earlier;
}

/** The earlier failures that still hold without reading the transcript, because their row and check are unchanged. */
export function unchangedFailures(
  { options }: Plan,
  earlier: CaseResult,
  rowHash: string,
  checks: CaseCheck[],
): Score[] {
  if (changedRowJudges(earlier.rowHash, rowHash)?.length !== 0) return [];
  const before = options.rescore?.record.provenance.evaluatorHashes ?? {};
  const unchanged = checks.filter(
    ({ name, check, fromRow }) => fromRow !== undefined || Object.values(hashOfCheck(check)).includes(before[name]),
  );
  return earlier.scores.filter(
    (score) => score.passed === false && unchanged.some(({ name }) => name === (score.evaluator ?? score.name)),
  );
}

/**
 * Finds the results of the run to rescore. The first release, which stored no `questionHash`, did not record whether
 * a subject's tool calls could be seen. They count as seen only where its tools are known, or it made some call. Nor
 * did it keep a reply's extra fields.
 */
export function rescoreFinder(
  journal: { find(key: ResultKey): CaseResult | undefined; results(): Iterable<CaseResult> },
  subjectKind: string,
): FindResult {
  let candidatesWithCalls: Set<string> | undefined;
  return (key) => {
    const result = journal.find(key);
    if (!result?.transcript || result.questionHash) return result;
    if (subjectKind !== "agent" && subjectKind !== "bot") return result;
    candidatesWithCalls ??= new Set(
      Iterator.from(journal.results())
        .filter(({ transcript }) => transcript?.toolCalls.length)
        .map(({ candidate }) => candidate),
    );
    const showsCalls = result.transcript.tools !== undefined || candidatesWithCalls.has(result.candidate);
    const toolCallsUnknown = showsCalls ? undefined : "text_only";
    return { ...result, transcript: { ...result.transcript, toolCallsUnknown, extraLost: true } };
  };
}
