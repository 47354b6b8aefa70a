import type { CaseResult } from "../core/model/result.ts";
import { parseExactly, toJson } from "../core/util/long-integers.ts";
import type { Reportable } from "../reports/junit.ts";
import { CaseRow } from "./case-row.ts";
import { counted } from "./parts.ts";
import { order, type Selection } from "./selection.ts";

/** More could not fit, and would make the page slow to open. */
const MAX_CASES = 5000;
const MAX_TEXT_LENGTH = 20_000;
const MAX_LIST_LENGTH = 400;

/** In characters of JSON. One case with many long trials must not crowd out all the others. */
const MAX_PER_CASE = 1_000_000;

export interface KeptCase {
  run: Reportable;
  passed: boolean;
  /** Covers every result, also those that `results` lacks. */
  row: CaseRow;
  results: { result: CaseResult; size: number }[];
  omitted: number;
}

export interface Kept {
  /** Most worth reading first: failures before passes, with the runs taking turns. */
  cases: KeptCase[];
  totals: Map<Reportable, Omit<Selection, "ids"> & { total: number }>;
}

/** Reads the runs twice, and never holds much more than `capacity` characters of them. */
export async function keepCases(runs: Reportable[], capacity: number): Promise<Kept> {
  const totals: Kept["totals"] = new Map();
  const ranked: (KeptCase & { turn: number })[] = [];
  for (const run of runs) {
    const { ids, ...selection } = await order(run.results(), {});
    totals.set(run, { ...selection, total: ids.length });
    for (const [turn, id] of ids.slice(0, MAX_CASES).entries()) {
      ranked.push({ run, turn, passed: turn >= selection.notPassed, row: new CaseRow(id), results: [], omitted: 0 });
    }
    ranked.sort((a, b) => Number(a.passed) - Number(b.passed) || a.turn - b.turn).splice(MAX_CASES);
  }

  let held = 0;
  for (const run of runs) {
    const wanted = new Map(ranked.filter((kept) => kept.run === run).map((kept) => [kept.row.id, kept]));
    for (const result of wanted.size > 0 ? run.results() : []) {
      const kept = wanted.get(result.id);
      if (!kept) continue;
      held += addResult(kept, result);
      while (held > capacity) {
        const last = ranked.pop() as KeptCase;
        held -= sizeOf(last);
        if (last.run === run) wanted.delete(last.row.id);
      }
    }
  }
  return { cases: ranked, totals };
}

/** Returns by how much the case grew. When it is full, results that passed are the first to go. */
function addResult(kept: KeptCase, whole: CaseResult): number {
  const before = sizeOf(kept);
  const json = toJson(whole, undefined, shorten);
  const result: CaseResult = { ...(parseExactly(json) as CaseResult), id: whole.id };
  kept.row.add(result);
  kept.results[result.status === "passed" ? "push" : "unshift"]({ result, size: json.length });
  while (kept.results.length > 1 && sizeOf(kept) > MAX_PER_CASE) {
    kept.results.pop();
    kept.omitted++;
  }
  return sizeOf(kept) - before;
}

function sizeOf({ results }: KeptCase): number {
  return results.reduce((sum, { size }) => sum + size, 0);
}

/** An answer often ends with its point, so a long text or conversation keeps both ends. */
function shorten(key: string, value: unknown): unknown {
  if (typeof value === "string" && value.length > MAX_TEXT_LENGTH) {
    const gap = `\n[… ${counted(value.length - MAX_TEXT_LENGTH, "character")} left out of this report …]\n`;
    return (value.slice(0, MAX_TEXT_LENGTH / 2) + gap + value.slice(-MAX_TEXT_LENGTH / 2)).toWellFormed();
  }
  if (key !== "messages" || !Array.isArray(value) || value.length <= MAX_LIST_LENGTH) return value;
  const content = `[… ${counted(value.length - MAX_LIST_LENGTH, "message")} left out of this report …]`;
  return value.toSpliced(MAX_LIST_LENGTH / 2, value.length - MAX_LIST_LENGTH, { role: "note", content, turn: 0 });
}
