import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { Extent, RunRecord } from "../../core/model/run.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { listSome, plural } from "../../core/util/text.ts";
import { type RunFolder, readResults } from "../../storage/folder/folder.ts";
import { parseUnmaskedResult } from "../../storage/records.ts";

const SEVERITY = { passed: 1, errored: 2, failed: 3 };
const MAX_IDS_SHOWN = 20;

/** Where a result is stored. The results themselves are not kept in memory. */
interface ChosenResult {
  shard: RunFolder;
  line: number;
  severity: number;
}

/** The results of several shards, with one for each case, candidate and trial. */
export class ShardResults {
  /** The number of results of each candidate. */
  readonly totals = new Map<string, number>();
  readonly trials = new Set<number>();
  private readonly chosen = new Map<string, ChosenResult>();
  private readonly lines = new Map<RunFolder, Set<number>>();

  constructor(readonly shards: RunFolder[]) {
    for (const shard of shards) {
      let line = 0;
      for (const result of readResults(shard, parseUnmaskedResult)) this.add(result, shard, line++);
    }
    for (const { shard, line } of this.chosen.values()) getOrCreate(this.lines, shard, () => new Set()).add(line);
  }

  /** Secrets in them stay masked, unless `parse` restores them. */
  *read(parse?: typeof parseUnmaskedResult): Generator<CaseResult> {
    for (const [shard, lines] of this.lines) {
      let line = 0;
      for (const result of readResults(shard, parse)) if (lines.has(line++)) yield result;
    }
  }

  /** Says what a run of the whole suite has and these shards lack, or `undefined` if they lack nothing. */
  describeMissing({ results, leftOut }: Extent): string | undefined {
    const incomplete = Object.entries(results).filter(([name, expected]) => (this.totals.get(name) ?? 0) < expected);
    const parts = incomplete.map(([candidate, expected]) => {
      const count = this.totals.get(candidate) ?? 0;
      if (count === 0) return `no shard ran the candidate "${candidate}"`;
      const ids = leftOut.filter((id) => !this.trials.values().some((trial) => this.has(id, candidate, trial)));
      const whose = Object.keys(results).length > 1 ? ` of "${candidate}"` : "";
      const named = ids.length > 0 ? ` (${ids.length === 1 ? "case" : "cases"} ${listSome(ids, MAX_IDS_SHOWN)})` : "";
      return `${expected - count} of ${plural(expected, "result")}${whose} ${expected - count === 1 ? "is" : "are"} missing${named}`;
    });
    return parts.length > 0 ? parts.join("; ") : undefined;
  }

  private has(id: string, candidate: string, trial: number): boolean {
    return this.chosen.has(keyOf({ id, candidate, trial }));
  }

  private add(result: CaseResult, shard: RunFolder, line: number): void {
    const earlier = this.chosen.get(keyOf(result));
    const severity = severityOf(result, shard.record);
    if (!earlier) this.totals.set(result.candidate, (this.totals.get(result.candidate) ?? 0) + 1);
    if (!earlier || severity > earlier.severity) this.chosen.set(keyOf(result), { shard, line, severity });
    this.trials.add(result.trial);
  }
}

/**
 * A case with two tags runs in two shards, and the result with the higher severity counts. The exception is a baseline
 * candidate that the shards ran only for comparison: picking its worst results would flatter the other candidates.
 */
function severityOf({ candidate, status, score, scores }: CaseResult, { candidates }: RunRecord): number {
  if (!candidates.some(({ name }) => name === candidate)) return 0;
  const failedHard = scores.some(({ failHard, passed }) => failHard && !passed);
  return SEVERITY[status] + Number(failedHard) + (1 - (score ?? 0)) / 2;
}
