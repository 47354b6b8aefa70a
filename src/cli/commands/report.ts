import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import { ProofmarkError } from "../../core/errors.ts";
import { EXIT_CODES, worstOf } from "../../core/model/run.ts";
import { isTracked } from "../../core/util/git.ts";
import { failedRun } from "../../engine/index.ts";
import { recordJson } from "../../engine/masking/names.ts";
import { resultLine } from "../../reports/sentences.ts";
import { renderOverview } from "../../reports/terminal.ts";
import { DEFAULT_OUT, locateRun, type RunFolder, readRun } from "../../storage/folder/folder.ts";
import { sortedByAnswerTime, withoutReplaced } from "../../storage/folder/history.ts";
import { gatherRuns, type ReportedRun } from "../../suites/shards/gather.ts";
import type { MergedShards } from "../../suites/shards/merge-with-suite.ts";
import { isOutside } from "../../suites/workspace.ts";
import { collect, type Register } from "../command.ts";
import { type OutputFlags, withOutputFlags, writeReports } from "../output.ts";

interface Flags extends OutputFlags {
  out: string;
  latest?: boolean;
  partial?: boolean;
  expect?: string[];
}

export const register: Register = (command, exit) => {
  withOutputFlags(command)
    .argument("[folders...]", "runs, or folders that hold them (default: --out)")
    .option("--out <dir>", "where the run folders are", DEFAULT_OUT)
    .option("--latest", "count only the newest run of each suite and filter")
    .option("--partial", "give a verdict on these runs even where they leave out part of a suite")
    .option("--expect <path>", "fail unless each suite file here has a run; can be repeated", collect)
    .action(async (paths: string[], flags: Flags) => {
      const searched = (paths.length > 0 ? paths : [flags.out]).map((path) => findRunFolders(path, flags.out));
      const found = [...new Set(searched.flatMap(({ folders }) => folders))].map(readRun);
      const counted = flags.latest ? withoutReplaced(found) : sortedByAnswerTime(found);
      const runs = await gatherRuns(counted, { partial: flags.partial, mergeWithSuite });
      const empty = flags.partial ? [] : searched.flatMap((each) => each.empty);
      runs.push(...empty.map((folder) => missingRun(folder, "is empty, so the runs of one job may be missing")));
      if (flags.expect) runs.push(...(await absentSuites(flags.expect, found)));
      const records = runs.map(({ record }) => record);
      process.stdout.write(
        flags.json ? records.map((record) => `${recordJson(record)}\n`).join("") : renderOverview(records),
      );
      for (const record of records) (flags.json ? console.error : console.log)(resultLine(record));
      await writeReports(runs, flags);
      exit(EXIT_CODES[worstOf(records.map(({ classification }) => classification))]);
    });
};

/** The run folders under a path. An empty folder beside them is what a CI job leaves when its artifact goes missing. */
function findRunFolders(path: string, out: string): { folders: string[]; empty: string[] } {
  const named = locateRun(out, path);
  if (named) return { folders: [resolve(named)], empty: [] };
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const files = isFolder ? globSync("**/{run.json,cases.jsonl}", { cwd: path, followSymbolicLinks: false }) : [];
  if (files.length === 0)
    throw new ProofmarkError("run_not_found", `${path} holds no run`, { hint: "Check the path." });
  const withRuns = new Set(files.map((file) => file.split("/")[0]));
  const withoutRuns = readdirSync(path, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith(".") && !withRuns.has(entry.name))
    .map(({ name }) => join(path, name));
  // If other folders here hold other things, this is not a folder of artifacts, and an empty one means nothing.
  return {
    folders: files.map((file) => resolve(path, dirname(file))),
    empty: withoutRuns.every(isEmpty) ? withoutRuns : [],
  };
}

function isEmpty(folder: string): boolean {
  return readdirSync(folder, { withFileTypes: true }).every(
    (entry) => entry.name.startsWith(".") || (entry.isDirectory() && isEmpty(join(folder, entry.name))),
  );
}

/** Nothing in the runs can show that a whole suite is absent, so `--expect` says which suites there should be. */
async function absentSuites(paths: string[], runs: RunFolder[]): Promise<ReportedRun[]> {
  const { discover } = await import("../discover.ts");
  const present = new Set(runs.flatMap(({ record: { file } }) => (file === undefined ? [] : resolve(file))));
  return discover(paths)
    .filter((file) => !present.has(resolve(file)))
    .map((file) => missingRun(file, "has no run in these folders"));
}

function missingRun(path: string, problem: string): ReportedRun {
  return { record: failedRun(path, new ProofmarkError("shards_incomplete", `${path} ${problem}`)), results: () => [] };
}

/** Loading a suite runs its code, so the file must be the project's own, and not one that came with the runs. */
async function mergeWithSuite(shards: RunFolder[]): Promise<MergedShards> {
  const { suite, file } = (shards[0] as RunFolder).record;
  const fail = (message: string): MergedShards => ({ error: { code: "file_not_found", message } });
  if (file === undefined || !existsSync(file)) return fail(`There is no file ${file ?? suite} here`);
  const topFolderOf = (path: string): string | undefined => relative(".", path).split(sep)[0];
  const isAmongRuns = shards.some(({ folder }) => topFolderOf(folder) === topFolderOf(file));
  if ((isOutside(relative(".", file)) || isAmongRuns) && !isTracked(file)) {
    return fail(`${file} is not tracked by git, and lies among the runs or outside this folder`);
  }
  const { collectResults } = await import("../tasks/for-each-suite.ts");
  const events = await collectResults(file, {
    kind: "merge-shards",
    folders: shards.map(({ folder }) => folder),
    suite,
  });
  return events.find((event) => event.type === "merged") ?? fail(`${file} no longer holds the suite ${suite}`);
}
