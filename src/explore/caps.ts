import type { Caps } from "./exploration.ts";

export const DEFAULT_CAPS: Caps = { rounds: 4, calls: 500, ms: 600_000 };
export const DEFAULT_EUR = 2;
export const MAX_CALLS = 10_000;
export const MAX_ROUNDS = 100;

/** A cap that is not given keeps its earlier value, or gets the default. */
export function capsFrom(given: Partial<Caps>, earlier = DEFAULT_CAPS): Caps {
  const { rounds = earlier.rounds, calls = earlier.calls, eur = earlier.eur, ms = earlier.ms } = given;
  return { rounds, calls, eur, ms };
}
