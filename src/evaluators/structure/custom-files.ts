import { hash as cryptoHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Files } from "../../core/config/files.ts";
import { hashOfPython, pythonFilesOf } from "../../core/source/python.ts";
import { CodeFile, hashOf } from "../../core/util/hash.ts";

/** Hashes the files that a command runs. A JavaScript or Python script is hashed with the local files that it imports. */
export async function filesOfCommand(cmd: string[], files: Files): Promise<CodeFile> {
  const folder = files.directory ?? ".";
  const named = cmd.filter((argument) => files.open(argument)).map((argument) => resolve(folder, argument));
  const ofBytes = named.map((path) => cryptoHash("sha256", readFileSync(path), "hex"));
  const ofCode = await Promise.all(named.map(async (path, index) => (await hashOfCode(path)) ?? ofBytes[index]));
  // `python -m checks.tone` names no file.
  const module = cmd.includes("-m") ? pythonFilesOf(`${cmd[cmd.indexOf("-m") + 1]}.__main__`, folder) : [];
  return new CodeFile(hashOf([ofCode, hashOfPython(module, [folder])]), ofBytes);
}

async function hashOfCode(path: string): Promise<string | undefined> {
  if (path.endsWith(".py")) return hashOfPython([path], [dirname(path)]);
  return (await import("../../core/source/file-hash.ts")).hashOfScript(path);
}
