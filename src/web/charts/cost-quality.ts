import { html } from "hono/html";
import type { CandidateRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import { formatEur } from "../../reports/format.ts";
import { type Content, letterOf, SIGNS, VERDICTS, visible } from "../parts.ts";
import { axisOver, plot, scaleOf, upright } from "./plot.ts";

export function overallOf({ scores }: CandidateRecord): (Score & { value: number }) | undefined {
  const score = scores.find(({ name }) => name === "overall_score");
  return typeof score?.value === "number" ? { ...score, value: score.value } : undefined;
}

/** Each candidate's overall score against its cost. When no cost is known they stand side by side. */
export function costQualityChart(candidates: CandidateRecord[]): Content {
  const scored = candidates.flatMap((candidate, index) => {
    const score = overallOf(candidate);
    return score ? [{ candidate, index, score, cost: candidate.summary.eurPerCase }] : [];
  });
  const priced = scored.filter(({ cost }) => cost !== null);
  const points = priced.length > 0 ? priced : scored;
  if (points.length === 0) return undefined;
  const x =
    priced.length > 0
      ? axisOver([0, ...priced.map(({ cost }) => Number(cost) * 1.05)], (eur) => `€${formatNumber(eur * 1000)}`)
      : { at: scaleOf(-0.5, candidates.length - 0.5), ticks: [] };
  const y = upright(
    axisOver(
      points.flatMap(({ score }) => score.interval ?? score.value),
      formatNumber,
    ),
  );
  const marks = points.map(({ candidate, index, score, cost }) => {
    const [across, up] = [x.at(cost ?? index), y.at(score.value)];
    const [low, high] = (score.interval ?? [score.value, score.value]).map(y.at);
    const [tone, verdict] = VERDICTS[candidate.classification];
    return html`<g class="point series-${index % 6}"><title>${visible(candidate.name)}: ${formatNumber(score.value)}, cost ${formatEur(cost)} a case, ${verdict}</title><line x1="${across}%" x2="${across}%" y1="${low}%" y2="${high}%"/>${[low, high].map((end) => html`<rect x="${across}%" y="${end}%" width="26" height="1.5" transform="translate(-13 -0.75)"/>`)}<circle cx="${across}%" cy="${up}%" r="9"/><text x="${across}%" y="${up}%" dy="4">${letterOf(index)}</text><text class="sign ${tone}" x="${across}%" y="${up}%" dx="22" dy="4">${SIGNS[tone]}</text></g>`;
  });
  const unpriced = scored.filter(({ cost }) => cost === null).map(({ index }) => letterOf(index));
  const caption = [
    priced.length > 0 ? "Overall score against the cost of 1,000 cases; up and left is better. " : "Overall score. ",
    "Lines are 95% intervals. ",
    unpriced.length > 0 &&
      html`No cost is known for ${unpriced.join(", ")}: set <code>eur_per_million</code> in proofmark.yaml.`,
  ];
  return plot("Overall score against cost", x, y, marks, caption);
}
