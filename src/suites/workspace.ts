// The hash of a Definition does not cover the code behind an agent. So a run also records its workspace: the commit,
// and a hash of each nearby file that differs from it. A resume and a merge of shards compare these.

import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { isRecord } from "../core/config/validate.ts";
import type { Workspace } from "../core/model/run.ts";
import { slugInRunId } from "../core/model/run-id.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { gitStatus, repositoryOf, untrackedFiles } from "../core/util/git.ts";
import { hashOf } from "../core/util/hash.ts";
import type { Evaluation } from "../engine/index.ts";

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|sh|bash|rb|go|rs|java|kt|scala|cs|php|pl|lua|exs?|swift|c|cc|cpp|h|r)$/i;
const PROMPT_FILE =
  /\.(j2|jinja2?|prompty?|tmpl|tpl|hbs|mustache|liquid)$|(prompt|instruction|persona|config|settings|system)[^.]*\.(mdx?|txt|json|ya?ml|toml|ini|xml)$/i;
/** Prose may be a prompt too, unless it is named like a log. Other untracked files are likely to be the agent's own state. */
const PROSE_FILE = /(?<!(^|[^a-z])(logs?|calls|out(put)?|trace|history|memory|state))\.(mdx?|txt)$/i;
const IGNORED_FOLDER = /(^|[\\/])(\.[^\\/]+|node_modules|venv|site-packages)[\\/]/;
const MAX_UNTRACKED_FILES = 500;
const MAX_FOLDERS_LISTED = 200;
const MAX_HASHED_BYTES = 8 << 20;

// A command reads each of these once, however many suites it runs.
const statuses = new Map<string, ReturnType<typeof gitStatus>>();
const sourceLists = new Map<string, string[]>();
const hashes = new Map<string, string>();

export function forgetWorkspaces(): void {
  for (const cache of [statuses, sourceLists, hashes]) cache.clear();
}

/** The state of the files around a suite. `outputs` are the files and folders that the command itself writes. */
export function readWorkspace(evaluation: Evaluation, outputs: string[]): Workspace {
  const { root, project, status } = locateProject(evaluation);
  const written = outputs.map((path) => relative(root, path)).filter((path) => !isOutside(path));
  const hashed = (paths: string[]): Record<string, string> =>
    Object.fromEntries(paths.filter((path) => !isAmong(written, path)).map((path) => [path, cachedHash(root, path)]));
  const sources = runsCode(evaluation)
    ? [...agentPrograms(evaluation), ...untrackedSources(project, status !== undefined)]
    : [];
  return {
    commit: status?.commit,
    modified: hashed(status?.changed ?? []),
    untracked: hashed(sources.map((path) => relative(root, path)).filter((path) => !isOutside(path))),
    outputs: written,
  };
}

/**
 * Adds to a run's `outputs` the files that changed while it ran, such as an agent's memory. Code and prompts are
 * never taken for the subject's own work, since a person may have edited them in that time.
 */
export function addSubjectOutputs(workspace: Workspace, evaluation: Evaluation): void {
  if (!runsCode(evaluation)) return;
  const { root, status } = locateProject(evaluation);
  const changed = status ? (gitStatus(root)?.changed ?? []) : [];
  const before = { ...workspace.untracked, ...workspace.modified };
  const written = [...new Set([...changed, ...Object.keys(before)])].filter(
    (path) =>
      !isCodeOrPrompt(path) && !isAmong(workspace.outputs, path) && freshHash(join(root, path)) !== before[path],
  );
  workspace.outputs.push(...written);
}

function isCodeOrPrompt(path: string): boolean {
  return SOURCE_FILE.test(path) || PROMPT_FILE.test(path);
}

/** The files that differ between two workspaces of one commit. An untracked file counts only if both list it. */
export function differingFiles(a: Workspace, b: Workspace): string[] {
  const [first, second] = [a, b].map(
    ({ modified, untracked }) => new Map(Object.entries({ ...untracked, ...modified })),
  );
  const shared = Object.keys(a.untracked).filter((path) => second?.has(path));
  const paths = new Set([...Object.keys(a.modified), ...Object.keys(b.modified), ...shared]);
  const outputs = [...a.outputs, ...b.outputs];
  return [...paths].filter((path) => first?.get(path) !== second?.get(path) && !isAmong(outputs, path));
}

/** The files that have changed or gone since an earlier run. New untracked files do not count, since that run may have written them. */
export function changedSince(before: Workspace, now: Workspace, evaluation: Evaluation): string[] {
  const { root } = locateProject(evaluation);
  const untracked = Object.fromEntries(Object.keys(before.untracked).map((path) => [path, cachedHash(root, path)]));
  return differingFiles(before, { ...now, untracked });
}

/**
 * `project` is the working folder, or the suite's own folder if that lies elsewhere. `root` is where the recorded paths
 * start: the top of the git repository, or else the project.
 */
function locateProject({ scope }: Evaluation): {
  root: string;
  project: string;
  status?: ReturnType<typeof gitStatus>;
} {
  const folder = realpathSync(scope.files.directory ?? ".");
  const project = isOutside(relative(".", folder)) ? folder : resolve(".");
  const repository = repositoryOf(folder);
  const status = repository === undefined ? undefined : getOrCreate(statuses, repository, gitStatus);
  if (repository === undefined || !status) return { root: project, project };
  return { root: repository, project: isOutside(relative(repository, project)) ? repository : project, status };
}

function runsCode({ subject, file = "" }: Evaluation): boolean {
  return subject.kind === "agent" || subject.kind === "bot" || SOURCE_FILE.test(file);
}

/** The programs and modules that agents name. They count even if git ignores them, as it usually does a build. */
function agentPrograms({ subject, scope: { files, config } }: Evaluation): string[] {
  const named = (spec: unknown, folder = "."): string[] => {
    if (!isRecord(spec)) return [];
    const { cmd, module, cwd } = spec;
    const words = [cmd, module].flat().filter((word) => typeof word === "string");
    return words.map((word) => resolve(folder, typeof cwd === "string" ? cwd : ".", word));
  };
  const configured = Object.values(config.subjects).flatMap((spec) => named(spec, config.files.directory));
  return [...named(subject, files.directory), ...configured].filter((path) => {
    const stats = tryToRead(() => statSync(path));
    return stats?.isFile() && (SOURCE_FILE.test(path) || (stats.mode & 0o100) !== 0);
  });
}

/** The untracked code, prompts and prose. If there are too many, prose and deeply nested files are left out first. */
function untrackedSources(folder: string, inRepository: boolean): string[] {
  return getOrCreate(sourceLists, folder, () =>
    (inRepository ? untrackedFiles(folder) : filesUnder(folder))
      .filter((path) => (isCodeOrPrompt(path) || PROSE_FILE.test(path)) && !IGNORED_FOLDER.test(path))
      .sort(
        (a, b) =>
          Number(isCodeOrPrompt(b)) - Number(isCodeOrPrompt(a)) || a.split(/[\\/]/).length - b.split(/[\\/]/).length,
      )
      .slice(0, MAX_UNTRACKED_FILES)
      .map((path) => join(folder, path)),
  );
}

function filesUnder(root: string): string[] {
  const files: string[] = [];
  const folders = [""];
  for (const [index, folder] of folders.entries()) {
    if (index >= MAX_FOLDERS_LISTED) break;
    for (const entry of tryToRead(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (!IGNORED_FOLDER.test(path + sep) && slugInRunId(entry.name) === undefined) folders.push(path);
    }
  }
  return files;
}

function cachedHash(root: string, path: string): string {
  return getOrCreate(hashes, join(root, path), freshHash);
}

function freshHash(file: string): string {
  return tryToRead(() => hashContent(file, statSync(file))) ?? "";
}

function hashContent(file: string, stats: Stats): string {
  if (stats.isDirectory()) {
    // Git lists a changed submodule as one path.
    const status = repositoryOf(file) === file ? gitStatus(file) : undefined;
    return hashOf([status, status?.changed.map((path) => cachedHash(file, path))]);
  }
  const isReadable = stats.isFile() && stats.size <= MAX_HASHED_BYTES;
  return hashOf(isReadable ? readFileSync(file, "base64") : [stats.size, stats.mtimeMs]);
}

/** A file may have been deleted since it was listed, or be unreadable. */
function tryToRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function isOutside(relativePath: string): boolean {
  return relativePath.split(sep)[0] === ".." || isAbsolute(relativePath);
}

function isAmong(filesAndFolders: string[], path: string): boolean {
  return filesAndFolders.some((each) => path === each || path.startsWith(each + sep));
}
