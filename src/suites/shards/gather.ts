import { kindOfError, ProofmarkError, storeError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { type Extent, type RunRecord, worstOf } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import { listSome } from "../../core/util/text.ts";
import { narrowsCases } from "../../engine/index.ts";
import { restoreNames } from "../../engine/masking/names.ts";
import { type RunFolder, readResults } from "../../storage/folder/folder.ts";
import { narrowingKey, suiteKey } from "../../storage/folder/history.ts";
import { mergeShards, storedRules } from "./merge.ts";
import type { MergedShards } from "./merge-with-suite.ts";
import { ShardResults } from "./shard-results.ts";
import { differenceBetween, groupByVersion } from "./versions.ts";

/** One row of a report: a run, or several shards merged into one. */
export interface ReportedRun {
  record: RunRecord;
  results(): Iterable<CaseResult>;
}

export interface GatherOptions {
  /** Gives a verdict even on runs that cover only a part of their suite. */
  partial?: boolean;
  /** Loads the shards' suite, for shards that cannot be merged without it. */
  mergeWithSuite(shards: RunFolder[]): Promise<MergedShards>;
}

/** The report's rows for one version of a suite. */
interface VersionReport {
  rows: ReportedRun[];
  /** Why they do not amount to a verdict on the whole suite. */
  gap?: ProofmarkError;
}

/**
 * Merges the shards of each suite, and leaves every other run as it is. `runs` are oldest first. Runs that
 * are only a part of their suite do not pass, unless the suite has since been covered in full.
 */
export async function gatherRuns(runs: RunFolder[], options: GatherOptions): Promise<ReportedRun[]> {
  const allRows = runs.filter(({ record }) => record.candidates.length === 0).map(asRow);
  const withCases = runs.filter(({ record }) => record.candidates.length > 0);
  const suiteOf = ({ record }: RunFolder): string =>
    hashOf([record.suite, record.provenance.overrides?.subjectVersion]);
  for (const ofSuite of Map.groupBy(withCases, suiteOf).values()) {
    const versions = groupByVersion(ofSuite);
    const reports: (VersionReport & { group: RunFolder[] })[] = [];
    for (const group of versions) {
      const otherVersions = ofSuite.filter((run) => !group.includes(run));
      reports.push({ group, ...(await gatherVersion(group, options, otherVersions)) });
    }
    const covering = reports.filter(({ gap }) => !gap).map(({ group }) => group.at(-1) as RunFolder);
    for (const { group, rows, gap } of reports) {
      const newest = group.at(-1) as RunFolder;
      // An incomplete version does no harm if a later version of the suite was covered in full.
      const isOutdated = covering.some((run) => isLaterRunOfSameFile(run, newest, ofSuite));
      allRows.push(...rows.map((each) => (gap && !options.partial && !isOutdated ? failRow(each, gap) : each)));
    }
  }
  return allRows.sort((a, b) => a.record.startedAt.localeCompare(b.record.startedAt));
}

function isLaterRunOfSameFile(run: RunFolder, other: RunFolder, order: RunFolder[]): boolean {
  return suiteKey(run.record) === suiteKey(other.record) && order.indexOf(run) > order.indexOf(other);
}

async function gatherVersion(
  runs: RunFolder[],
  options: GatherOptions,
  otherVersions: RunFolder[],
): Promise<VersionReport> {
  // Two runs with the same filter are a run and its rerun. The later one is the shard, and the earlier one still counts by itself.
  const parts = runs.filter(({ record: { narrowed, earlyStop } }) => narrowed && !narrowed.failed && !earlyStop);
  const shards = [...new Map(parts.map((run) => [narrowingKey(run.record), run])).values()];
  const others = runs.filter((run) => !shards.includes(run)).map(asRow);
  const extent = combinedExtent(runs);
  const isCovered = everyCandidateRanWhole(runs, extent);
  if (shards.length === 0) {
    const gap = incomplete("only runs that stopped early, or that repeated failed cases, are here");
    return { rows: others, gap: isCovered ? undefined : gap };
  }

  const results = new ShardResults(shards);
  let missing = extent && results.describeMissing(extent);
  const rules = storedRules(results, extent !== undefined && !missing);
  const withMerged = (record: RunRecord): ReportedRun[] => [{ record, results: () => results.read() }, ...others];
  const rows = rules && shards.length > 1 ? withMerged(mergeShards(results, rules)) : runs.map(asRow);
  const hasAllCandidates = extent && Object.keys(extent.results).every((name) => hasVerdictIn(shards, name));
  if (isCovered || (rules && hasAllCandidates && !missing)) return { rows };

  if (!missing) {
    const merged = await options.mergeWithSuite(shards);
    if ("record" in merged) return { rows: withMerged(merged.record) };
    if ("error" in merged) return { rows, gap: undecided(merged.error.message, extent !== undefined) };
    missing = merged.missing;
  }
  const differences = new Set(
    otherVersions.flatMap((other) => runs.flatMap((run) => differenceBetween(run, other) ?? [])),
  );
  const elsewhere = `. The suite's other runs here differ in ${listSome([...differences])}, so they do not add up`;
  return { rows, gap: incomplete(`${missing}${differences.size > 0 ? elsewhere : ""}`) };
}

/** Returns `undefined` if no run was narrowed, or if the first release stored them. */
function combinedExtent(runs: RunFolder[]): Extent | undefined {
  const extents = runs.flatMap(({ record }) => record.provenance.extent ?? []);
  if (!extents[0]) return undefined;
  const leftOut = [...new Set(extents.flatMap((extent) => extent.leftOut))];
  return JSON.parse(restoreNames(JSON.stringify({ results: extents[0].results, leftOut })));
}

/** Whether every candidate has a verdict of its own over all of the cases, which no merging can improve on. */
function everyCandidateRanWhole(runs: RunFolder[], extent?: Extent): boolean {
  if (runs.some(({ record }) => !record.narrowed)) return true;
  const withAllCases = runs.filter(({ record }) => !narrowsCases(record.narrowed));
  return extent !== undefined && Object.keys(extent.results).every((name) => hasVerdictIn(withAllCases, name));
}

function hasVerdictIn(runs: RunFolder[], candidate: string): boolean {
  return runs.some(({ record }) => record.candidates.some(({ name }) => restoreNames(name) === candidate));
}

function incomplete(reason: string): ProofmarkError {
  return new ProofmarkError("shards_incomplete", `The shards do not cover the suite: ${reason}`);
}

function undecided(cause: string, knowsExtent: boolean): ProofmarkError {
  const need = knowsExtent
    ? "The shards can be decided together only with their suite"
    : "An earlier release stored these shards, so only their suite can tell whether they cover it";
  return new ProofmarkError("shards_undecided", `${need}. ${cause}`);
}

function asRow(run: RunFolder): ReportedRun {
  return { record: run.record, results: () => readResults(run) };
}

function failRow({ record, results }: ReportedRun, error: ProofmarkError): ReportedRun {
  const worse = <Holder extends Pick<RunRecord, "classification">>(holder: Holder): Holder => ({
    ...holder,
    classification: worstOf([holder.classification, kindOfError(error.code).classification]),
  });
  const reasons = [...record.reasons, storeError(error)];
  return { record: { ...worse(record), verdict: "fail", reasons, candidates: record.candidates.map(worse) }, results };
}
