import { realpathSync } from "node:fs";
import { LOADED_MODULES } from "./function-hash.ts";
import { isScript, LocalFiles } from "./local-files.ts";
import { Modules } from "./modules.ts";
import { DependencyTrace } from "./trace.ts";

/** A hash of one export of a module that this process has loaded, and of what that export reaches. */
export function hashOfExport(path: string, name: string): string {
  return new DependencyTrace(LOADED_MODULES).followFile(realpathSync(path), [name]).hash();
}

/** A hash of a script as it is on disk now, and of what it takes from local files. `undefined` for any other file. */
export function hashOfScript(path: string): string | undefined {
  if (!isScript(path)) return undefined;
  return new DependencyTrace(new Modules(new LocalFiles())).followFile(realpathSync(path), []).hash();
}
