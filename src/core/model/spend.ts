import type { Spend } from "./schemas/spend.ts";
import type { Usage } from "./transcript.ts";

export type { Spend };

export function noSpend(): Spend {
  return { calls: 0, cachedCalls: 0, inputTokens: 0, outputTokens: 0, eur: 0 };
}

export function spendOfCall(usage: Usage | undefined, eur: number | undefined): Spend {
  const { inputTokens = null, outputTokens = null } = usage ?? {};
  return { calls: 1, cachedCalls: 0, inputTokens, outputTokens, eur: eur ?? null };
}

export function addSpend(total: Spend, more: Spend): void {
  total.calls += more.calls;
  total.cachedCalls += more.cachedCalls;
  total.inputTokens = sumIfKnown(total.inputTokens, more.inputTokens);
  total.outputTokens = sumIfKnown(total.outputTokens, more.outputTokens);
  const budgeted = sumIfKnown(budgetedEur(total), budgetedEur(more));
  total.eur = sumIfKnown(total.eur, more.eur);
  if (total.eur !== null) return;
  if (budgeted === null) delete total.estimatedEur;
  else total.estimatedEur = budgeted;
}

/** What some calls take from a budget, or `null` if there is not even an estimate. */
export function budgetedEur({ eur, estimatedEur }: Spend): number | null {
  return eur ?? estimatedEur ?? null;
}

/** What a case has taken from a budget, as far as that is known. */
export function budgetedEurOfCase({ spend = {} }: { spend?: Record<string, Spend> }): number {
  return Object.values(spend).reduce((sum, each) => sum + (budgetedEur(each) ?? 0), 0);
}

function sumIfKnown(a: number | null, b: number | null): number | null {
  return a === null || b === null ? null : a + b;
}

/** The tokens of some calls, if they are known. Earlier releases stored unknown counts as 0. */
export function knownUsage({ calls, inputTokens, outputTokens }: Spend): Usage | undefined {
  if (inputTokens === null || outputTokens === null) return undefined;
  return calls > 0 && inputTokens + outputTokens === 0 ? undefined : { inputTokens, outputTokens };
}

/**
 * Is passed with every model call, so that the run can cancel it, keep it within the budget and record what it cost.
 */
export interface CallContext {
  signal: AbortSignal;
  /** Called just before each request is sent; throws when the budget is spent. */
  admit(): void;
  /** Called for each reply, usable or not. */
  record(spend: Spend): void;
}
