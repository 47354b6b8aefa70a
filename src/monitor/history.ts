import { iso } from "../core/model/alert.ts";
import { ERROR_RATE, kindOfSeries, type Observation } from "./score/observation.ts";
import { DAY_MS } from "./settings.ts";
import type { HistoryPoint, Position } from "./state.ts";
import type { SeriesStatus } from "./status.ts";

const SAMPLES_PER_POINT = 100;
const MAX_POINTS = 120;
const RECENT_SAMPLES = 300;

/**
 * Adds a sample to the data of the charts. They cover the monitor's whole life, so older points are merged to make
 * room.
 */
export function addToHistory(
  history: HistoryPoint[],
  { values }: Observation,
  position: Position,
  isWatched: (series: string) => boolean,
): void {
  let point = history.at(-1);
  if (!point || point.count >= SAMPLES_PER_POINT || position.time - point.since >= DAY_MS) {
    if (history.length >= MAX_POINTS) mergeTwo(history, position.sample);
    point = { ...position, since: position.time, count: 0, totals: {} };
    history.push(point);
  }
  point.sample = position.sample;
  point.time = position.time;
  point.count++;
  for (const name in values) if (name === ERROR_RATE || isWatched(name)) addTo(point, name, 1, values[name] as number);
}

export function pointsOf(history: HistoryPoint[], series: string): SeriesStatus["points"] {
  return history.flatMap(({ time, sample, totals }) => {
    const [own = 0, sum = 0] = totals[series] ?? [];
    const [all = 0, errors = 0] = totals[ERROR_RATE] ?? [];
    const count = kindOfSeries(series) === "tool" ? all - errors : own;
    return count > 0 ? [{ time: iso(time), sample, count, mean: sum / count }] : [];
  });
}

export function recentMean(points: SeriesStatus["points"]): number | null {
  let count = 0;
  let sum = 0;
  for (const point of points.toReversed()) {
    count += point.count;
    sum += point.count * point.mean;
    if (count >= RECENT_SAMPLES) break;
  }
  return count > 0 ? sum / count : null;
}

/** Merges the two neighbouring points whose detail matters least, which are those that are small and old. */
function mergeTwo(history: HistoryPoint[], latest: number): void {
  const losses = history
    .slice(1)
    .map((later, index) => ((history[index] as HistoryPoint).count + later.count) / Math.sqrt(latest - later.sample));
  const index = losses.indexOf(Math.min(...losses));
  const [earlier] = history.splice(index, 1) as [HistoryPoint];
  const later = history[index] as HistoryPoint;
  later.since = earlier.since;
  later.count += earlier.count;
  for (const [name, [count, sum]] of Object.entries(earlier.totals)) addTo(later, name, count, sum);
}

function addTo({ totals }: HistoryPoint, series: string, count: number, sum: number): void {
  const total = totals[series];
  if (total) {
    total[0] += count;
    total[1] += sum;
  } else totals[series] = [count, sum];
}
