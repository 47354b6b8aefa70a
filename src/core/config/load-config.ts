import { basename, dirname, join, relative, resolve } from "node:path";
import { type Config, configSchema } from "./config.ts";
import { diskFiles, type Files, readText } from "./files.ts";
import type { Scope } from "./scope.ts";
import { validate } from "./validate.ts";
import { parseYaml } from "./yaml.ts";

const CONFIG_FILE = "proofmark.yaml";

/** The path of the nearest `proofmark.yaml` at or above `folder`, else at or above the working directory. */
export function findConfigFile(folder = "."): string | undefined {
  const home = findUpwards(resolve(folder)) ?? findUpwards(resolve("."));
  return home === undefined ? undefined : relative(".", join(home, CONFIG_FILE));
}

/** Reads the nearest `proofmark.yaml`. Without one, every setting has its default. */
export async function loadConfig(folder = "."): Promise<Config> {
  const path = findConfigFile(folder);
  return path === undefined ? defaultConfig(diskFiles(folder)) : readConfig(path, CONFIG_FILE);
}

export function defaultConfig(files: Files): Config {
  return { ...validate(configSchema, {}, { label: CONFIG_FILE }), files };
}

async function readConfig(path: string, label = path): Promise<Config> {
  return parseConfig(await readText(diskFiles(dirname(path)), basename(path)), path, label);
}

/** `text` is the content of the file at `path`. Errors about its settings call it `label`. */
export function parseConfig(text: string, path: string, label = path): Config {
  return { ...validate(configSchema, parseYaml(text, path) ?? {}, { label }), files: diskFiles(dirname(path)) };
}

/** The scope of a Definition or eval file on this machine, which its user trusts. */
export async function scopeOfFile(path: string): Promise<Scope> {
  return { files: diskFiles(dirname(path)), config: await loadConfig(dirname(path)), trusted: true };
}

function findUpwards(folder: string): string | undefined {
  if (diskFiles(folder).open(CONFIG_FILE)) return folder;
  return dirname(folder) === folder ? undefined : findUpwards(dirname(folder));
}
