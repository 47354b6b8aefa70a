import {
  type CaseList,
  type Comparison,
  type Difference,
  formatPoints,
  formatPValue,
  isSignificant,
  type LeftOut,
} from "../core/model/comparison.ts";
import type { CandidateRecord, RunRecord } from "../core/model/run.ts";
import { explain, type RemedyWording } from "../core/remedy.ts";
import { formatNumber, listSome, plural } from "../core/util/text.ts";
import type { CandidateComparison } from "../engine/baseline/compare.ts";
import { formatCount } from "./format.ts";
import type { Rows } from "./table.ts";

const IDS_SHOWN = 10;

type TestedDifference = Difference & Pick<Comparison, "adjustedPValue">;

function signedPoints(difference: number): string {
  return `${difference > 0 ? "+" : ""}${Number((difference * 100).toFixed(2))}`;
}

/** Whether a difference is real is decided on the corrected p-value, so that is shown too wherever it differs. */
function pValues({ pValue, adjustedPValue }: TestedDifference): string {
  const [raw, corrected] = [formatPValue(pValue), formatPValue(adjustedPValue)];
  return raw === corrected ? raw : `${raw}, corrected ${corrected}`;
}

function differenceRow(label: string, tested: TestedDifference): string[] {
  const { paired, before, after, difference, interval } = tested;
  const reading = isSignificant(tested) ? (difference > 0 ? "better" : "worse") : "within noise";
  const change = `${signedPoints(difference)} [${interval.map(signedPoints).join(" to ")}]`;
  return [label, formatCount(paired), formatNumber(before), formatNumber(after), change, pValues(tested), reading];
}

function differenceHeader(label: string, before: string, after: string): string[] {
  return [label, "cases", before, after, "change in points [95% interval]", "two-sided", "reading"];
}

/** Each candidate's overall score against the baseline's. A run with no baseline gives only the header. */
export function baselineRows({ candidates }: RunRecord): Rows {
  const rows = candidates.flatMap(({ name, comparison }) => (comparison ? [differenceRow(name, comparison)] : []));
  return [differenceHeader("against the baseline", "baseline", "score"), ...rows];
}

/** The difference in the overall score and, if there are several checks, in each of them. */
export function checkRows(comparison: CandidateComparison): Rows {
  const checks = comparison.checks.length > 1 ? comparison.checks : [];
  return [
    differenceHeader("score", "A", "B"),
    differenceRow("overall_score", comparison),
    ...checks.map((check) => differenceRow(check.name, check)),
  ];
}

/** Such as "3.1 points better". A difference that could be noise is called "ahead" or "behind" instead. */
export function describeDifference(comparison: Comparison): string {
  const { difference } = comparison;
  if (difference === 0) return "level";
  const size = formatPoints(Math.abs(difference));
  const p = pValues(comparison);
  return isSignificant(comparison)
    ? `${size} ${difference > 0 ? "better" : "worse"} (${p})`
    : `${size} ${difference > 0 ? "ahead" : "behind"}, which could be noise (${p})`;
}

function listSentence(label: string, { count, ids }: CaseList, limit = IDS_SHOWN): string[] {
  return count === 0 ? [] : [`${label} (${formatCount(count)}): ${listSome(ids, limit, count)}.`];
}

/** Lists the cases that changed, and what could not be compared. */
export function changeSentences({ broke, fixed, leftOut }: Comparison, limit = IDS_SHOWN): string[] {
  return [
    ...listSentence("Broke or got worse", broke, limit),
    ...listSentence("Fixed or got better", fixed, limit),
    ...leftOutSentences(leftOut, limit),
  ];
}

function leftOutSentences({ added, edited, removed, errored, evaluators }: LeftOut, limit: number): string[] {
  return [
    ...listSentence("Added cases, not compared", added, limit),
    ...listSentence(
      `Edited cases${evaluators.length > 0 ? ", or with no check left" : ""}, not compared`,
      edited,
      limit,
    ),
    ...listSentence("Removed cases, not compared", removed, limit),
    ...listSentence("Errored cases, not compared", errored, limit),
    ...listSentence("Changed evaluators, not compared", { count: evaluators.length, ids: evaluators }, limit),
  ];
}

/** What a run's statistics say, besides the reasons for its verdict. */
export function statisticsSentences(record: RunRecord, wording: RemedyWording): string[] {
  const several = record.candidates.length > 1;
  const each = record.candidates.flatMap((candidate) =>
    candidateSentences(candidate, record, wording).map((sentence) =>
      several ? `${candidate.name}: ${sentence}` : sentence,
    ),
  );
  return [...each, ...winnerSentences(record), ...earlyStopSentences(record)];
}

function candidateSentences(
  { comparison, stability, scores }: CandidateRecord,
  record: RunRecord,
  wording: RemedyWording,
): string[] {
  // A regression gate that did not pass is already among the verdict's reasons.
  const passedGates = scores.filter(({ source, details }) => source === "METRIC" && details?.outcome === "pass");
  const advice = baselineAdvice(comparison, record);
  return [
    ...passedGates.map(({ comment }) => comment),
    ...(comparison ? changeSentences(comparison) : []),
    ...(advice ? [explain({ message: advice, remedy: { action: "accept_baseline" } }, wording)] : []),
    ...(stability ? listSentence("Flaky cases, which both passed and failed", stability.flaky) : []),
    ...(stability ? listSentence("Steady failures, which failed every trial", stability.steadyFailures) : []),
  ];
}

/** Says why a new baseline is worth accepting, if the evaluation has changed since the present one. */
function baselineAdvice(comparison: Comparison | undefined, { baseline, reasons }: RunRecord): string | undefined {
  if (reasons.some(({ code }) => code === "baseline_reduced")) return "The evaluation can be accepted as it is now.";
  // `baseline` names a candidate of this run, and such a baseline is never out of date.
  if (baseline !== undefined || !comparison) return undefined;
  const { added, edited, evaluators } = comparison.leftOut;
  const isOutdated = added.count > 0 || edited.count > 0 || evaluators.length > 0;
  return isOutdated ? "What is not compared must pass by itself, or be accepted into the baseline." : undefined;
}

function winnerSentences({ winner, baseline, candidates }: RunRecord): string[] {
  if (baseline === undefined || candidates.length < 2 || !candidates.some(({ comparison }) => comparison)) return [];
  if (winner === undefined) {
    const hasErrors = candidates.some(({ cases }) => cases.errored > 0);
    return [
      hasErrors
        ? "Errors leave open which candidate is best."
        : "No candidate leads all the others by more than noise.",
    ];
  }
  const fails = candidates.some(({ name, classification }) => name === winner && classification !== "pass");
  return [
    `Winner on score: ${winner}, which leads every other candidate by more than noise${fails ? ", but does not pass" : ""}.`,
  ];
}

function earlyStopSentences({ earlyStop, candidates }: RunRecord): string[] {
  if (!earlyStop) return [];
  const { ran, of, risk } = earlyStop;
  const repeated = candidates.length > 1 || candidates.some(({ stability }) => stability);
  const total = repeated ? `${of} results (one for each case, candidate and trial)` : plural(of, "case");
  const calls = candidates.flatMap(({ spend }) => Object.values(spend)).reduce((sum, spend) => sum + spend.calls, 0);
  const savedCalls = calls > 0 ? `, about ${plural(Math.round((calls * (of - ran)) / ran), "model call")}` : "";
  const saved = `${Math.floor((1 - ran / of) * 100)}% of them${savedCalls}`;
  return [
    `Stopped early after ${ran} of ${total}, which saved ${saved}. The chance that the rest would have moved a score across its threshold is at most ${risk * 100}%.`,
  ];
}
