// Hashes of the Definition do not show the code behind an agent, so a run also records the files around it.
import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Workspace } from "../core/model/run.ts";
import { slugInRunId } from "../core/model/run-id.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { hashOf } from "../core/util/hash.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import { gitStatus, repositoryOf, untrackedFiles } from "./git.ts";

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|sh|bash|rb|go|rs|java|kt|scala|cs|php|pl|lua|exs?|swift|c|cc|cpp|h|r)$/i;
const PROMPT_FILE =
  /\.(j2|jinja2?|prompty?|tmpl|tpl|hbs|mustache|liquid)$|(prompt|instruction|persona|config|settings|system)[^.]*\.(mdx?|txt|json|ya?ml|toml|ini|xml)$/i;
/** It may be a prompt too. Untracked files of other kinds are more likely to be the agent's own logs and state. */
const PROSE_FILE = /(?<!(^|[^a-z])(logs?|calls|out(put)?|trace|history|memory|state))\.(mdx?|txt)$/i;
const NOT_THE_PROJECT = /(^|[\\/])(\.[^\\/]+|node_modules|venv|site-packages)[\\/]/;
const MAX_UNTRACKED_FILES = 500;
const MAX_FOLDERS_LISTED = 200;
const MAX_HASHED_BYTES = 8 << 20;

/** A command looks once, however many suites it runs. */
const statuses = new Map<string, ReturnType<typeof gitStatus>>();
const sourceLists = new Map<string, string[]>();
const hashes = new Map<string, string>();

/** The state of the files around a suite. `outputs` are the files and folders that the command itself writes. */
export function workspaceOf(evaluation: Evaluation, outputs: string[]): Workspace {
  const { top, project, status } = placeOf(evaluation);
  const written = outputs.map((path) => relative(top, path)).filter((path) => !isOutside(path));
  const hashed = (paths: string[]): Record<string, string> =>
    Object.fromEntries(paths.filter((path) => !isAmong(written, path)).map((path) => [path, hashOfFile(top, path)]));
  const sources = runsCode(evaluation) ? [...programsOf(evaluation), ...sourcesIn(project, status !== undefined)] : [];
  return {
    commit: status?.commit,
    modified: hashed(status?.changed ?? []),
    untracked: hashed(sources.map((path) => relative(top, path)).filter((path) => !isOutside(path))),
    outputs: written,
  };
}

/**
 * Adds to a run's `outputs` the files that changed while it ran, such as an agent's memory. Code and prompts are
 * never taken for the subject's own work, since a person may have edited them in that time.
 */
export function noteOwnWrites(workspace: Workspace, evaluation: Evaluation): void {
  if (!runsCode(evaluation)) return;
  const { top, status } = placeOf(evaluation);
  const changed = status ? (gitStatus(top)?.changed ?? []) : [];
  const before = { ...workspace.untracked, ...workspace.modified };
  const written = [...new Set([...changed, ...Object.keys(before)])].filter(
    (path) => !isAuthored(path) && !isAmong(workspace.outputs, path) && hashNow(join(top, path)) !== before[path],
  );
  workspace.outputs.push(...written);
}

function isAuthored(path: string): boolean {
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

/** The files that have changed or gone since an earlier run. A new untracked file may be that run's own work. */
export function changedSince(before: Workspace, now: Workspace, evaluation: Evaluation): string[] {
  const { top } = placeOf(evaluation);
  const untracked = Object.fromEntries(Object.keys(before.untracked).map((path) => [path, hashOfFile(top, path)]));
  return differingFiles(before, { ...now, untracked });
}

/** Paths are recorded from `top`: the repository, or else the project, which is where the command was started. */
function placeOf({ scope }: Evaluation): { top: string; project: string; status?: ReturnType<typeof gitStatus> } {
  const folder = realpathSync(scope.files.directory ?? ".");
  const project = isOutside(relative(".", folder)) ? folder : resolve(".");
  const repository = repositoryOf(folder);
  const status = repository === undefined ? undefined : getOrCreate(statuses, repository, gitStatus);
  if (repository === undefined || !status) return { top: project, project };
  return { top: repository, project: isOutside(relative(repository, project)) ? repository : project, status };
}

function runsCode({ subject, file = "" }: Evaluation): boolean {
  return subject.kind === "agent" || subject.kind === "bot" || SOURCE_FILE.test(file);
}

/** The programs and modules that agents name, which count even where git ignores them, as it does a build. */
function programsOf({ subject, scope: { files, config } }: Evaluation): string[] {
  const named = (spec: unknown, folder = "."): string[] => {
    const { cmd, module, cwd } = Object(spec);
    const words = [cmd, module].flat().filter((word) => typeof word === "string");
    return words.map((word) => resolve(folder, typeof cwd === "string" ? cwd : ".", word));
  };
  const configured = Object.values(config.subjects).flatMap((spec) => named(spec, config.files.directory));
  return [...named(subject, files.directory), ...configured].filter((path) => {
    const stats = attempt(() => statSync(path));
    return stats?.isFile() && (SOURCE_FILE.test(path) || (stats.mode & 0o100) !== 0);
  });
}

/** The code and prose that no commit accounts for: code and prompts first, and then by nearness to the folder. */
function sourcesIn(folder: string, inRepository: boolean): string[] {
  return getOrCreate(sourceLists, folder, () =>
    (inRepository ? untrackedFiles(folder) : filesUnder(folder))
      .filter((path) => (isAuthored(path) || PROSE_FILE.test(path)) && !NOT_THE_PROJECT.test(path))
      .sort(
        (a, b) => Number(isAuthored(b)) - Number(isAuthored(a)) || a.split(/[\\/]/).length - b.split(/[\\/]/).length,
      )
      .slice(0, MAX_UNTRACKED_FILES)
      .map((path) => join(folder, path)),
  );
}

function filesUnder(top: string): string[] {
  const files: string[] = [];
  const folders = [""];
  for (let index = 0; index < Math.min(folders.length, MAX_FOLDERS_LISTED); index++) {
    const folder = folders[index] as string;
    for (const entry of attempt(() => readdirSync(join(top, folder), { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (!NOT_THE_PROJECT.test(path + sep) && slugInRunId(entry.name) === undefined) folders.push(path);
    }
  }
  return files;
}

function hashOfFile(top: string, path: string): string {
  return getOrCreate(hashes, join(top, path), hashNow);
}

function hashNow(file: string): string {
  return attempt(() => hashContent(file, statSync(file))) ?? "";
}

function hashContent(file: string, stats: Stats): string {
  if (stats.isDirectory()) {
    // Git lists a changed submodule as one path.
    const status = repositoryOf(file) === file ? gitStatus(file) : undefined;
    return hashOf([status, status?.changed.map((path) => hashOfFile(file, path))]);
  }
  const isReadable = stats.isFile() && stats.size <= MAX_HASHED_BYTES;
  return hashOf(isReadable ? readFileSync(file, "base64") : [stats.size, stats.mtimeMs]);
}

/** Files come and go, and some cannot be read. */
function attempt<T>(read: () => T): T | undefined {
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
