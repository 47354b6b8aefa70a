import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

interface GitResult {
  success: boolean;
  stdout: Buffer;
  stderr: Buffer;
}

/** Runs git in a folder. Returns `undefined` if git is not installed. */
export function git(folder: string | undefined, ...args: string[]): GitResult | undefined {
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd: folder,
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "pipe"],
  });
  return error ? undefined : { success: status === 0, stdout, stderr };
}

/** The top folder of the repository around an absolute path. It does not ask git, which would slow every run. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

interface GitStatus {
  /** Absent before the first commit. */
  commit?: string;
  /** The tracked files that differ from the commit, by their path from the top folder. */
  changed: string[];
}

/** Returns `undefined` if git is not installed, or will not read the repository. */
export function gitStatus(repository: string): GitStatus | undefined {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=no"];
  const entries = gitEntries(repository, "--no-optional-locks", "status", ...flags, "--ignore-submodules=untracked");
  if (!entries) return undefined;
  const captured = (pattern: RegExp): string[] => entries.flatMap((entry) => pattern.exec(entry)?.[1] ?? []);
  return {
    commit: captured(/^# branch\.oid ([\da-f]+)$/)[0],
    changed: captured(/^(?:1(?: \S+){7}|u(?: \S+){9}) (.+)$/s),
  };
}

/** The files under a folder that git neither tracks nor ignores, by their path from that folder. */
export function untrackedFiles(folder: string): string[] {
  return gitEntries(folder, "ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules") ?? [];
}

export function isTracked(path: string): boolean {
  return git(undefined, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path)?.success === true;
}

/** Runs a git command that has the flag `-z`, and splits its output. */
function gitEntries(folder: string, ...args: string[]): string[] | undefined {
  const result = git(folder, ...args);
  return result?.success ? result.stdout.toString().split("\0").filter(Boolean) : undefined;
}
