import type { Alert } from "../../../core/model/alert.ts";
import { formatNumber } from "../../../core/util/text.ts";
import type { SeriesStatus } from "../../../monitor/status.ts";
import { formatCount, formatValue } from "../../../reports/format.ts";
import {
  type Axis,
  Curve,
  formatTick,
  linearScale,
  Plot,
  percent,
  percentBetween,
  type Scale,
  verticalAxis,
} from "../../../web/components/charts/plot.tsx";
import { TONE_SIGNS } from "../../../web/components/status.tsx";

export function alertPath({ id }: Alert): string {
  return `/monitors/alerts/${encodeURIComponent(id)}`;
}

export function formatMean(mean: number, series?: Pick<SeriesStatus, "kind">): string {
  return formatValue(mean, series?.kind === "judge" ? "JUDGE" : "METRIC");
}

/** A series with its baseline and alerts. The x axis counts samples and not time, since a burst of traffic has one time. */
export function SeriesChart({ series, alerts }: { series: SeriesStatus; alerts: Alert[] }) {
  const { name, kind, points, baseline } = series;
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first === last)
    return <p class="quiet padded">A chart shows here once there are more samples.</p>;
  const shownAlerts = alerts.filter(({ score, opened_sample }) => score === name && opened_sample >= first.sample);
  const lastSample = Math.max(last.sample, ...shownAlerts.map(({ opened_sample }) => opened_sample));
  const x: Axis = {
    scale: linearScale(first.sample, lastSample),
    ticks: [
      [first.sample, formatTick(first.time)],
      [lastSample, formatTick(last.time)],
    ],
  };
  // Only an amount, such as a latency, can lie outside 0..1.
  const clamp = (value: number): number => (kind === "amount" ? value : Math.min(1, Math.max(0, value)));
  const baselineLevels = [baseline?.mean, baseline?.low, baseline?.high].filter((level) => level != null);
  const y = verticalAxis([...points.map(({ mean }) => mean), ...baselineLevels.map(clamp)], (value) =>
    formatNumber(kind === "judge" ? value * 10 : value),
  );
  const caption = [
    `Samples ${formatCount(first.sample)} to ${formatCount(lastSample)}. `,
    baseline && `Dashed: the baseline, ${formatMean(baseline.mean, series)}. Shaded: too small a change to matter.`,
  ];
  return (
    <Plot description={`${name} over time`} x={x} y={y} caption={caption}>
      {baseline && <BaselineBand baseline={baseline} scale={(value) => y.scale(clamp(value))} />}
      <g class="series-0">
        <Curve points={points.map(({ sample, mean }) => [x.scale(sample), y.scale(mean)])} />
      </g>
      {shownAlerts.map((alert) => (
        <AlertFlag
          alert={alert}
          began={x.scale(Math.max(first.sample, alert.began_sample))}
          opened={x.scale(alert.opened_sample)}
        />
      ))}
    </Plot>
  );
}

/** In a direction that is not watched the baseline has no bound, and the band runs to the edge of the chart. */
function BaselineBand({ baseline, scale }: { baseline: NonNullable<SeriesStatus["baseline"]>; scale: Scale }) {
  const top = baseline.high == null ? 0 : scale(baseline.high);
  const bottom = baseline.low == null ? 100 : scale(baseline.low);
  const mean = percent(scale(baseline.mean));
  return (
    <>
      <rect class="band" width="100%" y={percent(top)} height={percentBetween(top, bottom)} />
      <line class="level" x2="100%" y1={mean} y2={mean} />
    </>
  );
}

/** Shades the stretch from where the change `began` to where the alert `opened`, and links to the alert. */
function AlertFlag({ alert, began, opened }: { alert: Alert; began: number; opened: number }) {
  const x = percent(opened);
  return (
    <a class="dot flag bad" href={alertPath(alert)} aria-label={`Alert: ${alert.message}`}>
      <title>{alert.message}</title>
      <rect x={percent(began)} width={percentBetween(began, opened)} height="100%" />
      <line x1={x} x2={x} y2="100%" />
      <circle cx={x} cy="-8" r="8" />
      <text x={x} y="-5">
        {TONE_SIGNS.warn}
      </text>
    </a>
  );
}
