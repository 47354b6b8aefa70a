import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Makes git ignore a folder without a change to the project's .gitignore. A .gitignore in the folder is left alone. */
export function hideFromGit(folder: string): void {
  const file = join(folder, ".gitignore");
  if (!existsSync(file)) writeFileSync(file, "*\n");
}
