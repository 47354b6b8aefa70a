import type { Child, PropsWithChildren } from "hono/jsx";
import { formatTime } from "../text.tsx";

// Positions are percentages, so a chart fills any width while its text and marks keep their size.

/** Maps a value to 0..100 along an axis. */
export type Scale = (value: number) => number;

export interface Axis {
  scale: Scale;
  ticks: [value: number, label: string][];
}

export function linearScale(low: number, high: number): Scale {
  return (value) => (high === low ? 50 : Number((((value - low) / (high - low)) * 100).toFixed(2)));
}

/** An axis that holds the values and ends on round numbers. */
export function numberAxis(values: number[], format: (value: number) => string): Axis {
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  // When all values are equal, the axis reaches from zero to that value.
  const [start, end] = lowest < highest ? [lowest, highest] : [Math.min(0, lowest), Math.max(0, highest) || 1];
  const roughStep = (end - start) / 4;
  const magnitude = 10 ** Math.floor(Math.log10(roughStep));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= roughStep) ?? 10);
  const [first, last] = [Math.floor(start / step + 1e-9), Math.ceil(end / step - 1e-9)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
  return { scale: linearScale(first * step, last * step), ticks: ticks.map((value) => [value, format(value)]) };
}

/** A `numberAxis` whose values grow upwards. SVG measures from the top. */
export function verticalAxis(values: number[], format: (value: number) => string): Axis {
  const { scale, ticks } = numberAxis(values, format);
  return { scale: (value) => Number((100 - scale(value)).toFixed(2)), ticks };
}

/** "03-14 09:30", for an axis. */
export function formatTick(time: string | number): string {
  return formatTime(time).slice(5, 16);
}

export function percent(position: number): string {
  return `${position}%`;
}

/** The length between two positions. */
export function percentBetween(from: number, to: number): string {
  return `${(to - from).toFixed(2)}%`;
}

interface PlotProps {
  /** What a screen reader says of the chart. */
  description: string;
  x: Axis;
  y: Axis;
  caption: Child;
}

/** The axes and grid of a chart. Its children are the marks. */
export function Plot({ description, x, y, caption, children }: PropsWithChildren<PlotProps>) {
  return (
    <figure class="plot">
      {/* biome-ignore lint/a11y/useSemanticElements: SVG has no element for a group that holds links. */}
      <svg role="group" aria-label={description}>
        {/* biome-ignore lint/a11y/noAriaHiddenOnFocusable: the grid and its labels cannot take focus. */}
        <g aria-hidden="true">
          {y.ticks.map(([value, label]) => (
            <GridLine y={percent(y.scale(value))} label={label} />
          ))}
          {x.ticks.map(([value, label]) => (
            <BottomLabel position={x.scale(value)} label={label} />
          ))}
        </g>
        {children}
      </svg>
      <figcaption>{caption}</figcaption>
    </figure>
  );
}

function GridLine({ y, label }: { y: string; label: string }) {
  return (
    <>
      <line class="grid" x2="100%" y1={y} y2={y} />
      <text x="-10" y={y} dy="4" text-anchor="end">
        {label}
      </text>
    </>
  );
}

function BottomLabel({ position, label }: { position: number; label: string }) {
  const anchor = position === 0 ? "start" : position === 100 ? "end" : "middle";
  return (
    <text x={percent(position)} y="100%" dy="22" text-anchor={anchor}>
      {label}
    </text>
  );
}

/** A polyline takes no percentages, so it is drawn in a 100 by 100 box that is stretched over the chart. */
export function Curve({ points }: { points: [x: number, y: number][] }) {
  return (
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
      <polyline points={points.join(" ")} />
    </svg>
  );
}
