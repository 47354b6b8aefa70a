import { rmSync } from "node:fs";
import { join } from "node:path";
import { ProofmarkError } from "../../core/errors.ts";
import { tryLock } from "../../core/sqlite/file-lock.ts";
import { guardWrite } from "./write.ts";

/** How long to wait for the lock. A process that has just been killed may hold it for a moment longer. */
const WAIT_MS = 500;

/** Two runs in one folder would pay for the same calls, and write over each other's results. */
export function lockFolder(folder: string): Disposable {
  const path = join(folder, "lock");
  const lock = guardWrite(path, () => tryLock(path, WAIT_MS));
  if (!lock) throw new ProofmarkError("folder_in_use", `Another process is working in ${folder}`);
  return {
    [Symbol.dispose]() {
      lock[Symbol.dispose]();
      rmSync(path, { force: true });
    },
  };
}
