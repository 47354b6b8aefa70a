import { basename, dirname, join, relative, resolve } from "node:path";
import { type Config, configSchema } from "./config.ts";
import { diskFiles, readText } from "./files.ts";
import type { Scope } from "./scope.ts";
import { validate } from "./validate.ts";
import { parseYaml } from "./yaml.ts";

const CONFIG_FILE = "proofmark.yaml";

/** Reads the nearest `proofmark.yaml` at or above `folder`, else at or above the working directory. */
export async function loadConfig(folder = "."): Promise<Config> {
  const home = findUpwards(resolve(folder)) ?? findUpwards(resolve("."));
  if (home === undefined) return { ...validate(configSchema, {}, { label: CONFIG_FILE }), files: diskFiles(folder) };
  return readConfig(relative(".", join(home, CONFIG_FILE)), CONFIG_FILE);
}

/** `label` stands for its content in messages. */
export async function readConfig(path: string, label = path): Promise<Config> {
  const files = diskFiles(dirname(path));
  const document = parseYaml(await readText(files, basename(path)), path);
  return { ...validate(configSchema, document ?? {}, { label }), files };
}

/** The scope of a Definition or eval file on this machine, which its user trusts. */
export async function scopeOfFile(path: string): Promise<Scope> {
  return { files: diskFiles(dirname(path)), config: await loadConfig(dirname(path)), trusted: true };
}

function findUpwards(folder: string): string | undefined {
  if (diskFiles(folder).open(CONFIG_FILE)) return folder;
  return dirname(folder) === folder ? undefined : findUpwards(dirname(folder));
}
