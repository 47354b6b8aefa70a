import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { Extent, RunRecord } from "../../core/model/run.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { listSome, plural } from "../../core/util/text.ts";
import { restoreLine } from "../../storage/folder/case-file.ts";
import { type RunFolder, readResults } from "../../storage/folder/folder.ts";

const SEVERITY = { passed: 1, errored: 2, failed: 3 };
const MAX_NAMED = 20;

interface Choice {
  shard: RunFolder;
  line: number;
  severity: number;
}

/** The results of several shards, with one for each case, candidate and trial. */
export class Pool {
  /** By candidate: the number of its results. */
  readonly totals = new Map<string, number>();
  readonly trials = new Set<number>();
  private readonly chosen = new Map<string, Choice>();
  private readonly lines = new Map<RunFolder, Set<number>>();

  constructor(readonly shards: RunFolder[]) {
    for (const shard of shards) {
      let line = 0;
      for (const result of readResults(shard, restoreLine)) this.offer(result, shard, line++);
    }
    for (const { shard, line } of this.chosen.values()) getOrCreate(this.lines, shard, () => new Set()).add(line);
  }

  /** As they are stored, unless `parse` restores them. */
  *results(parse?: typeof restoreLine): Generator<CaseResult> {
    for (const [shard, lines] of this.lines) {
      let line = 0;
      for (const result of readResults(shard, parse)) if (lines.has(line++)) yield result;
    }
  }

  /** Says what a run of the whole suite has and these shards lack; `undefined` when they lack nothing. */
  describeMissing({ results, leftOut }: Extent): string | undefined {
    const short = Object.entries(results).filter(([name, due]) => (this.totals.get(name) ?? 0) < due);
    const parts = short.map(([candidate, due]) => {
      const count = this.totals.get(candidate) ?? 0;
      if (count === 0) return `no shard ran the candidate "${candidate}"`;
      const ids = leftOut.filter((id) => !this.trials.values().some((trial) => this.has(id, candidate, trial)));
      const whose = Object.keys(results).length > 1 ? ` of "${candidate}"` : "";
      const named = ids.length > 0 ? ` (${ids.length === 1 ? "case" : "cases"} ${listSome(ids, MAX_NAMED)})` : "";
      return `${due - count} of ${plural(due, "result")}${whose} ${due - count === 1 ? "is" : "are"} missing${named}`;
    });
    return parts.length > 0 ? parts.join("; ") : undefined;
  }

  private has(id: string, candidate: string, trial: number): boolean {
    return this.chosen.has(keyOf({ id, candidate, trial }));
  }

  private offer(result: CaseResult, shard: RunFolder, line: number): void {
    const rival = this.chosen.get(keyOf(result));
    const severity = severityOf(result, shard.record);
    if (!rival) this.totals.set(result.candidate, (this.totals.get(result.candidate) ?? 0) + 1);
    if (!rival || severity > rival.severity) this.chosen.set(keyOf(result), { shard, line, severity });
    this.trials.add(result.trial);
  }
}

/**
 * A case with two tags runs in two shards, and its worse result counts. A baseline that several shards ran only for
 * comparison is the exception: its worst draws would flatter the other candidates.
 */
function severityOf({ candidate, status, score, scores }: CaseResult, { candidates }: RunRecord): number {
  if (!candidates.some(({ name }) => name === candidate)) return 0;
  const failedHard = scores.some(({ failHard, passed }) => failHard && !passed);
  return SEVERITY[status] + Number(failedHard) + (1 - (score ?? 0)) / 2;
}
