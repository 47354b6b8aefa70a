import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** The folder that holds Proofmark's own package.json. */
export function packageRoot(): string {
  return dirname(createRequire(import.meta.url).resolve("proofmark/package.json"));
}

/** The built form of a `NAME.entry.ts` file, to start as a process or a thread. */
export function entryPath(name: string): string {
  return join(packageRoot(), "dist", `${name}.js`);
}
