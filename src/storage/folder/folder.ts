import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { isUnfinished } from "../../core/model/run.ts";
import { hideFromGit } from "../../core/util/hide-from-git.ts";
import { recordJson } from "../../engine/masking/names.ts";
import { parseMaskedResult, parseRecord, type ResultParser } from "../records.ts";
import { CaseFile } from "./case-file.ts";
import { readLines } from "./case-index.ts";
import { guardWrite, replaceText } from "./write.ts";

export const DEFAULT_OUT = "runs";
const RECORD_FILE = "run.json";

/** A run and where it is kept. A run that could not be written has no folder. */
export interface StoredRun {
  record: RunRecord;
  folder?: string;
  /** The caller asked to repeat the failed cases, and this suite had none. */
  skipped?: true;
}

export type RunFolder = StoredRun & { folder: string };

export function casesPath(folder: string): string {
  return join(folder, "cases.jsonl");
}

export function createRunFolder(out: string, record: RunRecord): string {
  const folder = join(out, record.id);
  guardWrite(folder, () => {
    // Transcripts stay out of git. If `out` holds the user's own files too, only the run's folder is hidden.
    const ours = !existsSync(out) || readdirSync(out).length === 0;
    mkdirSync(folder, { recursive: true });
    if (!existsSync(join(out, ".gitignore"))) hideFromGit(ours || basename(out) === DEFAULT_OUT ? out : folder);
    writeFileSync(casesPath(folder), "");
  });
  writeRecord(folder, record);
  return folder;
}

export function writeRecord(folder: string, record: RunRecord): void {
  replaceText(join(folder, RECORD_FILE), [`${recordJson(record, 2)}\n`]);
}

export function isRunFolder(path: string): boolean {
  return existsSync(join(path, RECORD_FILE));
}

export function readRun(folder: string): RunFolder {
  const file = join(folder, RECORD_FILE);
  try {
    return { record: parseRecord(readFileSync(file, "utf8"), file), folder };
  } catch (error) {
    throw toProofmarkError(error, "run_unreadable").locatedAt({ file });
  }
}

/** The run folders in `out`, newest first. */
export function listRunFolders(out: string): string[] {
  const names = existsSync(out) ? readdirSync(out).sort().reverse() : [];
  return names.map((name) => join(out, name)).filter(isRunFolder);
}

/** Finds a run's folder from the run's id, the folder's path, or the path of its run.json. */
export function locateRun(out: string, reference: string): string | undefined {
  const named = basename(reference) === RECORD_FILE ? dirname(reference) : reference;
  return [join(out, reference), named].find(isRunFolder);
}

export function findRun(out: string, reference: string): RunFolder {
  const folder = locateRun(out, reference);
  if (!folder) throw new ProofmarkError("run_not_found", `There is no run "${reference}" in ${out}`);
  return readRun(folder);
}

/** The newest run that got as far as its cases. */
export function latestRun(out: string): RunFolder {
  for (const folder of listRunFolders(out)) {
    const run = readRun(folder);
    if (run.record.provenance.definitionHash) return run;
  }
  throw new ProofmarkError("run_not_found", `${out} holds no run`);
}

/** Streams a run's results, each once. */
export function* readResults(
  { record, folder }: StoredRun,
  parse: ResultParser = parseMaskedResult,
): Generator<CaseResult> {
  if (!folder) return;
  const path = casesPath(folder);
  if (!existsSync(path)) throw new ProofmarkError("run_unreadable", `${path} is missing`);
  if (!isUnfinished(record)) {
    for (const { bytes } of readLines(path)) yield parse(bytes.toString(), path);
    return;
  }
  const file = new CaseFile(path, "read", parse);
  try {
    yield* file.results();
  } finally {
    file.close();
  }
}
