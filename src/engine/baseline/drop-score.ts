import { formatPoints, formatPValue } from "../../core/model/comparison.ts";
import type { Score } from "../../core/model/score.ts";
import { stripRoundingError } from "../../core/model/score.ts";
import { plural } from "../../core/util/text.ts";
import { type DropDecision, type DropRule, TOLERATED_DROP } from "../../stats/regression.ts";
import type { RegressionGate } from "../verdict/gates.ts";
import { type Pairing, roundScore } from "./pairing.ts";

/** A regression gate's Score: the change from the baseline, with the decision in figures and in words. */
export function dropScore(
  { name, dropRule, tag }: RegressionGate,
  decision: DropDecision,
  pairing: Pairing,
  trials: number,
): Score {
  const { outcome, difference, interval, pValue, adjustedPValue, detectableDrop, casesNeeded } = decision;
  return {
    name,
    value: roundScore(difference),
    dataType: "NUMERIC",
    source: "METRIC",
    comment: `${tag === undefined ? "" : `Tag ${tag}: `}${describeDrop(decision, dropRule, pairing, trials)}`,
    passed: outcome === "pass",
    interval: [roundScore(interval[0]), roundScore(interval[1])],
    details: {
      outcome,
      ...dropRule,
      paired: pairing.ids.length,
      pValue: stripRoundingError(pValue),
      adjustedPValue: stripRoundingError(adjustedPValue),
      detectableDrop: detectableDrop && roundScore(detectableDrop),
      casesNeeded,
    },
  };
}

/** What the gate found, and what it could have found. */
function describeDrop(decision: DropDecision, rule: DropRule, pairing: Pairing, trials: number): string {
  const { difference, interval, detectableDrop } = decision;
  const count = (sign: number): number => pairing.differences.filter((each) => Math.sign(each) === sign).length;
  const [worse, better] = [count(-1), count(1)];
  const cases = plural(pairing.ids.length, "paired case");
  const change =
    Math.abs(difference) < 1e-9
      ? "is level with"
      : `is ${formatPoints(Math.abs(difference))} ${difference < 0 ? "under" : "over"}`;
  const sensitivity =
    detectableDrop === undefined
      ? "There are too few cases to detect any drop as significant."
      : `The smallest drop that these cases would reliably detect is about ${formatPoints(detectableDrop, 2)}.`;
  return [
    `The score ${change} the baseline: of ${cases}, ${worse} got worse and ${better} better.`,
    conclusion(decision, rule, -interval[0]),
    howToSettle(decision, pairing.ids.length, worse > 0 && better > 0 ? trials : undefined),
    sensitivity,
  ]
    .filter(Boolean)
    .join(" ");
}

function conclusion(
  { outcome, difference, adjustedPValue }: DropDecision,
  { maxDrop }: DropRule,
  worst: number,
): string {
  const p = `one-sided ${formatPValue(adjustedPValue)}`;
  if (maxDrop === undefined) {
    if (outcome === "regression") return `That is a real drop, not noise (${p}).`;
    if (outcome === "pass") return difference < 0 ? `That could be noise (${p}).` : "";
    return `That could be noise (${p}), but it is more than the ${formatPoints(TOLERATED_DROP)} that the gate lets pass as noise.`;
  }
  const allowed = `${formatPoints(maxDrop)} that max_drop allows`;
  if (outcome === "pass") return `A drop as large as the ${allowed} is ruled out.`;
  const open = `a drop of up to ${formatPoints(worst)} is possible, more than the ${allowed}`;
  return outcome === "regression" ? `That is a real drop (${p}), and ${open}.` : `No drop is proven, but ${open}.`;
}

/** More trials help only against noise, so `trials` is given only if cases moved both ways. */
function howToSettle({ casesNeeded }: DropDecision, cases: number, trials: number | undefined): string {
  if (casesNeeded === undefined) return "";
  const roughly = (count: number): number => {
    const unit = 10 ** Math.max(0, Math.ceil(Math.log10(count)) - 2);
    return Math.ceil(count / unit) * unit;
  };
  const orTrials =
    trials && `, or, if the subject is noisy, ${roughly((trials * casesNeeded) / cases)} trials of each on both sides`;
  return `About ${roughly(casesNeeded)} cases would settle it${orTrials ?? ""}.`;
}
