import type { CandidateRecord, RunRecord } from "../../../core/model/run.ts";
import { formatNumber } from "../../../core/util/text.ts";
import type { Links } from "../../links.ts";
import { TONE_SIGNS, VERDICT_LABELS } from "../status.tsx";
import { formatTime, Lettered, letterOf, seriesClass, visible } from "../text.tsx";
import { overallScore } from "./cost-quality.tsx";
import { type Axis, Curve, formatTick, linearScale, Plot, percent, verticalAxis } from "./plot.tsx";

const MAX_SERIES = 6;

/** One candidate's overall score in one run, and its position in the chart. */
interface TrendPoint {
  run: RunRecord;
  candidate: CandidateRecord;
  value: number;
  x: number;
  y: number;
}

/** The runs that a trend can show, oldest first. A narrowed run scored other cases than the rest, so it is left out. */
export function runsInTrend(newestFirst: RunRecord[]): RunRecord[] {
  return newestFirst.filter(({ narrowed, candidates }) => !narrowed && candidates.some(overallScore)).reverse();
}

/** The overall score of each candidate over two or more runs, oldest first. */
export function TrendChart({ runs, links }: { runs: RunRecord[]; links: Links }) {
  const scores = runs.flatMap((run, position) =>
    run.candidates.flatMap((candidate) => {
      const score = overallScore(candidate);
      return score ? [{ run, position, candidate, value: score.value }] : [];
    }),
  );
  const x: Axis = {
    scale: linearScale(0, runs.length - 1),
    ticks: [0, runs.length - 1].map((position) => [position, formatTick(runs[position]?.startedAt ?? "")]),
  };
  const y = verticalAxis(
    scores.map(({ value }) => value),
    formatNumber,
  );
  const points = scores.map((score): TrendPoint => ({ ...score, x: x.scale(score.position), y: y.scale(score.value) }));
  // A suite with one candidate is one line, even when a new model has given that candidate a new name.
  const several = runs.some(({ candidates }) => candidates.length > 1);
  // When there are too many lines, those that reach the latest runs are kept.
  const series = [...Map.groupBy(points, ({ candidate }) => (several ? candidate.name : ""))]
    .sort(([, a], [, b]) => Number(b.at(-1)?.x) - Number(a.at(-1)?.x))
    .slice(0, MAX_SERIES);
  const caption = (
    <>
      <p>Overall score over {runs.length} runs.</p>
      {several &&
        series.map(([name], index) => (
          <span class="key">
            <Lettered index={index}>{name}</Lettered>
          </span>
        ))}
    </>
  );
  return (
    <Plot description="Overall score by run" x={x} y={y} caption={caption}>
      {series.map(([, own], index) => (
        <Series points={own} index={index} lettered={several} links={links} />
      ))}
    </Plot>
  );
}

interface SeriesProps {
  points: TrendPoint[];
  index: number;
  lettered: boolean;
  links: Links;
}

function Series({ points, index, lettered, links }: SeriesProps) {
  const last = points.at(-1);
  return (
    <g class={seriesClass(index)}>
      <Curve points={points.map(({ x, y }) => [x, y])} />
      {points.map((point) => (
        <RunDot point={point} href={links.run(point.run.id)} />
      ))}
      {lettered && last && (
        <text class="name" x={percent(last.x)} y={percent(last.y)} dx="11" dy="4">
          {letterOf(index)}
        </text>
      )}
    </g>
  );
}

function RunDot({ point: { run, candidate, value, x, y }, href }: { point: TrendPoint; href: string | undefined }) {
  const { tone, label } = VERDICT_LABELS[candidate.classification];
  return (
    <a href={href} tabindex={-1} class={`dot ${tone}`}>
      <title>{`${formatTime(run.startedAt)}, ${visible(candidate.name)}: ${formatNumber(value)}, ${label}`}</title>
      <circle cx={percent(x)} cy={percent(y)} r="7" />
      <text x={percent(x)} y={percent(y)} dy="3">
        {TONE_SIGNS[tone]}
      </text>
    </a>
  );
}
