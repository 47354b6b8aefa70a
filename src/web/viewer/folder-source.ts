import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { LRUCache } from "lru-cache";
import { toProofmarkError } from "../../core/errors.ts";
import { isUnfinished, type RunRecord } from "../../core/model/run.ts";
import { failedRun } from "../../engine/index.ts";
import { listFolders, readFolder } from "../../explore/folder.ts";
import { CaseIndex } from "../../storage/folder/case-index.ts";
import { casesPath, listRunFolders, readResults, readRun } from "../../storage/folder/folder.ts";
import type { ExplorationSource, ListedExploration, OpenRun, RunSource } from "../data/source.ts";

// An id from a request is always looked up among the folders, and never used as a path.

const MAX_OPEN_RUNS = 4;
const MAX_CACHED_RECORDS = 20_000;

/** The run folders in `out`. Each request lists them again, so that new and growing runs show up. */
export function runFolders(out: string): RunSource {
  const recordIn = cachedByFolder(MAX_CACHED_RECORDS, (folder) => [recordPath(folder)], readRecord);
  const runIn = cachedByFolder(
    MAX_OPEN_RUNS,
    (folder) => [recordPath(folder), casesPath(folder)],
    (folder) => openRun(folder, recordIn(folder)),
  );
  const newestFirst = (): RunRecord[] =>
    listRunFolders(out)
      .map(recordIn)
      .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
  return {
    suites: async () => [...new Set(newestFirst().map(({ suite }) => suite))],
    runs: async (suite, offset, limit) =>
      newestFirst()
        .filter((record) => record.suite === suite)
        .slice(offset, offset + limit),
    async open(id) {
      const folder = listRunFolders(out).find((each) => basename(each) === id);
      return folder === undefined ? undefined : runIn(folder);
    },
  };
}

export function explorationFolders(out: string): ExplorationSource {
  const newestFirst = (): ListedExploration[] =>
    listFolders(out).map((folder) => ({ id: basename(folder), read: () => readFolder(folder).exploration }));
  return {
    list: async (before, limit) =>
      newestFirst()
        .filter(({ id }) => before === undefined || id < before)
        .slice(0, limit),
    find: async (id) =>
      newestFirst()
        .find((each) => each.id === id)
        ?.read(),
  };
}

/** Remembers what `read` gave for the `max` most recent folders, until one of the folder's `files` changes. */
function cachedByFolder<Value>(
  max: number,
  files: (folder: string) => string[],
  read: (folder: string) => Value,
): (folder: string) => Value {
  const cache = new LRUCache<string, { version: string; value: Value }>({ max });
  return (folder) => {
    const version = files(folder).map(fileVersion).join();
    const cached = cache.get(folder);
    if (cached?.version === version) return cached.value;
    const value = read(folder);
    cache.set(folder, { version, value });
    return value;
  };
}

/** Changes when the file does. It is empty for a file that is not there. */
function fileVersion(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.mtimeMs} ${stats.size}` : "";
}

function recordPath(folder: string): string {
  return join(folder, "run.json");
}

/** A run's id is its folder's name, even if the folder was renamed. A damaged run becomes a failed one that says why. */
function readRecord(folder: string): RunRecord {
  const id = basename(folder);
  try {
    return { ...readRun(folder).record, id };
  } catch (error) {
    return failedRun("Unreadable runs", toProofmarkError(error), {
      id,
      startedAt: statSync(folder).mtime.toISOString(),
    });
  }
}

function openRun(folder: string, record: RunRecord): OpenRun {
  const path = casesPath(folder);
  if (fileVersion(path) === "") return { record, summaries: () => [], results: () => [], resultsOf: () => [] };
  // The index is built on first use, so that a damaged line hides only the cases and not the verdict.
  let built: CaseIndex | undefined;
  const index = (): CaseIndex => (built ??= new CaseIndex(path, isUnfinished(record)));
  return {
    record,
    summaries: () => [index().entries],
    results: () => readResults({ record, folder }),
    resultsOf: (ids) => index().resultsOf(ids),
  };
}
