import type { CandidateRecord, Classification, RunRecord } from "../core/model/run.ts";
import { formatNumber } from "../core/util/text.ts";
import { formatBounds, formatDuration, formatEur, formatInterval, formatValue } from "./format.ts";
import { type Rows, withoutEmptyColumns } from "./table.ts";

/** The short form of each classification, for the "result" column. */
export const RESULT_WORDS: Record<Classification, string> = {
  pass: "pass",
  regression: "FAIL",
  config_error: "CONFIG",
  harness_error: "ERROR",
  inconclusive: "UNSURE",
};

export const CANDIDATE_HEADER = ["model", "sovereignty", "cases", "judge/10", "p50", "€/case", "result"];

/** Scores with a gate are shown beyond this limit too. */
const MAX_SCORE_ROWS = 30;

export function candidateRow({ name, cases, summary, classification }: CandidateRecord, baseline?: string): string[] {
  return [
    name === baseline ? `${name} (current)` : name,
    summary.sovereignty,
    `${cases.passed}/${cases.total}${cases.errored > 0 ? `, ${cases.errored} errored` : ""}`,
    summary.judge?.toFixed(1) ?? "-",
    summary.latencyP50Ms === null ? "-" : formatDuration(summary.latencyP50Ms),
    formatEur(summary.eurPerCase),
    RESULT_WORDS[classification],
  ];
}

export function candidateRows({ candidates, baseline }: RunRecord): Rows {
  return withoutEmptyColumns([CANDIDATE_HEADER, ...candidates.map((candidate) => candidateRow(candidate, baseline))]);
}

/** A row for each score, and a column for any gates and for each candidate; the 95% interval is in brackets. */
export function scoreRows({ candidates }: RunRecord): Rows {
  const scores = candidates.flatMap((candidate) => candidate.scores);
  const gates = candidates.flatMap((candidate) => candidate.gates);
  // Assertions can be many, and one that always passed says nothing that the pass rate does not.
  const worthShowing = scores.filter(({ source, value }) => source !== "ASSERTION" || value !== 1);
  const gated = new Set(gates.map(({ name }) => name));
  const names = [...new Set([...worthShowing, ...gates].map(({ name }) => name))].filter(
    (name, index) => index < MAX_SCORE_ROWS || gated.has(name),
  );
  const cell = (candidate: CandidateRecord, name: string): string => {
    const score = candidate.scores.find((each) => each.name === name);
    const outcome = candidate.gates.find((each) => each.name === name)?.outcome;
    const mark = outcome && { met: " ✓", missed: " ✗", set_aside: " (set aside)" }[outcome];
    const interval = score?.interval ? ` [${formatInterval(score)}]` : "";
    return `${score ? formatValue(score.value, score.source) : "-"}${interval}${mark ?? ""}`;
  };
  const bounds = (name: string): string => {
    const gate = gates.find((each) => each.name === name);
    return gate ? formatBounds(gate, scores.find((each) => each.name === name)?.source) : "";
  };
  const rows = [
    ["score [95% interval]", "gate", ...candidates.map(({ name }) => name)],
    ...names.map((name) => [name, bounds(name), ...candidates.map((candidate) => cell(candidate, name))]),
  ];
  return gates.length > 0 ? rows : rows.map((row) => row.toSpliced(1, 1));
}

/** The run's tags, ordered by the lowest score that any candidate has on each. */
export function tagsWeakestFirst({ candidates }: RunRecord): string[] {
  const scores = candidates.flatMap(({ tags }) => tags).sort((a, b) => (a.overallScore ?? 1) - (b.overallScore ?? 1));
  return [...new Set(scores.map(({ tag }) => tag))];
}

/** Each tag's mean score and pass rate, weakest first. A run with no tags gives only the header. */
export function tagRows(record: RunRecord, limit: number): Rows {
  const { candidates } = record;
  const cell = ({ tags }: CandidateRecord, tag: string): string => {
    const { overallScore, passRate, cases } = tags.find((each) => each.tag === tag) ?? {};
    return overallScore == null || passRate == null
      ? "-"
      : `${formatNumber(overallScore)}, ${Math.round(passRate * 100)}% of ${cases} pass`;
  };
  const tags = tagsWeakestFirst(record).slice(0, limit);
  return [
    ["tag", ...candidates.map(({ name }) => name)],
    ...tags.map((tag) => [tag, ...candidates.map((each) => cell(each, tag))]),
  ];
}
