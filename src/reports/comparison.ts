import {
  type CaseList,
  type Comparison,
  type Difference,
  formatPoints,
  formatPValue,
  isReal,
  type LeftOut,
} from "../core/model/comparison.ts";
import type { CandidateRecord, RunRecord } from "../core/model/run.ts";
import { formatNumber, listSome, plural } from "../core/util/text.ts";
import type { CandidateComparison } from "../engine/baseline/compare.ts";
import { formatCount } from "./format.ts";
import type { Rows } from "./table.ts";

const IDS_SHOWN = 10;

type Tested = Difference & Pick<Comparison, "adjustedPValue">;

function points(difference: number): string {
  return `${difference > 0 ? "+" : ""}${Number((difference * 100).toFixed(2))}`;
}

/** The reading rests on the corrected value, so that is shown wherever it differs. */
function pValues({ pValue, adjustedPValue }: Tested): string {
  const [own, corrected] = [formatPValue(pValue), formatPValue(adjustedPValue)];
  return own === corrected ? own : `${own}, corrected ${corrected}`;
}

/** A row of a table of differences. */
function differenceRow(label: string, tested: Tested): string[] {
  const { paired, before, after, difference, interval } = tested;
  const reading = isReal(tested) ? (difference > 0 ? "better" : "worse") : "within noise";
  const change = `${points(difference)} [${interval.map(points).join(" to ")}]`;
  return [label, formatCount(paired), formatNumber(before), formatNumber(after), change, pValues(tested), reading];
}

function header(label: string, before: string, after: string): string[] {
  return [label, "cases", before, after, "change in points [95% interval]", "two-sided", "reading"];
}

/** Each candidate's overall score against the baseline's. Only the header when a run has no baseline. */
export function baselineRows({ candidates }: RunRecord): Rows {
  const rows = candidates.flatMap(({ name, comparison }) => (comparison ? [differenceRow(name, comparison)] : []));
  return [header("against the baseline", "baseline", "score"), ...rows];
}

/** The overall score, then each check unless it is the only one. */
export function checkRows(comparison: CandidateComparison): Rows {
  const checks = comparison.checks.length > 1 ? comparison.checks : [];
  return [
    header("score", "A", "B"),
    differenceRow("overall_score", comparison),
    ...checks.map((check) => differenceRow(check.name, check)),
  ];
}

/** "3.1 points better" only when the difference is real. */
export function standingPhrase(comparison: Comparison): string {
  const { difference } = comparison;
  if (difference === 0) return "level";
  const size = formatPoints(Math.abs(difference));
  const p = pValues(comparison);
  return isReal(comparison)
    ? `${size} ${difference > 0 ? "better" : "worse"} (${p})`
    : `${size} ${difference > 0 ? "ahead" : "behind"}, which could be noise (${p})`;
}

function listed(label: string, { count, ids }: CaseList, limit = IDS_SHOWN): string[] {
  return count === 0 ? [] : [`${label} (${formatCount(count)}): ${listSome(ids, limit, count)}.`];
}

/** The cases that moved, and what could not be compared. */
export function changeSentences({ broke, fixed, leftOut }: Comparison, limit = IDS_SHOWN): string[] {
  return [
    ...listed("Broke or got worse", broke, limit),
    ...listed("Fixed or got better", fixed, limit),
    ...leftOutSentences(leftOut, limit),
  ];
}

function leftOutSentences({ added, edited, removed, errored, evaluators }: LeftOut, limit: number): string[] {
  return [
    ...listed("Added cases, not compared", added, limit),
    ...listed(`Edited cases${evaluators.length > 0 ? ", or with no check left" : ""}, not compared`, edited, limit),
    ...listed("Removed cases, not compared", removed, limit),
    ...listed("Errored cases, not compared", errored, limit),
    ...listed("Changed evaluators, not compared", { count: evaluators.length, ids: evaluators }, limit),
  ];
}

/** What a run's statistics say, besides the reasons for its verdict. */
export function statisticsSentences(record: RunRecord): string[] {
  const several = record.candidates.length > 1;
  const each = record.candidates.flatMap((candidate) =>
    candidateSentences(candidate, record).map((sentence) => (several ? `${candidate.name}: ${sentence}` : sentence)),
  );
  return [...each, ...winnerSentences(record), ...earlyStopSentences(record)];
}

function candidateSentences(
  { comparison, stability, scores }: CandidateRecord,
  { baseline, reasons }: RunRecord,
): string[] {
  // A regression gate that did not pass speaks among the reasons.
  const passedGates = scores.filter(({ source, details }) => source === "METRIC" && details?.outcome === "pass");
  const { added, edited, evaluators = [] } = comparison?.leftOut ?? {};
  const isReduced = reasons.some(({ code }) => code === "baseline_reduced");
  const outdated = baseline === undefined && Boolean(added?.count || edited?.count || evaluators.length);
  const advice = isReduced
    ? "`proofmark baseline accept` accepts the evaluation as it is now."
    : outdated && "What is not compared must pass by itself, or be accepted with `proofmark baseline accept`.";
  return [
    ...passedGates.map(({ comment }) => comment),
    ...(comparison ? changeSentences(comparison) : []),
    ...(advice ? [advice] : []),
    ...(stability ? listed("Flaky cases, which both passed and failed", stability.flaky) : []),
    ...(stability ? listed("Steady failures, which failed every trial", stability.steadyFailures) : []),
  ];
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
