import { hash as cryptoHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Files } from "../../core/config/files.ts";
import { CodeFile, hashOf } from "../../core/util/hash.ts";
import { isFile } from "../../core/util/is-file.ts";

const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)/gm;

/** Hashes the files that a command runs. A JavaScript or Python script is hashed with the local files that it imports. */
export async function filesOfCommand(cmd: string[], files: Files): Promise<CodeFile> {
  const folder = files.directory ?? ".";
  const named = cmd.filter((argument) => files.open(argument)).map((argument) => resolve(folder, argument));
  const ofBytes = named.map((path) => cryptoHash("sha256", readFileSync(path), "hex"));
  const ofCode = await Promise.all(named.map(async (path, index) => (await hashOfCode(path)) ?? ofBytes[index]));
  // `python -m checks.tone` names no file.
  const module = cmd.includes("-m") ? pythonFilesOf(`${cmd[cmd.indexOf("-m") + 1]}.__main__`, folder) : [];
  return new CodeFile(hashOf([ofCode, hashOfPython(module, folder)]), ofBytes);
}

async function hashOfCode(path: string): Promise<string | undefined> {
  if (path.endsWith(".py")) return hashOfPython([path], dirname(path));
  return (await import("../../core/source/file-hash.ts")).hashOfScript(path);
}

/** `root` is the folder in which absolute imports are found. */
function hashOfPython(paths: string[], root: string): string {
  const found = new Set(paths);
  const texts: string[] = [];
  for (const path of found) {
    const text = readFileSync(path, "utf8").replaceAll("\r\n", "\n");
    texts.push(text);
    for (const [, from = "", list = ""] of text.matchAll(PYTHON_IMPORT)) {
      const dots = from.length - from.replace(/^\.+/, "").length;
      const folder = dots === 0 ? root : resolve(path, "../".repeat(dots));
      for (const name of list.match(/[\w.*]+/g) ?? []) {
        for (const file of pythonFilesOf(`${from}.${name}`, folder)) found.add(file);
      }
    }
  }
  return hashOf(texts);
}

/** The files of the module with this dotted name, and of the packages that hold it. */
function pythonFilesOf(name: string, folder: string): string[] {
  const parts = name.split(".").filter(Boolean);
  const stems = parts.map((_, index) => join(folder, ...parts.slice(0, index + 1)));
  return stems.flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")]).filter(isFile);
}
