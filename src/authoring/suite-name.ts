import { basename } from "node:path";

/** The name of a suite whose file does not give one. */
export function nameOfFile(path: string): string {
  return basename(path).replace(/(\.eval)?\.\w+$/, "");
}
