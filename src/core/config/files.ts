import { statSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import { type Location, ProofmarkError } from "../errors.ts";

/** The files that a Definition can refer to: a folder on disk, or those uploaded with it. */
export interface Files {
  /** Where commands start and modules resolve. Absent for an upload. */
  readonly directory?: string;
  open(path: string): Blob | undefined;
  /** Matching paths, sorted. */
  glob(pattern: string): string[];
  /** The name of a file in messages. */
  label(path: string): string;
}

export function diskFiles(folder: string): Files {
  const directory = resolve(folder);
  return {
    directory,
    open(path) {
      const file = resolve(directory, path);
      try {
        return statSync(file).isFile() ? Bun.file(file) : undefined;
      } catch {
        return undefined;
      }
    },
    glob(pattern) {
      try {
        return [...new Bun.Glob(pattern).scanSync({ cwd: directory })].sort();
      } catch (error) {
        if (["ENOENT", "ENOTDIR"].includes(Object(error).code)) return [];
        throw error;
      }
    },
    label: (path) => relative(".", resolve(directory, path)),
  };
}

/** Files held in memory, by their path relative to the Definition. Nothing else can be reached through them. */
export function uploadedFiles(contents: ReadonlyMap<string, Blob>): Files {
  const files = new Map([...contents].map(([path, blob]) => [posix.normalize(path), blob]));
  return {
    open: (path) => files.get(posix.normalize(path)),
    glob(pattern) {
      const glob = new Bun.Glob(posix.normalize(pattern));
      return [...files.keys()].filter((path) => glob.match(path)).sort();
    },
    label: (path) => join(path),
  };
}

export function openFile(files: Files, path: string, at?: Location): Blob {
  const blob = files.open(path);
  if (!blob) throw new ProofmarkError("file_not_found", `There is no file ${files.label(path)}`, { at });
  return blob;
}

export async function readText(files: Files, path: string, at?: Location): Promise<string> {
  return decodeText(await openFile(files, path, at).bytes(), files.label(path));
}

/** Refuses bytes that are not UTF-8: decoded loosely, "Größe" and "Grüße" would become the same text. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw notUtf8(file);
  }
}

export function notUtf8(file: string): ProofmarkError {
  return new ProofmarkError("not_utf8", "The file is not UTF-8 text", { at: { file } });
}
