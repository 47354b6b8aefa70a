import { ProofmarkError } from "../core/errors.ts";
import { isUnfinished, type Provenance, type RunRecord, type Workspace } from "../core/model/run.ts";
import { listSome } from "../core/util/text.ts";
import { type Evaluation, formerDatasetHash, type Plan } from "../engine/index.ts";
import { listRunFolders, type RunFolder, readRun } from "../storage/folder/folder.ts";
import { reachedItsCases, runsOfSuite } from "../storage/folder/history.ts";
import { differingSettings } from "./subject-settings.ts";
import { changedSince } from "./workspace.ts";

/** The id of the latest command, which a bare `--resume` continues, and the files that its runs wrote. */
export function latestCommand(out: string): { commandId?: string; earlierOutputs: string[] } {
  const folders = listRunFolders(out);
  if (!folders[0]) throw new ProofmarkError("run_not_found", `${out} holds no run to resume`);
  const commandId = readRun(folders[0]).record.provenance.batch;
  const outputs = new Set<string>();
  for (const folder of commandId === undefined ? [] : folders) {
    const provenance = provenanceIn(folder);
    if (provenance?.batch !== commandId) break;
    for (const path of provenance?.workspace?.outputs ?? []) outputs.add(path);
  }
  return { commandId, earlierOutputs: [...outputs] };
}

/** A damaged record is an error only for the suite that it belongs to. */
function provenanceIn(folder: string): Provenance | undefined {
  try {
    return readRun(folder).record.provenance;
  } catch {
    return undefined;
  }
}

/**
 * The run that a bare `--resume` continues for a suite, or `undefined` if the suite must start afresh.
 *
 * A finished run of an earlier command is never taken, because the subject may have changed since and would pass
 * without being called. Nor is a finished, narrowed run taken when the command asks for the whole suite.
 */
export function runToResume(
  out: string,
  suite: Evaluation,
  commandId: string | undefined,
  hasFilter: boolean,
): RunFolder | undefined {
  const runs = runsOfSuite(out, suite).filter(({ record }) => record.file === suite.file);
  const ofThisCommand = runs.find(
    ({ record }) => reachedItsCases(record) && commandId !== undefined && record.provenance.batch === commandId,
  );
  if (ofThisCommand && (hasFilter || !ofThisCommand.record.narrowed)) return ofThisCommand;
  const latest = ofThisCommand ?? runs[0];
  return latest && reachedItsCases(latest.record) && hasWorkLeft(latest.record) ? latest : undefined;
}

function hasWorkLeft(record: RunRecord): boolean {
  return isUnfinished(record) || record.candidates.some(({ cases }) => cases.errored > 0);
}

/** Refuses to put the results of two different subjects, suites or set-ups into one verdict. */
export async function requireUnchanged(earlier: RunRecord, current: RunRecord, plan: Plan): Promise<void> {
  const refuse = (what: string): never => {
    throw new ProofmarkError("run_changed", `${what} has changed since run ${earlier.id}`);
  };
  const [before, now] = [earlier.provenance, current.provenance];
  const datasetHash = before.hashVersion === undefined ? await formerDatasetHash(plan) : now.datasetHash;
  if (before.datasetHash !== now.datasetHash && before.datasetHash !== datasetHash) refuse("The dataset");
  if (before.definitionHash !== now.definitionHash) refuse("The Definition, a file that it uses or a flag");
  // Runs of the first release recorded only the commit, so the other facts may be absent.
  if (before.addressesHash && before.addressesHash !== now.addressesHash) refuse("The gateway or the subject's URL");
  const settings = differingSettings(before, now);
  if (settings.length > 0) refuse(`The subject's ${listSome(settings)}`);
  if (before.paramsHash && before.paramsHash !== now.paramsHash) refuse("A params entry in proofmark.yaml");
  const workspaceIn = ({ workspace, gitCommit }: Provenance): Workspace =>
    workspace ?? { commit: gitCommit, modified: {}, untracked: {}, outputs: [] };
  if (workspaceIn(before).commit !== workspaceIn(now).commit) refuse("The commit");
  const files = changedSince(workspaceIn(before), workspaceIn(now), plan.evaluation);
  if (files.length > 0) refuse(`The content of ${listSome(files)}`);
}
