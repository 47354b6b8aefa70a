import { ProofmarkError } from "../../core/errors.ts";

/** Refuses a comparison that would take longer than one of two texts that are each `side` units long. */
export function requireComparable(measure: string, lengths: [number, number], side: number, unit: string): void {
  if (lengths[0] * lengths[1] <= side * side) return;
  const reason = `${measure} cannot compare ${lengths.join(" with ")} ${unit}; its limit is ${side} by ${side}`;
  throw new ProofmarkError("text_too_long", reason);
}
