import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Scope } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { packageRoot } from "../../core/package.ts";
import type { Environment } from "../environment.ts";
import { digestOf, modelFolder, stampOf } from "./folder.ts";
import { downloadedFolder } from "./hub.ts";
import type { LocalModels, LocalTask } from "./model.ts";
import { ModelProcess } from "./process.ts";
import type { Assignment } from "./runtime/protocol.ts";
import { sourceOf } from "./source.ts";

const PACKAGE = "@huggingface/transformers";

/** Every suite and check of a process shares one copy of a model. One that failed to load is tried again. */
const loaded = new Map<string, Promise<unknown>>();

/** Finds or downloads a model, loads it, and makes sure that it does the task. */
export async function loadModel<Task extends LocalTask>(
  model: string,
  task: Task,
  scope: Scope,
  env: Environment,
): Promise<LocalModels[Task]> {
  const source = sourceOf(model, scope);
  const library = findPackage(model, scope);
  const path =
    "folder" in source
      ? source.folder
      : await downloadedFolder({ ...source, model, env, timeoutMs: scope.config.calls.timeout_ms });
  const folder = modelFolder(model, path);
  const key = JSON.stringify([model, task, stampOf(folder)]);
  if (!loaded.has(key)) {
    const loading = start({ model, task, folder, library });
    loaded.set(key, loading);
    loading.catch(() => loaded.delete(key));
  }
  return loaded.get(key) as Promise<LocalModels[Task]>;
}

async function start(assignment: Assignment): Promise<unknown> {
  const child = new ModelProcess(assignment);
  const [labelling, digest] = await Promise.all([child.load(), digestOf(assignment.folder)]);
  return { ...labelling, digest, run: child.run.bind(child) };
}

/**
 * The package's main file, in the user's project or else beside Proofmark. Its folder is looked for first, because Bun
 * may install a package that it is asked to resolve.
 */
function findPackage(model: string, { files, config }: Scope): string {
  for (const folder of [files.directory, config.files.directory, process.cwd(), packageRoot()]) {
    if (folder === undefined) continue;
    const { resolve } = createRequire(join(folder, "package.json"));
    if (resolve.paths(PACKAGE)?.some((modules) => existsSync(join(modules, PACKAGE)))) return resolve(PACKAGE);
  }
  throw new ProofmarkError("package_missing", `${model} needs the package ${PACKAGE}, which is not installed`);
}
