import { readdirSync, realpathSync } from "node:fs";
import { basename, posix, relative, resolve, sep } from "node:path";
import { diskFiles, type Files, openFile, readText } from "../../core/config/files.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import type { SubjectSetup } from "../subject.ts";
import { parseSkillFile, type SkillFile } from "./skill-file.ts";

export interface Skill extends SkillFile {
  /** All that the model can read, by path within the folder; `null` for a file that is binary or too large. */
  resources: Record<string, string | null>;
}

const MAX_FILES = 1000;
const MAX_FILE_BYTES = 256 * 1024;
/** Hidden files hold secrets, and evaluations and their runs hold the answers. */
const WITHHELD = /^(SKILL\.md$|evals\/|runs\/)|(^|\/)(\.|node_modules\/)|\.eval\.\w+$/;

/** Reads a skill whole, so that no path that a model writes ever reaches the file system. */
export async function loadSkill(
  { files, answerFiles }: Pick<SubjectSetup, "files" | "answerFiles">,
  folder: string,
  version?: string,
  at?: Location,
): Promise<Skill> {
  const main = posix.join(folder, "SKILL.md");
  const file = files.label(main);
  const skill = parseSkillFile(await readText(files, main, at), file);
  const folderName = files.directory ? basename(resolve(files.directory, folder)) : posix.basename(folder);
  if (![skill.name, "."].includes(folderName) && !(version && folderName.includes(version))) {
    const reason = `The skill's name is "${skill.name}", and its folder's is "${folderName}"`;
    throw new ProofmarkError("invalid_skill", reason, { at: { file }, hint: "Agents need the two to be the same." });
  }
  const holdsAnswers = (path: string): boolean => answerFiles?.includes(files.label(posix.join(folder, path))) === true;
  const paths = listFolder(files, folder).filter((path) => !WITHHELD.test(path) && !holdsAnswers(path));
  if (paths.length > MAX_FILES) {
    const hint = "Move what the model does not need out of its folder.";
    throw new ProofmarkError("invalid_skill", `The skill has more than ${MAX_FILES} files`, { at: { file }, hint });
  }
  const read = async (path: string): Promise<[string, string | null]> => {
    const blob = openFile(files, posix.join(folder, path), at);
    const text = blob.size <= MAX_FILE_BYTES ? await blob.text() : null;
    return [path, text?.includes("\0") ? null : text];
  };
  return { ...skill, resources: Object.fromEntries(await Promise.all(paths.map(read))) };
}

/** On disk, a symbolic link counts only when it leads to a file that could be read without it. */
function listFolder(files: Files, folder: string): string[] {
  if (!files.directory) {
    return files
      .glob("**/*")
      .map((path) => posix.relative(folder, path))
      .filter((path) => !path.startsWith("../"));
  }
  const root = realpathSync(resolve(files.directory, folder));
  const disk = diskFiles(root);
  const isShared = (real: string): boolean =>
    real.startsWith(root + sep) && !WITHHELD.test(relative(root, real).replaceAll(sep, "/"));
  return walk(root)
    .filter((path) => disk.open(path) && isShared(realpathSync(resolve(root, path))))
    .sort();
}

/** Every path under `root` but its folders. Links to folders are not followed, and withheld folders are not entered. */
function walk(root: string, prefix = ""): string[] {
  return readdirSync(resolve(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (!entry.isDirectory()) return path;
    return WITHHELD.test(`${path}/`) ? [] : walk(root, `${path}/`);
  });
}
