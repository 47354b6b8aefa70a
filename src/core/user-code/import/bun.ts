import { IS_EXECUTABLE } from "../../package.ts";
import { provideLibrary } from "./library.bun.ts";

if (IS_EXECUTABLE) provideLibrary("index");

/** Bun loads TypeScript by itself. */
export function importFile(path: string): Promise<Record<string, unknown>> {
  return import(path);
}
