import type { Transcript } from "../core/model/transcript.ts";

type Totals = Pick<Transcript, "usage" | "costEur" | "latencyMs" | "steps">;

/** Adds up replies or turns. A total is unknown when any of its parts is. */
export function totalsOf(parts: Totals[]): Totals {
  const sum = (read: (part: Totals) => number | undefined): number | undefined => {
    const total = parts.reduce((subtotal, part) => subtotal + (read(part) ?? Number.NaN), 0);
    return Number.isNaN(total) ? undefined : total;
  };
  const inputTokens = sum(({ usage }) => usage?.inputTokens);
  const outputTokens = sum(({ usage }) => usage?.outputTokens) ?? 0;
  const cachedInputTokens = sum(({ usage }) => usage?.cachedInputTokens ?? 0) || undefined;
  return {
    usage: inputTokens === undefined ? undefined : { inputTokens, outputTokens, cachedInputTokens },
    costEur: sum((part) => part.costEur),
    latencyMs: sum((part) => part.latencyMs),
    steps: sum((part) => part.steps),
  };
}
