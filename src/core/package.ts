import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };

/** Defined by scripts/build.ts. */
declare const BUILT_AS_EXECUTABLE: true | undefined;

/** Whether this is the standalone executable, which holds Bun and a `dist` folder that only its own processes can read. */
export const IS_EXECUTABLE: boolean = typeof BUILT_AS_EXECUTABLE !== "undefined";

export const VERSION: string = manifest.version;

/** The folder that holds Proofmark's own code. */
export function packageRoot(): string {
  if (IS_EXECUTABLE) return dirname(import.meta.dirname);
  return dirname(createRequire(import.meta.url).resolve("proofmark/package.json"));
}

/** The built form of a `NAME.entry.ts` file, to start as a process or a thread. */
export function entryPath(name: string): string {
  return join(packageRoot(), `dist/${name}.js`);
}
