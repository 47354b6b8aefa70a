import { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ProofmarkError } from "../../core/errors.ts";
import { guardWrite } from "./write.ts";

/** Time for a process that has just been killed to end. */
const WAIT_MS = 500;

/**
 * Two processes in one folder would pay for the same calls, and write over each other's results. An empty SQLite
 * file gives us the system's own lock, which ends with its process and is not copied with the folder.
 */
export function lockFolder(folder: string): Disposable {
  const path = join(folder, "lock");
  return guardWrite(path, () => {
    const holder = new Database(path);
    try {
      holder.run(`PRAGMA busy_timeout = ${WAIT_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    } catch (error) {
      holder.close();
      if (Object(error).code !== "SQLITE_BUSY") throw error;
      throw new ProofmarkError("folder_in_use", `Another process is working in ${folder}`);
    }
    return {
      [Symbol.dispose]() {
        holder.close();
        rmSync(path, { force: true });
      },
    };
  });
}
