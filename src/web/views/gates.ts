import { html } from "hono/html";
import type { CandidateRecord, GateRecord, RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import { formatBounds, formatInterval, formatValue } from "../../reports/format.ts";
import { gauge, gaugeScale } from "../charts/gauge.ts";
import { badge, type Content, card, type Html, lettered, type Tone } from "../parts.ts";

const OUTCOMES: Record<GateRecord["outcome"], [Tone, string]> = {
  missed: ["bad", "Missed"],
  set_aside: ["warn", "Set aside"],
  met: ["good", "Met"],
};

interface Reading {
  gate: GateRecord;
  score?: Score;
  candidate: CandidateRecord;
  index: number;
}

/** Each gate with every candidate's value against it, those that were not met first. */
export function gatesCard({ candidates }: RunRecord): Content {
  const readings = candidates.flatMap((candidate, index) =>
    candidate.gates.map(
      (gate): Reading => ({ gate, candidate, index, score: candidate.scores.find(({ name }) => name === gate.name) }),
    ),
  );
  if (readings.length === 0) return undefined;
  const holds = (group: Reading[]): number => Number(group.every(({ gate }) => gate.outcome === "met"));
  const groups = [...Map.groupBy(readings, ({ gate }) => gate.name).values()].sort((a, b) => holds(a) - holds(b));
  const blocks = groups.map((group) => gateBlock(group, candidates.length > 1));
  return card("Gates", blocks, "value, 95% interval and threshold");
}

function gateBlock(readings: Reading[], named: boolean): Html {
  const [{ gate }] = readings as [Reading];
  const scores = readings.flatMap(({ score }) => score ?? []);
  // A regression gate's value is a change from the baseline, and its bound is the drop that it tolerates.
  const { paired, maxDrop } = scores[0]?.details ?? {};
  const isChange = paired !== undefined;
  const bounds = isChange ? { min: -Number(maxDrop ?? 0) } : gate;
  const dropRule = maxDrop === undefined ? "no real drop" : `no drop over ${formatNumber(Number(maxDrop))}`;
  const rule = isChange ? dropRule : formatBounds(gate, scores[0]?.source);
  const scale = gaugeScale(scores, bounds, isChange);
  const lines = readings.map(({ gate: { outcome }, score, candidate, index }) => {
    const [tone, word] = OUTCOMES[outcome];
    return html`<div class="reading">${named && html`<span class="who">${lettered(candidate.name, index)}</span>`}<span class="drawn">${score && gauge(score, bounds, scale, tone)}</span><span class="value">${figure(score)}</span><span class="outcome">${badge(tone, word)}</span></div>`;
  });
  return html`<div class="gate"><h3><code>${gate.name}</code> <span class="quiet">${rule}</span></h3><div>${lines}</div></div>`;
}

export function figure(score: Score | undefined): Content {
  if (!score) return "-";
  return html`<b>${formatValue(score.value, score.source)}</b>${score.interval && html` <small>${formatInterval(score)}</small>`}`;
}
