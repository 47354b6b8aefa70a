import type { ResponseHeaders } from "./types.ts";

/** The milliseconds that a server asks to be left alone for. `Retry-After` holds seconds or a date. */
export function requestedWait(headers: ResponseHeaders): number | undefined {
  const after = headers.get("retry-after") || "never";
  const waits = [
    Number(headers.get("retry-after-ms") || Number.NaN),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
