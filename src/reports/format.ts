import type { GateRecord } from "../core/model/run.ts";
import type { Score } from "../core/model/score.ts";
import { formatNumber } from "../core/util/text.ts";

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Shows at least two significant digits, so that a small cost never reads as free. */
export function formatEur(eur: number | null): string {
  if (eur === null) return "unknown";
  if (eur === 0) return "€0";
  return `€${eur.toFixed(eur >= 1 ? 2 : Math.max(4, 1 - Math.floor(Math.log10(eur)))).replace(/(\.\d{4}\d*?)0+$/, "$1")}`;
}

/** Judge scores are stored in 0..1 and shown out of 10. */
export function formatValue(value: number | string, source: Score["source"]): string {
  if (typeof value === "string") return value;
  return source === "JUDGE" ? `${formatNumber(value * 10)}/10` : formatNumber(value);
}

export function formatInterval({ interval, source }: Score): string {
  const scale = source === "JUDGE" ? 10 : 1;
  return interval ? interval.map((end) => Number((end * scale).toPrecision(3))).join(" to ") : "";
}

export function formatBounds({ min, max }: GateRecord, source: Score["source"] = "METRIC"): string {
  const bounds = [
    min === undefined ? "" : `≥ ${formatValue(min, source)}`,
    max === undefined ? "" : `≤ ${formatValue(max, source)}`,
  ];
  return bounds.filter(Boolean).join(", ") || "required";
}

/** Separates thousands with commas. `toLocaleString` would do the same, but is slow on its first call. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
