const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PART = /(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*/g;

/** A timer set for longer than this fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Parses `500ms`, `30s`, `1h30m` or `7d` to milliseconds. Anything else, including a bare number, gives `undefined`.
 */
export function parseDuration(text: string): number | undefined {
  if (text.trim().replace(PART, "") !== "") return undefined;
  const ms = [...text.matchAll(PART)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );
  return ms > 0 ? ms : undefined;
}
