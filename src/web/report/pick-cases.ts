import type { CaseResult } from "../../core/model/result.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import type { ReportableRun } from "../../reports/junit.ts";
import { CLI_WORDING } from "../../reports/remedies.ts";
import { countOf } from "../components/text.tsx";
import { CaseRow, candidateNames } from "../data/case-row.ts";
import { orderCases } from "../data/selection.ts";

/** More cases could not fit in a report, and would make it slow to open. */
const MAX_CASES = 5000;
const MAX_TEXT_LENGTH = 20_000;
const MAX_MESSAGES = 400;

/** In characters of JSON. One case with many long trials must not crowd out all the others. */
const MAX_CASE_SIZE = 1_000_000;

/** A run with the counts of all its cases, whether or not they were picked. */
export interface CountedRun extends ReportableRun {
  caseCount: number;
  notPassedCount: number;
  candidates: string[];
}

export interface PickedCase {
  run: CountedRun;
  passed: boolean;
  /** Covers every result of the case, including the omitted ones. */
  row: CaseRow;
  results: { result: CaseResult; size: number }[];
  omittedResults: number;
}

interface PickedCases {
  /** The most worth reading come first: failures before passes, with the runs taking turns. */
  cases: PickedCase[];
  runs: CountedRun[];
}

/** Picks the cases for a report. It reads the runs twice, and never holds much more than `capacity` characters of them. */
export async function pickCases(given: ReportableRun[], capacity: number): Promise<PickedCases> {
  const runs: CountedRun[] = [];
  const ranked: (PickedCase & { rank: number })[] = [];
  for (const each of given) {
    const { ids, notPassed, candidates } = await orderCases([each.results()]);
    const run = {
      ...each,
      caseCount: ids.length,
      notPassedCount: notPassed,
      candidates: candidateNames(each.record, candidates),
    };
    runs.push(run);
    for (const [rank, id] of ids.slice(0, MAX_CASES).entries()) {
      ranked.push({ run, rank, passed: rank >= notPassed, row: new CaseRow(id), results: [], omittedResults: 0 });
    }
    ranked.sort((a, b) => Number(a.passed) - Number(b.passed) || a.rank - b.rank).splice(MAX_CASES);
  }

  let size = 0;
  for (const run of runs) {
    const wanted = new Map(ranked.filter((picked) => picked.run === run).map((picked) => [picked.row.id, picked]));
    if (wanted.size === 0) continue;
    for (const result of run.results()) {
      const picked = wanted.get(result.id);
      if (!picked) continue;
      size += addResult(picked, result);
      while (size > capacity) {
        const dropped = ranked.pop();
        if (!dropped) break;
        size -= sizeOf(dropped);
        if (dropped.run === run) wanted.delete(dropped.row.id);
      }
    }
  }
  return { cases: ranked, runs };
}

/** Returns by how much the case grew. When the case is too large, the results that passed are the first to go. */
function addResult(picked: PickedCase, whole: CaseResult): number {
  const before = sizeOf(picked);
  const json = toJson(whole, undefined, shorten);
  const result: CaseResult = { ...(parseExactly(json) as CaseResult), id: whole.id };
  picked.row.add(result, CLI_WORDING);
  picked.results[result.status === "passed" ? "push" : "unshift"]({ result, size: json.length });
  while (picked.results.length > 1 && sizeOf(picked) > MAX_CASE_SIZE) {
    picked.results.pop();
    picked.omittedResults++;
  }
  return sizeOf(picked) - before;
}

function sizeOf({ results }: PickedCase): number {
  return results.reduce((sum, { size }) => sum + size, 0);
}

/** A JSON replacer that cuts the middle out of a long text or conversation. An answer often makes its point at the end. */
function shorten(key: string, value: unknown): unknown {
  if (typeof value === "string" && value.length > MAX_TEXT_LENGTH) {
    const gap = `\n[… ${countOf(value.length - MAX_TEXT_LENGTH, "character")} left out of this report …]\n`;
    return (value.slice(0, MAX_TEXT_LENGTH / 2) + gap + value.slice(-MAX_TEXT_LENGTH / 2)).toWellFormed();
  }
  if (key !== "messages" || !Array.isArray(value) || value.length <= MAX_MESSAGES) return value;
  const content = `[… ${countOf(value.length - MAX_MESSAGES, "message")} left out of this report …]`;
  return value.toSpliced(MAX_MESSAGES / 2, value.length - MAX_MESSAGES, { role: "note", content, turn: 0 });
}
