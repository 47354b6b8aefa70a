import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { CaseResult, ResultKey } from "../../core/model/result.ts";
import type { Score } from "../../core/model/score.ts";
import { hashOf } from "../../core/util/hash.ts";
import { hashOfCheck } from "./check-hash.ts";
import type { Step } from "./checklist.ts";
import type { FindResult } from "./options.ts";
import type { Job, Plan } from "./plan.ts";
import { changedOwnJudges } from "./row-hash.ts";

/** Of all that a case gives a live subject. A plain model has no template, so it never sees the row's `vars`. */
export function questionHash({ evaluation }: Plan, testCase: Case): string {
  const { input, context, turns, user, files, toolResults, vars } = testCase;
  const script = turns?.map((turn) => turn.input);
  const seenVars = evaluation.subject.kind === "model" ? undefined : vars;
  return hashOf([input, context, script, user, files?.map((file) => file.hash), toolResults, seenVars]);
}

/** The result of the run being rescored, provided that it answers the case as it is now. */
export async function resultToRescore(plan: Plan, job: Job, rowHash: string): Promise<CaseResult> {
  const { testCase, entrant, trial } = job;
  const refuse = (why: string): ProofmarkError =>
    new ProofmarkError("transcript_missing", `Case ${testCase.id} ${why}`);
  const earlier = await plan.options.rescore?.find({ id: testCase.id, candidate: entrant.name, trial });
  if (!earlier) throw refuse("was not in that run");
  if (!earlier.transcript) throw refuse("errored in that run");
  // An earlier release stored only the hash of the whole row.
  const isSame = earlier.questionHash
    ? earlier.questionHash === questionHash(plan, testCase)
    : changedOwnJudges(earlier.rowHash, rowHash) !== undefined;
  if (!isSame) throw refuse("asked something else in that run");
  return earlier;
}

/** The failures that need no second look at the transcript, because neither the row nor the check has changed. */
export function standingFailures({ options }: Plan, earlier: CaseResult, rowHash: string, steps: Step[]): Score[] {
  if (changedOwnJudges(earlier.rowHash, rowHash)?.length !== 0) return [];
  const before = options.rescore?.record.provenance.evaluatorHashes ?? {};
  const unchanged = steps.filter(
    ({ name, check, fromRow }) => fromRow !== undefined || Object.values(hashOfCheck(check)).includes(before[name]),
  );
  return earlier.scores.filter(
    (score) => score.passed === false && unchanged.some(({ name }) => name === (score.evaluator ?? score.name)),
  );
}

/**
 * Finds the results of the run to rescore. The first release, which stored no `questionHash`, did not record whether
 * a subject's tool calls could be seen. They count as seen only where its tools are known, or it made some call.
 */
export function finderOf(
  journal: { find(key: ResultKey): CaseResult | undefined; results(): Iterable<CaseResult> },
  subjectKind: string,
): FindResult {
  let callers: Set<string> | undefined;
  return (key) => {
    const result = journal.find(key);
    if (!result?.transcript || result.questionHash || result.transcript.tools) return result;
    if (subjectKind !== "agent" && subjectKind !== "bot") return result;
    callers ??= new Set(
      Iterator.from(journal.results())
        .filter(({ transcript }) => transcript?.toolCalls.length)
        .map(({ candidate }) => candidate),
    );
    if (callers.has(result.candidate)) return result;
    return { ...result, transcript: { ...result.transcript, toolCallsUnknown: "text_only" } };
  };
}
