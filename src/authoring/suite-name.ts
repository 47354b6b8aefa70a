import { basename } from "node:path";

/** What a suite goes by when its file gives it no name. */
export function nameOfFile(path: string): string {
  return basename(path).replace(/(\.eval)?\.\w+$/, "");
}
