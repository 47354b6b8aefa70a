import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Location, ProofmarkError } from "../errors.ts";
import { readLimited } from "../http/read-limited.ts";

const CHUNK_BYTES = 256 * 1024;

/** The part of a `Blob` that we use. Node.js cannot make a `Blob` of a file synchronously, and streams one slowly. */
export interface FileContent {
  readonly size: number;
  bytes(): Promise<Uint8Array>;
  text(): Promise<string>;
  /** Reads from the start, in chunks. */
  stream(): AsyncIterable<Uint8Array>;
  /** The bytes from `start` up to `end`. */
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

/** The files that a Definition can refer to: a folder on disk, or those uploaded with it. */
export interface Files {
  /** The folder in which commands start and modules are resolved. An upload has none. */
  readonly directory?: string;
  /** `undefined` if there is no such file. Nothing is read until the content is asked for. */
  open(path: string): FileContent | undefined;
  /** The paths that match a glob, sorted. */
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
        const stats = statSync(file, { throwIfNoEntry: false });
        return stats?.isFile() ? diskContent(file, stats.size) : undefined;
      } catch {
        return undefined;
      }
    },
    glob(pattern) {
      const { globSync }: typeof import("tinyglobby") = require("tinyglobby");
      // The folders before the first wildcard are kept as they are spelt, so that each match fits the pattern.
      const base = /^[^*?[{\\]*\//.exec(pattern)?.[0] ?? "";
      const options = { cwd: resolve(directory, base), expandDirectories: false, followSymbolicLinks: false };
      return globSync(escapeGroups(pattern.slice(base.length)), options)
        .map((path) => base + path)
        .sort();
    },
    label: (path) => relative(".", resolve(directory, path)),
  };
}

function diskContent(file: string, size: number): FileContent {
  return {
    size,
    bytes: async () => readFileSync(file),
    text: async () => new TextDecoder().decode(readFileSync(file)),
    slice: (start, end) => ({
      async arrayBuffer() {
        const bytes = new Uint8Array(end - start);
        const descriptor = openSync(file, "r");
        try {
          readSync(descriptor, bytes, { position: start });
          return bytes.buffer;
        } finally {
          closeSync(descriptor);
        }
      },
    }),
    async *stream() {
      if (size <= CHUNK_BYTES) return yield readFileSync(file);
      const descriptor = openSync(file, "r");
      try {
        for (;;) {
          // Reading a chunk takes less time than handing the work to another thread.
          const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
          const bytesRead = readSync(descriptor, buffer);
          if (bytesRead === 0) return;
          yield buffer.subarray(0, bytesRead);
          // Timers and signals are handled between chunks.
          await setImmediate();
        }
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

/** Files held in memory, by their path relative to the Definition. Nothing else can be reached through them. */
export function uploadedFiles(contents: ReadonlyMap<string, FileContent>): Files {
  const files = new Map([...contents].map(([path, content]) => [posix.normalize(path), content]));
  return {
    open: (path) => files.get(posix.normalize(path)),
    glob(pattern) {
      const picomatch: typeof import("picomatch") = require("picomatch");
      const matches = picomatch(escapeGroups(posix.normalize(pattern)), { dot: true, posix: true });
      return [...files.keys()].filter((path) => matches(path)).sort();
    },
    label: (path) => join(path),
  };
}

/** The glob libraries read `(a|b)` as a group. Here it is part of a name, as in `export (1)*.csv`. */
function escapeGroups(pattern: string): string {
  return pattern.replace(/\\.|[()|]/g, (found) => (found.length === 1 ? `\\${found}` : found));
}

export function openFile(files: Files, path: string, at?: Location): FileContent {
  const content = files.open(path);
  if (!content) throw new ProofmarkError("file_not_found", `There is no file ${files.label(path)}`, { at });
  return content;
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

/** The first bytes of a file, decoded loosely, to tell what kind of file it is. */
export async function readStart(content: FileContent, maxBytes: number): Promise<string> {
  return new TextDecoder().decode((await readLimited(content.stream(), maxBytes)).bytes);
}
