import { existsSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createGateway } from "../../src/gateway/index.ts";
import { scopeAt } from "./grade.ts";
import { project } from "./project.ts";
import { absent } from "./shared.ts";

/** Where install-models.sh puts the package and the real models. */
export const MODELS = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "proofmark/test-models");
/** dslim/bert-base-NER. */
export const NAMES_MODEL = join(MODELS, "names");
/** distilbert/distilbert-base-uncased-finetuned-sst-2-english. */
export const SENTIMENT_MODEL = join(MODELS, "sentiment");

export const noLocalModels = absent("what test/support/install-models.sh installs", existsSync(SENTIMENT_MODEL));

/** Gives a scratch project the package. */
export function installTransformers(dir) {
  symlinkSync(join(MODELS, "node_modules/@huggingface"), join(dir.path, "node_modules/@huggingface"));
  return dir;
}

/** A scratch project that has the package. */
export const modelProject = (files = {}, env = {}) => installTransformers(project(files, env));

/** What `grader` needs to load a local model, from a folder that has the package. */
export function modelSetup(folder = MODELS, config = {}, trusted = true) {
  const scope = scopeAt(folder, config, trusted);
  return { ...scope, gateway: createGateway({ config: scope.config, concurrency: 1, env: {} }) };
}
