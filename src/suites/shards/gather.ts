import { kindOfError, ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { type Extent, type RunRecord, worstOf } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import { listSome } from "../../core/util/text.ts";
import { restoreNames } from "../../engine/masking/names.ts";
import { narrowsCases } from "../../engine/plan/selection.ts";
import { type RunFolder, readResults } from "../../storage/folder/folder.ts";
import { filterOf, suiteKey } from "../../storage/folder/history.ts";
import { decideTogether, storedRules } from "./decide.ts";
import { Pool } from "./pool.ts";
import { differenceBetween, groupByVersion } from "./versions.ts";
import type { SuiteAnswer } from "./with-suite.ts";

/** A run, or several shards as one. */
export interface Gathered {
  record: RunRecord;
  results(): Iterable<CaseResult>;
}

export interface GatherOptions {
  /** A verdict on a part of a suite is what is wanted. */
  partial?: boolean;
  /** Loads the suite that the shards are of, and decides them with it. */
  askSuite(shards: RunFolder[]): Promise<SuiteAnswer>;
}

/** What became of the runs of one version of a suite. */
interface Outcome {
  gathered: Gathered[];
  /** Why they do not amount to a verdict on the whole suite. */
  gap?: ProofmarkError;
}

/**
 * Decides the shards of each suite together, and leaves every other run as it is. `runs` are oldest first. Runs that
 * are only a part of their suite do not pass, unless the suite has since been covered in full.
 */
export async function gather(runs: RunFolder[], options: GatherOptions): Promise<Gathered[]> {
  const all = runs.filter(({ record }) => record.candidates.length === 0).map(alone);
  const decided = runs.filter(({ record }) => record.candidates.length > 0);
  const suiteOf = ({ record }: RunFolder): string =>
    hashOf([record.suite, record.provenance.overrides?.subjectVersion]);
  for (const ofSuite of Map.groupBy(decided, suiteOf).values()) {
    const versions = groupByVersion(ofSuite);
    const outcomes: (Outcome & { group: RunFolder[] })[] = [];
    for (const group of versions) {
      const strangers = ofSuite.filter((run) => !group.includes(run));
      outcomes.push({ group, ...(await gatherVersion(group, options, strangers)) });
    }
    const covering = outcomes.filter(({ gap }) => !gap).map(({ group }) => group.at(-1) as RunFolder);
    for (const { group, gathered, gap } of outcomes) {
      const newest = group.at(-1) as RunFolder;
      const isOutdated = covering.some((run) => isLaterRunOfSameFile(run, newest, ofSuite));
      all.push(...gathered.map((each) => (gap && !options.partial && !isOutdated ? refuse(each, gap) : each)));
    }
  }
  return all.sort((a, b) => a.record.startedAt.localeCompare(b.record.startedAt));
}

function isLaterRunOfSameFile(run: RunFolder, other: RunFolder, order: RunFolder[]): boolean {
  return suiteKey(run.record) === suiteKey(other.record) && order.indexOf(run) > order.indexOf(other);
}

/** `strangers` are the runs of the suite's other versions. */
async function gatherVersion(runs: RunFolder[], options: GatherOptions, strangers: RunFolder[]): Promise<Outcome> {
  // The same part twice is a rerun. The later one is the shard, and the earlier one still counts by itself.
  const parts = runs.filter(({ record: { narrowed, earlyStop } }) => narrowed && !narrowed.failed && !earlyStop);
  const shards = [...new Map(parts.map((run) => [filterOf(run.record), run])).values()];
  const others = runs.filter((run) => !shards.includes(run)).map(alone);
  const extent = extentOf(runs);
  const isCovered = coverWholeCandidates(runs, extent);
  if (shards.length === 0) {
    const gap = incomplete("only runs that stopped early, or that repeated failed cases, are here");
    return { gathered: others, gap: isCovered ? undefined : gap };
  }

  const pool = new Pool(shards);
  let missing = extent && pool.describeMissing(extent);
  const rules = storedRules(pool, extent !== undefined && !missing);
  const together = (record: RunRecord): Gathered[] => [{ record, results: () => pool.results() }, ...others];
  const gathered = rules && shards.length > 1 ? together(decideTogether(pool, rules)) : runs.map(alone);
  const gatesAll = extent && Object.keys(extent.results).every((name) => isGatedIn(shards, name));
  if (isCovered || (rules && gatesAll && !missing)) return { gathered };

  if (!missing) {
    const answer = await options.askSuite(shards);
    if ("record" in answer) return { gathered: together(answer.record) };
    if ("error" in answer) return { gathered, gap: undecided(answer.error.message, extent !== undefined) };
    missing = answer.missing;
  }
  const differences = new Set(strangers.flatMap((other) => runs.flatMap((run) => differenceBetween(run, other) ?? [])));
  const elsewhere = `. The suite's other runs here differ in ${listSome([...differences])}, so they do not add up`;
  return { gathered, gap: incomplete(`${missing}${differences.size > 0 ? elsewhere : ""}`) };
}

/** `undefined` when the runs are whole, or were stored by an earlier release. */
function extentOf(runs: RunFolder[]): Extent | undefined {
  const extents = runs.flatMap(({ record }) => record.provenance.extent ?? []);
  if (!extents[0]) return undefined;
  const leftOut = [...new Set(extents.flatMap((extent) => extent.leftOut))];
  return JSON.parse(restoreNames(JSON.stringify({ results: extents[0].results, leftOut })));
}

/** Whether every candidate has a verdict of its own over all of the cases, which no merging can improve on. */
function coverWholeCandidates(runs: RunFolder[], extent?: Extent): boolean {
  if (runs.some(({ record }) => !record.narrowed)) return true;
  const withAllCases = runs.filter(({ record }) => !narrowsCases(record.narrowed));
  return extent !== undefined && Object.keys(extent.results).every((name) => isGatedIn(withAllCases, name));
}

function isGatedIn(runs: RunFolder[], candidate: string): boolean {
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

function alone(run: RunFolder): Gathered {
  return { record: run.record, results: () => readResults(run) };
}

function refuse({ record, results }: Gathered, { code, message }: ProofmarkError): Gathered {
  const worse = <Holder extends Pick<RunRecord, "classification">>(holder: Holder): Holder => ({
    ...holder,
    classification: worstOf([holder.classification, kindOfError(code).classification]),
  });
  const reasons = [...record.reasons, { code, message }];
  return { record: { ...worse(record), verdict: "fail", reasons, candidates: record.candidates.map(worse) }, results };
}
