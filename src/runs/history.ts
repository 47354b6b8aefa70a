import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../core/hash.ts";
import type { RunRecord } from "../core/run.ts";
import { compareText } from "../core/text.ts";
import { slugInRunId, slugOf } from "../engine/run.ts";
import { isRunFolder, type RunFolder, readRun } from "./folder.ts";

/** A command lists `--out` once, and reads only the runs whose ids can be those of the suite at hand. */
const listings = new Map<string, Map<string | undefined, string[]>>();

/** The runs of a suite that were there when the command began, newest first. */
export function runsOfSuite(out: string, suite: { name: string; file?: string }): RunFolder[] {
  const bySlug = listings.getOrInsertComputed(out, () =>
    Map.groupBy(existsSync(out) ? readdirSync(out) : [], slugInRunId),
  );
  // A renamed folder can be of any suite, and a run of a file that has since moved is still the suite's own.
  return [...(bySlug.get(slugOf(suite.name)) ?? []), ...(bySlug.get(undefined) ?? [])]
    .map((name) => join(out, name))
    .filter(isRunFolder)
    .map(readRun)
    .filter(({ record }) => record.suite === suite.name)
    .filter(({ record: { file } }) => file === suite.file || file === undefined || !existsSync(file))
    .sort((a, b) => compareText(b.record.startedAt, a.record.startedAt));
}

/** Whether a run got as far as its cases. */
export function hasBegun({ provenance }: RunRecord): boolean {
  return provenance.definitionHash !== undefined;
}

/** Sorts by when the subject answered, oldest first. A rescore is as old as the run whose transcripts it took. */
export function inOrderOfEvidence(runs: RunFolder[]): RunFolder[] {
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

/** The same for two runs that were narrowed alike, whatever the order of the flags. */
export function filterOf({ narrowed }: Pick<RunRecord, "narrowed">): string {
  const { candidates, cases, tags, failed } = narrowed ?? {};
  return hashOf([[candidates, cases, tags].map((values) => values && [...new Set(values)].sort()), failed]);
}

/**
 * Leaves out each run that later evidence has replaced: a run with the same filter, or one of the whole suite. A run
 * that never reached its cases says nothing about them, and neither does `--recorded` about the live subject.
 */
export function withoutReplaced(runs: RunFolder[]): RunFolder[] {
  const begun = new Set<string>();
  const attempted = new Set<string>();
  const latest = inOrderOfEvidence(runs)
    .reverse()
    .filter(({ record }) => {
      const suite = hashOf([record.suite, record.file, record.provenance.overrides?.recorded]);
      const [own, whole] = [suite + filterOf(record), suite + filterOf({})];
      const isReplaced = begun.has(own) || begun.has(whole) || (!hasBegun(record) && attempted.has(own));
      (hasBegun(record) ? begun : attempted).add(own);
      return !isReplaced;
    });
  return latest.reverse();
}
