import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ProofmarkError } from "../core/errors.ts";
import { hideFromGit } from "../core/util/hide-from-git.ts";
import { guardWrite, replaceText } from "../storage/folder/write.ts";
import { type Exploration, parseExploration, serializeExploration } from "./exploration.ts";

const FILE = "exploration.json";

export interface ExplorationFolder {
  exploration: Exploration;
  folder: string;
}

/** Explorations are kept beside the run folders. They have no run.json, so nothing mistakes one for a run. */
function explorationsFolder(out: string): string {
  return join(out, "explorations");
}

export function folderFor(out: string, { id }: Exploration): string {
  return join(explorationsFolder(out), id);
}

export function saveExploration(folder: string, exploration: Exploration): void {
  const path = join(folder, FILE);
  guardWrite(path, () => {
    // Transcripts stay out of git.
    if (mkdirSync(folder, { recursive: true })) hideFromGit(folder);
  });
  replaceText(path, [serializeExploration(exploration), "\n"]);
}

export function readFolder(folder: string): ExplorationFolder {
  const file = join(folder, FILE);
  return { exploration: parseExploration(readFileSync(file, "utf8"), file), folder };
}

const holdsExploration = (folder: string): boolean => existsSync(join(folder, FILE));

/** The folders of all explorations, newest first. */
export function listFolders(out: string): string[] {
  const names = existsSync(explorationsFolder(out)) ? readdirSync(explorationsFolder(out)).sort().reverse() : [];
  return names.map((name) => join(explorationsFolder(out), name)).filter(holdsExploration);
}

/** Finds an exploration by its id, its folder or the path of its file. Without a reference, it finds the latest. */
export function findExploration(out: string, reference?: string): ExplorationFolder {
  const folders =
    reference === undefined
      ? listFolders(out)
      : [join(explorationsFolder(out), reference), basename(reference) === FILE ? dirname(reference) : reference];
  // An exploration whose set-up failed, perhaps from a typo, has nothing pinned. It must not hide the one before it.
  const folder = folders.find(
    (each) => holdsExploration(each) && (reference !== undefined || readFolder(each).exploration.pinned),
  );
  if (folder) return readFolder(folder);
  const which = reference === undefined ? "" : ` "${reference}"`;
  throw new ProofmarkError("exploration_not_found", `There is no exploration${which} in ${out}`);
}
