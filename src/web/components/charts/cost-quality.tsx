import type { CandidateRecord } from "../../../core/model/run.ts";
import type { Score } from "../../../core/model/score.ts";
import { formatNumber } from "../../../core/util/text.ts";
import { formatEur } from "../../../reports/format.ts";
import { TONE_SIGNS, VERDICT_LABELS } from "../status.tsx";
import { letterOf, seriesClass, visible } from "../text.tsx";
import { type Axis, linearScale, numberAxis, Plot, percent, verticalAxis } from "./plot.tsx";

type NumericScore = Score & { value: number };

interface CandidatePoint {
  candidate: CandidateRecord;
  index: number;
  score: NumericScore;
  eurPerCase: number | null;
}

export function overallScore({ scores }: CandidateRecord): NumericScore | undefined {
  const score = scores.find(({ name }) => name === "overall_score");
  return typeof score?.value === "number" ? { ...score, value: score.value } : undefined;
}

/** Each candidate's overall score against its cost. When no cost is known, the candidates stand side by side. */
export function CostQualityChart({ candidates }: { candidates: CandidateRecord[] }) {
  const scored = candidates.flatMap((candidate, index): CandidatePoint[] => {
    const score = overallScore(candidate);
    return score ? [{ candidate, index, score, eurPerCase: candidate.summary.eurPerCase }] : [];
  });
  const priced = scored.filter(({ eurPerCase }) => eurPerCase !== null);
  const unpricedLetters = scored.filter(({ eurPerCase }) => eurPerCase === null).map(({ index }) => letterOf(index));
  const hasCosts = priced.length > 0;
  const points = hasCosts ? priced : scored;
  const x: Axis = hasCosts
    ? numberAxis(
        [0, ...priced.map(({ eurPerCase }) => Number(eurPerCase) * 1.05)],
        (eur) => `€${formatNumber(eur * 1000)}`,
      )
    : { scale: linearScale(-0.5, candidates.length - 0.5), ticks: [] };
  const y = verticalAxis(
    points.flatMap(({ score }) => score.interval ?? score.value),
    formatNumber,
  );
  const caption = (
    <>
      {hasCosts ? "Overall score against the cost of 1,000 cases; up and left is better. " : "Overall score. "}
      Lines are 95% intervals.{" "}
      {unpricedLetters.length > 0 && (
        <>
          No cost is known for {unpricedLetters.join(", ")}: set <code>eur_per_million</code> in proofmark.yaml.
        </>
      )}
    </>
  );
  return (
    <Plot description="Overall score against cost" x={x} y={y} caption={caption}>
      {points.map((point) => (
        <CandidateMark point={point} xAxis={x} yAxis={y} />
      ))}
    </Plot>
  );
}

function CandidateMark({ point, xAxis, yAxis }: { point: CandidatePoint; xAxis: Axis; yAxis: Axis }) {
  const { candidate, index, score, eurPerCase } = point;
  const x = percent(xAxis.scale(eurPerCase ?? index));
  const y = percent(yAxis.scale(score.value));
  const [low, high] = (score.interval ?? [score.value, score.value]).map((end) => percent(yAxis.scale(end)));
  const { tone, label } = VERDICT_LABELS[candidate.classification];
  return (
    <g class={`point ${seriesClass(index)}`}>
      <title>{`${visible(candidate.name)}: ${formatNumber(score.value)}, cost ${formatEur(eurPerCase)} a case, ${label}`}</title>
      <line x1={x} x2={x} y1={low} y2={high} />
      {[low, high].map((end) => (
        <rect x={x} y={end} width="26" height="1.5" transform="translate(-13 -0.75)" />
      ))}
      <circle cx={x} cy={y} r="9" />
      <text x={x} y={y} dy="4">
        {letterOf(index)}
      </text>
      <text class={`sign ${tone}`} x={x} y={y} dx="22" dy="4">
        {TONE_SIGNS[tone]}
      </text>
    </g>
  );
}
