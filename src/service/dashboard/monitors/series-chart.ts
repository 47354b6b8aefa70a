import { html } from "hono/html";
import type { Alert } from "../../../core/model/alert.ts";
import { formatNumber } from "../../../core/util/text.ts";
import type { SeriesStatus } from "../../../monitor/status.ts";
import { formatCount, formatValue } from "../../../reports/format.ts";
import { type Axis, axisOver, line, plot, scaleOf, upright } from "../../../web/charts/plot.ts";
import { type Content, formatTime, SIGNS } from "../../../web/parts.ts";

export function alertPath({ id }: Alert): string {
  return `/monitors/alerts/${encodeURIComponent(id)}`;
}

export function formatMean(mean: number, series?: Pick<SeriesStatus, "kind">): string {
  return formatValue(mean, series?.kind === "judge" ? "JUDGE" : "METRIC");
}

/** A series within its baseline band, with its alerts. It runs by sample, since a burst of traffic shares one time. */
export function seriesChart(series: SeriesStatus, alerts: Alert[]): Content {
  const { name, kind, points, baseline } = series;
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first === last) {
    return html`<p class="quiet padded">A chart shows here once there are more samples.</p>`;
  }
  const marked = alerts.filter(({ score, opened_sample }) => score === name && opened_sample >= first.sample);
  const end = Math.max(last.sample, ...marked.map(({ opened_sample }) => opened_sample));
  const x: Axis = {
    at: scaleOf(first.sample, end),
    ticks: [
      [first.sample, formatTime(first.time).slice(5, 16)],
      [end, formatTime(last.time).slice(5, 16)],
    ],
  };
  const levels = [baseline?.mean, baseline?.low, baseline?.high].filter((level) => level != null);
  const within = (value: number): number => (kind === "amount" ? value : Math.min(1, Math.max(0, value)));
  const y = upright(
    axisOver([...points.map(({ mean }) => mean), ...levels.map(within)], (value) =>
      formatNumber(kind === "judge" ? value * 10 : value),
    ),
  );
  // A side that is not watched has no bound, and the band runs to the chart's edge.
  const [top, bottom] = [
    baseline?.high == null ? 0 : y.at(within(baseline.high)),
    baseline?.low == null ? 100 : y.at(within(baseline.low)),
  ];
  const band =
    baseline &&
    html`<rect class="band" width="100%" y="${top}%" height="${(bottom - top).toFixed(2)}%"/><line class="level" x2="100%" y1="${y.at(baseline.mean)}%" y2="${y.at(baseline.mean)}%"/>`;
  const flags = marked.map((alert) => {
    const [from, at] = [x.at(Math.max(first.sample, alert.began_sample)), x.at(alert.opened_sample)];
    return html`<a class="dot flag bad" href="${alertPath(alert)}" aria-label="Alert: ${alert.message}"><title>${alert.message}</title><rect x="${from}%" width="${(at - from).toFixed(2)}%" height="100%"/><line x1="${at}%" x2="${at}%" y2="100%"/><circle cx="${at}%" cy="-8" r="8"/><text x="${at}%" y="-5">${SIGNS.warn}</text></a>`;
  });
  const caption = [
    `Samples ${formatCount(first.sample)} to ${formatCount(end)}. `,
    baseline && `Dashed: the baseline, ${formatMean(baseline.mean, series)}. Shaded: too small a change to matter.`,
  ];
  const curve = line(points.map(({ sample, mean }) => [x.at(sample), y.at(mean)]));
  return plot(`${name} over time`, x, y, [band, html`<g class="series-0">${curve}</g>`, flags], caption);
}
