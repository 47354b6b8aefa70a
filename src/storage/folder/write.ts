import { closeSync, mkdirSync, openSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, ProofmarkError } from "../../core/errors.ts";

/** Many small texts are written in batches of about this size. */
export const BATCH_CHARACTERS = 1 << 16;

/** Turns the system's refusal into an error that names the file. */
export function guardWrite<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (error instanceof ProofmarkError) throw error;
    throw new ProofmarkError("write_failed", `Cannot write ${path}: ${messageOf(error)}`);
  }
}

export function createFolderOf(path: string): void {
  guardWrite(path, () => mkdirSync(dirname(path), { recursive: true }));
}

/** Writes in place, so the path may also be a pipe or a device. Creates the folder. */
export function writeText(path: string, parts: Iterable<string>): void {
  createFolderOf(path);
  guardWrite(path, () => writeInBatches(path, parts));
}

/**
 * Replaces a file atomically, so that it holds the old or the new content even if this process is killed. The folder
 * must exist.
 */
export function replaceText(path: string, parts: Iterable<string>): void {
  const draft = `${path}.tmp`;
  guardWrite(path, () => {
    writeInBatches(draft, parts);
    renameSync(draft, path);
  });
}

function writeInBatches(path: string, parts: Iterable<string>): void {
  const descriptor = openSync(path, "w");
  try {
    let batch = "";
    for (const part of parts) {
      batch += part;
      if (batch.length < BATCH_CHARACTERS) continue;
      writeFileSync(descriptor, batch);
      batch = "";
    }
    writeFileSync(descriptor, batch);
  } finally {
    closeSync(descriptor);
  }
}
