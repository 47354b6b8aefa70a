import { readdirSync, realpathSync } from "node:fs";
import { basename, posix, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { diskFiles, type Files, openFile, readText } from "../../core/config/files.ts";
import { validate } from "../../core/config/validate.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import type { SubjectSetup } from "../subject.ts";
import { splitFrontMatter } from "./front-matter.ts";

export interface Skill extends SkillFile {
  /** The files that the model can read, by path within the folder. A binary or oversized file is `null`. */
  resources: Record<string, string | null>;
}

const MAX_FILES = 1000;
const MAX_FILE_BYTES = 256 * 1024;
/**
 * Files that the model must not read. Hidden files may hold secrets, and evaluations and their runs hold the answers.
 */
const WITHHELD = /^(SKILL\.md$|evals\/|runs\/)|(^|\/)(\.|node_modules\/)|\.eval\.\w+$/;

/** Reads all of a skill's files now, so that a path that the model asks for never reaches the file system. */
export async function loadSkill(
  { files, hiddenFiles }: Pick<SubjectSetup, "files" | "hiddenFiles">,
  folder: string,
  version?: string,
  at?: Location,
): Promise<Skill> {
  const main = posix.join(folder, "SKILL.md");
  const file = files.label(main);
  const skill = parseSkillFile(await readText(files, main, at), file, files);
  const folderName = files.directory ? basename(resolve(files.directory, folder)) : posix.basename(folder);
  // A file system may store "ü" as two characters.
  if (![skill.name, "."].includes(folderName.normalize("NFKC")) && !(version && folderName.includes(version))) {
    const reason = `The skill's name is "${skill.name}", and its folder's is "${folderName}"`;
    throw new ProofmarkError("invalid_skill", reason, { at: { file }, hint: "Agents need the two to be the same." });
  }
  const holdsAnswers = (path: string): boolean => hiddenFiles?.includes(files.label(posix.join(folder, path))) === true;
  const paths = listFolder(files, folder).filter((path) => !WITHHELD.test(path) && !holdsAnswers(path));
  if (paths.length > MAX_FILES) {
    const hint = "Move what the model does not need out of its folder.";
    throw new ProofmarkError("invalid_skill", `The skill has more than ${MAX_FILES} files`, { at: { file }, hint });
  }
  const read = async (path: string): Promise<[string, string | null]> => {
    const content = openFile(files, posix.join(folder, path), at);
    const text = content.size <= MAX_FILE_BYTES ? await content.text() : null;
    return [path, text?.includes("\0") ? null : text];
  };
  return { ...skill, resources: Object.fromEntries(await Promise.all(paths.map(read))) };
}

/**
 * The files of a skill's folder. A symbolic link is listed only if it leads to a file inside that folder which is not
 * withheld.
 */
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

const NAME_RULE = "Use lower-case letters and digits, with single hyphens between them";

/** Agents add keys of their own, so unknown ones are let through. */
const frontMatterSchema = z.looseObject({
  // As in the format's reference validator, the letters may be of any script.
  name: z
    .string()
    .trim()
    .normalize("NFKC")
    .max(64)
    .refine((name) => /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u.test(name) && name === name.toLowerCase(), NAME_RULE),
  description: z.string().trim().min(1).max(1024),
  license: z.string().nullish(),
  compatibility: z.string().min(1).max(500).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
});

export interface SkillFile {
  name: string;
  description: string;
  body: string;
}

/** Matches a top-level key and its unquoted value, with any indented lines that continue the value. */
const PLAIN_ENTRY = /^([\w-]+:[ \t]+)([^\s"'|>{#&].*(?:\n[ \t]+\S.*)*)/gm;
/**
 * Values that are invalid YAML but common in real skills: `description: Use when: ...` and `argument-hint: [file]
 * [line]`.
 */
const NEEDS_QUOTES = /:(\s|$)|^\[.*\][ \t]*\S/;

export function parseSkillFile(text: string, file: string, files?: Files): SkillFile {
  const { yaml, body } = splitFrontMatter(text);
  const at = { file, line: 1 };
  if (yaml === undefined) {
    const hint = "Start it with name and description between two lines of ---.";
    throw new ProofmarkError("invalid_skill", "The skill has no front matter", { at, hint });
  }
  const quoted = yaml.replace(PLAIN_ENTRY, (entry, key: string, value: string) =>
    NEEDS_QUOTES.test(value.replace(/\s#.*/g, "")) ? `${key}'${value.trimEnd().replaceAll("'", "''")}'` : entry,
  );
  const { name, description } = validate(frontMatterSchema, parseYaml(quoted, file, files) ?? {}, {
    label: "the skill",
    at,
  });
  return { name, description, body };
}
