import { ProofmarkError, storeError } from "../core/errors.ts";
import type { CaseResult } from "../core/result.ts";
import type { Journal } from "./journal.ts";
import type { Plan } from "./plan.ts";

// A run can learn that its judge has changed after it has used some of that judge's cached verdicts. Those cases are
// then marked as errored, so that executing the run again judges them afresh and keeps the subject's answers.

export function hasChangedJudge(provenance: object): boolean {
  return "judgesChanged" in provenance;
}

/** The errored result that replaces one with a cached verdict in it; `undefined` for any other. */
export function asStale(result: CaseResult): CaseResult | undefined {
  const judge = result.spend?.judge;
  if (!judge?.cachedCalls) return undefined;
  const error = storeError(new ProofmarkError("judge_changed", "The case's cached verdict came from an earlier model"));
  const spend = { ...result.spend, judge: { ...judge, cachedCalls: 0 } };
  return { ...result, status: "errored", score: null, scores: [], spend, error };
}

/** Another judge's verdicts may come from the cache again, and must not start a third pass. */
const discarded = new WeakSet<Plan>();

/** True when some results were replaced, and the plan must be executed again. That is once at most. */
export async function discardStaleVerdicts(plan: Plan, journal: Journal): Promise<boolean> {
  if (discarded.has(plan) || !hasChangedJudge(plan.gateway.provenance())) return false;
  discarded.add(plan);
  const stale: CaseResult[] = [];
  for await (const result of journal.results()) {
    const replacement = asStale(result);
    if (replacement) stale.push(replacement);
  }
  for (const result of stale) await journal.append(result, false);
  return stale.length > 0;
}
