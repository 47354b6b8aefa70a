import { html } from "hono/html";
import type { RunRecord } from "../../core/model/run.ts";
import { formatNumber } from "../../core/util/text.ts";
import type { Links } from "../links.ts";
import { type Content, formatTime, lettered, letterOf, SIGNS, VERDICTS, visible } from "../parts.ts";
import { overallOf } from "./cost-quality.ts";
import { type Axis, axisOver, line, plot, scaleOf, upright } from "./plot.ts";

const MAX_SERIES = 6;

/** The overall score of each candidate over a suite's runs. A narrowed run scored other cases, and is left out. */
export function trendChart(newestFirst: RunRecord[], links: Links): Content {
  const runs = newestFirst.filter(({ narrowed, candidates }) => !narrowed && candidates.some(overallOf)).reverse();
  if (runs.length < 2) return undefined;
  // A suite with one candidate is one line, even when a new model has given that candidate a new name.
  const several = runs.some(({ candidates }) => candidates.length > 1);
  const points = runs.flatMap((run, position) =>
    run.candidates.flatMap((candidate) => {
      const score = overallOf(candidate);
      return score ? [{ run, position, candidate, value: score.value }] : [];
    }),
  );
  const series = [...Map.groupBy(points, ({ candidate }) => (several ? candidate.name : ""))]
    .sort(([, a], [, b]) => Number(b.at(-1)?.position) - Number(a.at(-1)?.position))
    .slice(0, MAX_SERIES);
  const ends = [0, runs.length - 1];
  const x: Axis = {
    at: scaleOf(0, runs.length - 1),
    ticks: ends.map((position) => [position, formatTime(runs[position]?.startedAt ?? "").slice(5, 16)]),
  };
  const y = upright(
    axisOver(
      points.map(({ value }) => value),
      formatNumber,
    ),
  );
  const marks = series.map(([, own], index) => {
    const dots = own.map(({ run, position, candidate, value }) => {
      const [tone, verdict] = VERDICTS[candidate.classification];
      const [across, up] = [x.at(position), y.at(value)];
      return html`<a href="${links.run(run.id)}" tabindex="-1" class="dot ${tone}"><title>${formatTime(run.startedAt)}, ${visible(candidate.name)}: ${formatNumber(value)}, ${verdict}</title><circle cx="${across}%" cy="${up}%" r="7"/><text x="${across}%" y="${up}%" dy="3">${SIGNS[tone]}</text></a>`;
    });
    const last = own.at(-1) as (typeof own)[number];
    const name =
      several &&
      html`<text class="name" x="${x.at(last.position)}%" y="${y.at(last.value)}%" dx="11" dy="4">${letterOf(index)}</text>`;
    return html`<g class="series-${index}">${line(own.map(({ position, value }) => [x.at(position), y.at(value)]))}${dots}${name}</g>`;
  });
  const legend = several && series.map(([name], index) => html`<span class="key">${lettered(name, index)}</span>`);
  return plot("Overall score by run", x, y, marks, [html`<p>Overall score over ${runs.length} runs.</p>`, legend]);
}
