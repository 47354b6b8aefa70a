import { ProofmarkError } from "../core/errors.ts";
import { atLeast } from "../core/model/score.ts";
import type { Spend } from "../core/model/spend.ts";
import { plural } from "../core/util/text.ts";
import { Budget } from "../engine/execute/budget.ts";
import type { Caps, Exploration } from "./exploration.ts";

export const DEFAULT_CAPS: Caps = { rounds: 4, calls: 500, ms: 600_000 };
export const DEFAULT_EUR = 2;
export const MAX_CALLS = 10_000;
export const MAX_ROUNDS = 100;

export function capsFrom(given: Partial<Caps>, earlier = DEFAULT_CAPS): Caps {
  const { rounds = earlier.rounds, calls = earlier.calls, eur = earlier.eur, ms = earlier.ms } = given;
  return { rounds, calls, eur, ms };
}

/** One cap on calls and one on euros, for the explorer, the judge and the subject together. */
export class Allowance extends Budget {
  constructor(private readonly exploration: Exploration) {
    super();
  }

  override admit(): void {
    const { caps, used } = this.exploration;
    const { eur = DEFAULT_EUR } = caps;
    if (atLeast(used.eur, eur)) throw new ProofmarkError("budget_spent", `The budget of €${eur} is spent`);
    if (used.calls >= caps.calls) {
      throw new ProofmarkError("budget_spent", `The cap of ${plural(caps.calls, "call")} is reached`, {
        remedy: { action: "raise_limit", limit: "calls" },
      });
    }
    used.calls++;
  }

  override record({ eur }: Spend): void {
    this.exploration.used.eur += eur ?? 0;
  }
}
