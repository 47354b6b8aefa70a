import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Overrides, RunRecord } from "../../core/model/run.ts";
import { slugInRunId, slugOf } from "../../core/model/run-id.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { hashOf } from "../../core/util/hash.ts";
import { compareText } from "../../core/util/text.ts";
import { isRunFolder, type RunFolder, readRun } from "./folder.ts";

/**
 * The runs in one output folder. A command lists the folder once, and reads each record at most once, when it may be
 * needed.
 */
interface Listing {
  namesBySlug: Map<string | undefined, string[]>;
  runsBySlug: Map<string | undefined, Map<string, RunFolder[]>>;
}

const listings = new Map<string, Listing>();

/** Makes the next look-up list the folder again. A process that runs several commands calls this before each. */
export function forgetRunListings(): void {
  listings.clear();
}

/** The runs of a suite that were there when the command began, newest first. */
export function runsOfSuite(out: string, suite: { name: string; file?: string }): RunFolder[] {
  const { namesBySlug, runsBySlug } = getOrCreate(listings, out, () => ({
    namesBySlug: Map.groupBy(existsSync(out) ? readdirSync(out) : [], slugInRunId),
    runsBySlug: new Map(),
  }));
  const readBySuite = (slug: string | undefined): Map<string, RunFolder[]> => {
    const folders = (namesBySlug.get(slug) ?? []).map((name) => join(out, name)).filter(isRunFolder);
    return Map.groupBy(folders.map(readRun), ({ record }) => record.suite);
  };
  // A folder that was renamed has no slug, and may hold a run of any suite. A run whose file has since moved still
  // counts.
  return [slugOf(suite.name), undefined]
    .flatMap((slug) => getOrCreate(runsBySlug, slug, readBySuite).get(suite.name) ?? [])
    .filter(({ record: { file } }) => file === suite.file || file === undefined || !existsSync(file))
    .sort((a, b) => compareText(b.record.startedAt, a.record.startedAt));
}

/** Identifies what a run tested: recorded outputs or the live subject, and which version of it. */
export function subjectKey({ recorded, subjectVersion }: Overrides = {}): string {
  return hashOf([recorded === true, subjectVersion]);
}

/** Two runs have the same key if they tested the same subject with the same suite. */
export function suiteKey({ suite, file, provenance }: RunRecord): string {
  return hashOf([suite, file, subjectKey(provenance.overrides)]);
}

/** Whether a run got as far as its cases. Only a run that was planned without an error has a `definitionHash`. */
export function reachedItsCases({ provenance }: RunRecord): boolean {
  return provenance.definitionHash !== undefined;
}

/** Sorts by when the subject answered, oldest first. A rescore is as old as the run whose transcripts it took. */
export function sortedByAnswerTime(runs: RunFolder[]): RunFolder[] {
  const byId = new Map(runs.map(({ record }) => [record.id, record]));
  const answeredAt = ({ startedAt, provenance: { answeredAt: stored, rescored } }: RunRecord): string => {
    if (rescored === undefined || stored !== undefined) return stored ?? startedAt;
    // An earlier release recorded only the id of that run.
    const origin = byId.get(rescored);
    return origin && origin.startedAt < startedAt ? answeredAt(origin) : "";
  };
  const orderOf = ({ record }: RunFolder): string => `${answeredAt(record)} ${record.startedAt}`;
  return runs.toSorted((a, b) => compareText(orderOf(a), orderOf(b)));
}

/** Two runs have the same key if they were narrowed to the same cases and candidates, in whatever order. */
export function narrowingKey({ narrowed }: Pick<RunRecord, "narrowed">): string {
  const { candidates, cases, tags, failed } = narrowed ?? {};
  return hashOf([[candidates, cases, tags].map((values) => values && [...new Set(values)].sort()), failed]);
}

/**
 * Leaves out each run that a later one has replaced, by running the same selection of cases or the whole suite. A run
 * that never reached its cases replaces only others that did not reach theirs.
 */
export function withoutReplaced(runs: RunFolder[]): RunFolder[] {
  const begun = new Set<string>();
  const attempted = new Set<string>();
  const newestFirst = sortedByAnswerTime(runs).reverse();
  const bySuite = Map.groupBy(
    newestFirst.map(({ record }) => record),
    ({ suite }) => suite,
  );
  const latest = newestFirst.filter(({ record }) => {
    const suite = suiteKey({ ...record, file: currentFileOf(record, bySuite.get(record.suite) ?? []) });
    const [own, whole] = [suite + narrowingKey(record), suite + narrowingKey({})];
    const isReplaced = begun.has(own) || begun.has(whole) || (!reachedItsCases(record) && attempted.has(own));
    (reachedItsCases(record) ? begun : attempted).add(own);
    return !isReplaced;
  });
  return latest.reverse();
}

/**
 * A run's file under its present name. It counts as renamed if it is gone, and a later command ran the suite from a new
 * file.
 */
function currentFileOf({ file, startedAt }: RunRecord, ofSuite: RunRecord[]): string | undefined {
  if (file === undefined || existsSync(file)) return file;
  const commandIds = new Set(ofSuite.flatMap((run) => (run.file === file ? (run.provenance.batch ?? []) : [])));
  const isLater = (run: RunRecord): boolean => run.startedAt > startedAt && !commandIds.has(run.provenance.batch ?? "");
  const isNew = (other: string): boolean =>
    existsSync(other) && ofSuite.every((run) => run.file !== other || isLater(run));
  return [...new Set(ofSuite.flatMap((run) => run.file ?? []))].find(isNew) ?? file;
}
