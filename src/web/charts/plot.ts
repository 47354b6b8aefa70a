import { html } from "hono/html";
import type { Content, Html } from "../parts.ts";

// Positions are percentages, so a chart fills any width while its text and marks keep their size.

/** Maps a value to 0..100 along an axis. */
export type Scale = (value: number) => number;

export interface Axis {
  at: Scale;
  ticks: [value: number, label: string][];
}

export function scaleOf(low: number, high: number): Scale {
  return (value) => (high === low ? 50 : Number((((value - low) / (high - low)) * 100).toFixed(2)));
}

/** An axis that holds the values and ends on round numbers. */
export function axisOver(values: number[], format: (value: number) => string): Axis {
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  // A flat line is drawn against zero.
  const [least, most] = lowest < highest ? [lowest, highest] : [Math.min(0, lowest), Math.max(0, highest) || 1];
  const rough = (most - least) / 4;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const [first, last] = [Math.floor(least / step + 1e-9), Math.ceil(most / step - 1e-9)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
  return { at: scaleOf(first * step, last * step), ticks: ticks.map((value) => [value, format(value)]) };
}

/** SVG counts from the top. */
export function upright({ at, ticks }: Axis): Axis {
  return { at: (value) => Number((100 - at(value)).toFixed(2)), ticks };
}

export function plot(description: string, x: Axis, y: Axis, marks: Content, caption?: Content): Html {
  const grid = y.ticks.map(([value, label]) => {
    const at = y.at(value);
    return html`<line class="grid" x2="100%" y1="${at}%" y2="${at}%"/><text x="-10" y="${at}%" dy="4" text-anchor="end">${label}</text>`;
  });
  const labels = x.ticks.map(([value, label]) => {
    const at = x.at(value);
    const anchor = at === 0 ? "start" : at === 100 ? "end" : "middle";
    return html`<text x="${at}%" y="100%" dy="22" text-anchor="${anchor}">${label}</text>`;
  });
  return html`<figure class="plot"><svg role="group" aria-label="${description}"><g aria-hidden="true">${grid}${labels}</g>${marks}</svg>${caption && html`<figcaption>${caption}</figcaption>`}</figure>`;
}

/** A polyline takes no percentages, so it gets a stretched box of its own. */
export function line(points: [x: number, y: number][]): Html {
  return html`<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="${points.join(" ")}"/></svg>`;
}
