import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { parseExactly } from "../core/util/long-integers.ts";
import { redactedJson } from "../core/util/redact.ts";
import { guardWrite, replaceText } from "../storage/folder/write.ts";
import type { Exploration } from "./exploration.ts";

const FILE = "exploration.json";

export interface ExplorationFolder {
  exploration: Exploration;
  folder: string;
}

/** Beside the run folders, and without a run.json, so that no reader of runs takes one for a run. */
function homeIn(out: string): string {
  return join(out, "explorations");
}

export function folderFor(out: string, { id }: Exploration): string {
  return join(homeIn(out), id);
}

export function saveExploration(folder: string, exploration: Exploration): void {
  const path = join(folder, FILE);
  guardWrite(path, () => {
    // Transcripts stay out of git.
    if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), "*\n");
  });
  replaceText(path, [serializeExploration(exploration), "\n"]);
}

export function serializeExploration(exploration: Exploration): string {
  return redactedJson(exploration);
}

export function parseExploration(text: string, file: string): Exploration {
  try {
    const exploration = parseExactly(text) as Exploration | null;
    if (exploration?.format === 1 && Array.isArray(exploration.cases)) return exploration;
    throw new Error("This is not an exploration of format 1");
  } catch (error) {
    throw new ProofmarkError("exploration_unreadable", messageOf(error), { at: { file } });
  }
}

export function readFolder(folder: string): ExplorationFolder {
  const file = join(folder, FILE);
  return { exploration: parseExploration(readFileSync(file, "utf8"), file), folder };
}

const holdsExploration = (folder: string): boolean => existsSync(join(folder, FILE));

/** Newest first. */
export function listFolders(out: string): string[] {
  const names = existsSync(homeIn(out)) ? readdirSync(homeIn(out)).sort().reverse() : [];
  return names.map((name) => join(homeIn(out), name)).filter(holdsExploration);
}

/** By id, by folder or by the path of its file; the latest by default. */
export function findExploration(out: string, reference?: string): ExplorationFolder {
  const folders =
    reference === undefined
      ? listFolders(out)
      : [join(homeIn(out), reference), basename(reference) === FILE ? dirname(reference) : reference];
  // One whose set-up failed, as after a typo, must not hide the one before it.
  const folder = folders.find(
    (each) => holdsExploration(each) && (reference !== undefined || readFolder(each).exploration.pinned),
  );
  if (folder) return readFolder(folder);
  const which = reference === undefined ? "" : ` "${reference}"`;
  throw new ProofmarkError("exploration_not_found", `There is no exploration${which} in ${out}`);
}
