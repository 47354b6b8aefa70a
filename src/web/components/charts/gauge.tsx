import type { Score } from "../../../core/model/score.ts";
import type { Tone } from "../status.tsx";
import { linearScale, percent, percentBetween, type Scale } from "./plot.tsx";

/** Values under this, such as a cost, would be lost at the start of a scale from 0 to 1. */
const TOO_SMALL_FOR_UNIT_SCALE = 0.05;

interface GateBounds {
  min?: number;
  max?: number;
}

/** One scale for all the values of a gate, so that its candidates can be compared by eye. A change is centred on zero. */
export function gaugeScale(scores: Score[], { min = 0, max = 0 }: GateBounds, isChange: boolean): Scale {
  const values = scores.flatMap(({ value, interval = [] }) => (typeof value === "number" ? [value, ...interval] : []));
  const [lowest, highest] = [Math.min(0, min, max, ...values), Math.max(0, min, max, ...values)];
  const extent = 1.2 * Math.max(-lowest, highest) || 1;
  if (isChange || lowest < 0) return linearScale(-extent, extent);
  return linearScale(0, highest > TOO_SMALL_FOR_UNIT_SCALE && highest <= 1 ? 1 : extent);
}

interface GaugeProps {
  score: Score;
  bounds: GateBounds;
  scale: Scale;
  tone: Tone;
}

/** A value and its interval against its bounds, with the failing side shaded. Screen readers get the text beside it. */
export function Gauge({ score: { value, interval }, bounds: { min, max }, scale, tone }: GaugeProps) {
  if (typeof value !== "number") return null;
  return (
    <svg class={`gauge ${tone}`} aria-hidden="true">
      <Bar class="track" from={0} to={100} />
      {min !== undefined && (
        <>
          <Bar class="failing" from={0} to={scale(min)} />
          <Threshold position={scale(min)} />
        </>
      )}
      {max !== undefined && (
        <>
          <Bar class="failing" from={scale(max)} to={100} />
          <Threshold position={scale(max)} />
        </>
      )}
      {interval && <Bar class="interval" from={scale(interval[0])} to={scale(interval[1])} height={10} />}
      <circle cx={percent(scale(value))} cy="11" r="4.5" />
    </svg>
  );
}

function Bar({ class: style, from, to, height = 6 }: { class: string; from: number; to: number; height?: number }) {
  return (
    <rect class={style} x={percent(from)} width={percentBetween(from, to)} y={11 - height / 2} height={height} rx="2" />
  );
}

function Threshold({ position }: { position: number }) {
  return <line x1={percent(position)} x2={percent(position)} y1="1" y2="21" />;
}
