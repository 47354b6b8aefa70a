import { ProofmarkError, storeError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Journal } from "../execute/journal.ts";
import type { Plan } from "../plan/plan.ts";

// A verdict here is a judge's answer on one case, and not the verdict of the run. It is stale if it came from a model
// that no longer answers under the judge's name.
//
// A run can learn that its judge has changed after it has used verdicts from the cache, or from before a resume.
// Those cases are then marked as errored, so that executing the run again judges them afresh and keeps the answers.

export function hasChangedJudge(provenance: object): boolean {
  return "judgesChanged" in provenance;
}

/**
 * The errored result that replaces one with a stale verdict in it; `undefined` for any other. `judgesNow` are the
 * models that answer today, and `distrustsCache` makes every cached verdict stale.
 */
export function erroredIfStale(
  result: CaseResult,
  judgesNow?: CaseResult["judges"],
  distrustsCache = true,
): CaseResult | undefined {
  const judge = result.spend?.judge;
  const hasNewJudgeModel = Object.entries(result.judges ?? {}).some(
    ([name, model]) => (judgesNow?.[name] ?? model) !== model,
  );
  if (!judge || !(hasNewJudgeModel || (distrustsCache && judge.cachedCalls > 0))) return undefined;
  const error = storeError(new ProofmarkError("judge_changed", "The case's verdict came from an earlier model"));
  const spend = { ...result.spend, judge: { ...judge, cachedCalls: 0 } };
  const scores = result.scores.filter(({ source }) => source !== "JUDGE");
  return { ...result, status: "errored", score: null, scores, judges: undefined, spend, error };
}

/** The plans whose stale verdicts were discarded. That happens once for each, so that no plan runs more than twice. */
const discarded = new WeakSet<Plan>();

/** Marks each result with a stale verdict as errored. Returns true if there were any, and the plan must run again. */
export async function discardStaleVerdicts(
  plan: Plan,
  journal: Journal,
  judgesNow?: CaseResult["judges"],
): Promise<boolean> {
  const distrustsCache = hasChangedJudge(plan.gateway.provenance());
  if (discarded.has(plan) || !(distrustsCache || judgesNow)) return false;
  discarded.add(plan);
  const stale: CaseResult[] = [];
  for await (const result of journal.results()) {
    const replacement = erroredIfStale(result, judgesNow, distrustsCache);
    if (replacement) stale.push(replacement);
  }
  for (const result of stale) await journal.append(result, false);
  return stale.length > 0;
}
