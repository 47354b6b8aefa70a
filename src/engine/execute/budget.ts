import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { atLeast } from "../../core/model/score.ts";
import type { Spend } from "../../core/model/spend.ts";

/** Lets no call start once the cap is reached. Calls already under way finish, and are paid for. */
export class Budget {
  private spentEur = 0;
  private dearestCase = 0;
  private casesSeen = 0;
  private unpriced = false;

  constructor(private readonly capEur?: number) {}

  admit(): void {
    this.requireKnownCost();
    if (this.capEur === undefined || !atLeast(this.spentEur, this.capEur)) return;
    throw new ProofmarkError("budget_spent", `The budget of €${this.capEur} is spent`);
  }

  /**
   * How many cases may be under way, so that together they can't run far past the cap: one until a cost is known,
   * then gradually as many as the money left would pay for at the dearest cost so far.
   */
  get room(): number {
    if (this.capEur === undefined || atLeast(this.spentEur, this.capEur)) return Infinity;
    return Math.max(1, Math.min(this.casesSeen, Math.floor((this.capEur - this.spentEur) / this.dearestCase)));
  }

  noteCase({ spend = {} }: CaseResult): void {
    this.casesSeen++;
    this.dearestCase = Math.max(this.dearestCase, eurOf(spend));
  }

  requireKnownCost(): void {
    if (this.capEur === undefined || !this.unpriced) return;
    throw new ProofmarkError("price_unknown", "A call had no known cost, so the budget cannot be kept");
  }

  record({ eur }: Spend): void {
    this.spentEur += eur ?? 0;
    this.unpriced ||= eur === null;
  }

  /** What a resumed run is known to have spent counts too. */
  recordEarlier({ spend = {} }: CaseResult): void {
    this.spentEur += eurOf(spend);
  }
}

function eurOf(spend: Record<string, Spend>): number {
  return Object.values(spend).reduce((sum, { eur }) => sum + (eur ?? 0), 0);
}
