import { type ProofmarkError, storeError } from "../core/errors.ts";
import type { SuiteSource } from "../suites/run-suite.ts";
import type { Exploration } from "./exploration.ts";
import { explore } from "./explore.ts";
import { readFolder, saveExploration } from "./folder.ts";
import { describeProgress } from "./progress.ts";
import type { Host } from "./session.ts";
import { type Target, targetOf } from "./target.ts";

/** Plain data, since it may go to an eval file's process. The exploration is in the folder, before and after. */
export interface Sitting extends Pick<Host, "concurrency" | "cacheDir"> {
  folder: string;
}

/** Keeps an exploration in its folder, and tells of its progress in lines. */
export function folderHost(
  { folder, ...settings }: Sitting,
  exploration: Exploration,
  signal: AbortSignal,
  tell: (line: string) => void,
): Host {
  return {
    ...settings,
    signal,
    save: () => saveExploration(folder, exploration),
    announce: (activity) => tell(describeProgress(exploration, activity)),
  };
}

/** Explores the subject of a Definition or eval file, in the process that has it: an agent may be a function there. */
export async function perform(
  sitting: Sitting,
  source: SuiteSource,
  signal: AbortSignal,
  tell: (line: string) => void,
): Promise<void> {
  const { exploration } = readFolder(sitting.folder);
  // Of several suites in a file, the first has been explored.
  if (exploration.status !== "running") return;
  const locate = async (): Promise<Target> => targetOf(await source.load(), exploration.brief);
  await explore(exploration, locate, folderHost(sitting, exploration, signal, tell));
}

/** Records why an exploration ended, when the process that ran it could not do so itself. */
export function stopExploration(folder: string, error: ProofmarkError): void {
  const { exploration } = readFolder(folder);
  if (exploration.status !== "running") return;
  saveExploration(folder, { ...exploration, status: "stopped", stoppedBy: storeError(error) });
}
