import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { toProofmarkError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { isUnfinished } from "../../core/model/run.ts";
import { failedRun } from "../../engine/run.ts";
import { CaseIndex } from "../../storage/folder/case-index.ts";
import { casesPath, listRunFolders, readResults, readRun } from "../../storage/folder/folder.ts";
import { Recent } from "../site/recent.ts";
import type { RunData, RunSource } from "../source.ts";

const OPEN_RUNS = 4;
const KNOWN_RECORDS = 20_000;

/** The run folders in `out`, looked at afresh for each page, so that new and growing runs show up. */
export function folderSource(out: string): RunSource {
  const records = new Recent<RunRecord>(KNOWN_RECORDS);
  const opened = new Recent<RunData>(OPEN_RUNS);
  const recordIn = (folder: string): RunRecord =>
    records.get(folder, versionOf(join(folder, "run.json")), () => read(folder));
  const all = (): RunRecord[] =>
    listRunFolders(out)
      .map(recordIn)
      .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
  return {
    suites: async () => [...new Set(all().map(({ suite }) => suite))],
    runs: async (suite, offset, limit) =>
      all()
        .filter((record) => record.suite === suite)
        .slice(offset, offset + limit),
    async open(id) {
      // Found among the folders, so that no id is ever used as a path.
      const folder = listRunFolders(out).find((each) => basename(each) === id);
      if (!folder) return undefined;
      const version = [join(folder, "run.json"), casesPath(folder)].map(versionOf).join();
      return opened.get(folder, version, () => open(folder, recordIn(folder)));
    },
  };
}

/** A run goes by its folder's name, which may have been changed. A damaged one is listed, and says what is wrong. */
function read(folder: string): RunRecord {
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

function open(folder: string, record: RunRecord): RunData {
  const path = casesPath(folder);
  if (versionOf(path) === "") return { record, outcomes: () => [], results: () => [], resultsOf: () => [] };
  // Made when first asked for, so that a damaged line costs the cases and not the verdict.
  let made: CaseIndex | undefined;
  const index = (): CaseIndex => (made ??= new CaseIndex(path, isUnfinished(record)));
  return {
    record,
    outcomes: () => index().entries,
    results: () => readResults({ record, folder }),
    resultsOf: (id) => index().resultsOf(id),
  };
}

/** Empty for a file that is not there. */
function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.mtimeMs} ${stats.size}` : "";
}
