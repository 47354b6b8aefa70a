import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };

/** Defined only in the single executable, which holds its entry points inside itself: the path of each, by name. */
declare const EMBEDDED_ENTRIES: Record<string, string> | undefined;

export const VERSION: string = manifest.version;

/** The folder that holds Proofmark's own code. */
export function packageRoot(): string {
  if (typeof EMBEDDED_ENTRIES === "object") return import.meta.dirname;
  return dirname(createRequire(import.meta.url).resolve("proofmark/package.json"));
}

/** The built form of a `NAME.entry.ts` file, to start as a process or a thread. */
export function entryPath(name: string): string {
  const embedded = typeof EMBEDDED_ENTRIES === "object" ? EMBEDDED_ENTRIES[name] : undefined;
  return join(packageRoot(), embedded ?? `dist/${name}.js`);
}
