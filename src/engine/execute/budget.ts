import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { atLeast } from "../../core/model/score.ts";
import { budgetedEur, budgetedEurOfCase, type Spend } from "../../core/model/spend.ts";
import { plural } from "../../core/util/text.ts";

export interface BudgetLimits {
  eur?: number;
  calls?: number;
  /** Counts a call of unknown price as free. By default, such a call ends a budget that limits euros. */
  allowUnpriced?: boolean;
}

export interface BudgetUsed {
  eur: number;
  calls: number;
}

/** Lets no call start once a limit is reached. Calls that are already under way finish, and are paid for. */
export class Budget {
  private highestCaseCost = 0;
  private finishedCases = 0;
  private hasUnpricedCall = false;

  /** `used` is updated in place, so that a caller can store it and go on from it later. */
  constructor(
    private readonly limits: BudgetLimits = {},
    private readonly used: BudgetUsed = { eur: 0, calls: 0 },
  ) {}

  /** Counts a call that is about to start, or throws if it may not. */
  admit(): void {
    this.requireKnownCost();
    const { eur, calls = Infinity } = this.limits;
    if (this.isMoneySpent) throw new ProofmarkError("budget_spent", `The budget of €${eur} is spent`);
    if (this.used.calls >= calls) {
      const remedy = { action: "raise_limit", limit: "calls" } as const;
      throw new ProofmarkError("budget_spent", `The cap of ${plural(calls, "call")} is reached`, { remedy });
    }
    this.used.calls++;
  }

  /** Adds the cost of a call that `admit` has counted. */
  record(spend: Spend): void {
    const eur = budgetedEur(spend);
    this.used.eur += eur ?? 0;
    this.hasUnpricedCall ||= eur === null;
  }

  /** Whether this many more calls may start. It is for a caller that reserves calls ahead, instead of using `admit`. */
  covers(calls: number): boolean {
    return !this.isMoneySpent && this.used.calls + calls <= (this.limits.calls ?? Infinity);
  }

  /** Adds both the number and the cost of calls that did not go through `admit`. */
  charge(spend: Spend): void {
    this.used.calls += spend.calls;
    this.record(spend);
  }

  requireKnownCost(): void {
    if (this.limits.eur === undefined || this.limits.allowUnpriced || !this.hasUnpricedCall) return;
    throw new ProofmarkError("price_unknown", "A call had no known cost, so the budget cannot be kept");
  }

  /**
   * How many cases may run at once without going far past the limit on euros. It starts at one, and grows with each
   * finished case, up to as many as the money left would pay for at the highest cost of a case so far.
   */
  get maxConcurrentCases(): number {
    const { eur, allowUnpriced } = this.limits;
    if (eur === undefined || allowUnpriced || this.isMoneySpent) return Infinity;
    return Math.max(1, Math.min(this.finishedCases, Math.floor((eur - this.used.eur) / this.highestCaseCost)));
  }

  noteFinishedCase(result: CaseResult): void {
    if (this.limits.eur === undefined) return;
    this.finishedCases++;
    this.highestCaseCost = Math.max(this.highestCaseCost, budgetedEurOfCase(result));
  }

  /** Counts what a run spent on a case before it was resumed. */
  recordEarlier(result: CaseResult): void {
    this.used.eur += budgetedEurOfCase(result);
  }

  private get isMoneySpent(): boolean {
    return this.limits.eur !== undefined && atLeast(this.used.eur, this.limits.eur);
  }
}
