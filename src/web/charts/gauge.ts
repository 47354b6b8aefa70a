import { html } from "hono/html";
import type { Score } from "../../core/model/score.ts";
import type { Content, Tone } from "../parts.ts";
import { type Scale, scaleOf } from "./plot.ts";

/** Figures under this, such as a cost, would be lost at the start of a scale from 0 to 1. */
const SMALL = 0.05;

export interface Bounds {
  min?: number;
  max?: number;
}

/** One scale for all the figures of a gate, so that its candidates can be compared by eye. */
export function gaugeScale(scores: Score[], { min = 0, max = 0 }: Bounds, isChange: boolean): Scale {
  const figures = scores.flatMap(({ value, interval = [] }) => (typeof value === "number" ? [value, ...interval] : []));
  const [least, most] = [Math.min(0, min, max, ...figures), Math.max(0, min, max, ...figures)];
  const reach = 1.2 * Math.max(-least, most) || 1;
  if (isChange || least < 0) return scaleOf(-reach, reach);
  return scaleOf(0, most > SMALL && most <= 1 ? 1 : reach);
}

/** A value and its interval against its bounds; the side that fails is shaded. The figures stand beside it as text. */
export function gauge({ value, interval }: Score, { min, max }: Bounds, at: Scale, tone: Tone): Content {
  if (typeof value !== "number") return undefined;
  const span = (style: string, from: number, to: number, y: number, height: number): Content =>
    html`<rect class="${style}" x="${from}%" width="${(to - from).toFixed(2)}%" y="${y}" height="${height}" rx="2"/>`;
  const bound = (limit: number): Content => html`<line x1="${at(limit)}%" x2="${at(limit)}%" y1="1" y2="21"/>`;
  return html`<svg class="gauge ${tone}" aria-hidden="true">${[
    span("track", 0, 100, 8, 6),
    min !== undefined && [span("barred", 0, at(min), 8, 6), bound(min)],
    max !== undefined && [span("barred", at(max), 100, 8, 6), bound(max)],
    interval && span("interval", at(interval[0]), at(interval[1]), 6, 10),
  ]}<circle cx="${at(value)}%" cy="11" r="4.5"/></svg>`;
}
