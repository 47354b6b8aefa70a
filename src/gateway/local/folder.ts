import { createHash } from "node:crypto";
import { createReadStream, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ProofmarkError } from "../../core/errors.ts";

/** Every model has these. */
export const REQUIRED_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json"];
/** An embedding model may say here how its tokens' vectors become one. */
export const POOLING_FILE = "1_Pooling/config.json";
/** The first that exists is used. */
export const WEIGHT_FILES = ["onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx"];

/** Where an exporter puts the weights that do not fit into the ONNX file. */
export function externalWeights(weights: string): string[] {
  return [`${weights}_data`, `${weights}.data`];
}

/** The files of a model on disk. */
export interface ModelFolder {
  path: string;
  /** One of `WEIGHT_FILES`. */
  weights: string;
  /** All that decides the model's results. */
  files: string[];
}

/** Throws unless the folder holds a whole model. `model` is its name in messages. */
export function modelFolder(model: string, path: string): ModelFolder {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const hint = "Give the folder that holds the model's config.json, relative to the file that names it.";
    throw new ProofmarkError("local_model_missing", `There is no folder ${path}`, { hint });
  }
  const has = (file: string): boolean => existsSync(join(path, file));
  const missing = REQUIRED_FILES.find((file) => !has(file));
  const weights = WEIGHT_FILES.find(has);
  if (missing || !weights) throw lacksFile(model, missing);
  return { path, weights, files: [...REQUIRED_FILES, POOLING_FILE, weights, ...externalWeights(weights)].filter(has) };
}

/** The error for a model that lacks one of `REQUIRED_FILES`, or else its weights. */
export function lacksFile(model: string, file = "ONNX file (onnx/model.onnx or model.onnx)"): ProofmarkError {
  return new ProofmarkError("local_model_missing", `${model} has no ${file}`);
}

/** Changes when a file does, and is much faster than the digest. */
export function stampOf({ path, files }: ModelFolder): string {
  const stats = files.map((file) => statSync(join(path, file), { throwIfNoEntry: false }));
  return JSON.stringify([path, files, stats.map((each) => [each?.size, each?.mtimeMs])]);
}

/** The SHA-256 of the files' contents, one after the other. */
export async function digestOf({ path, files }: ModelFolder): Promise<string> {
  const hash = createHash("sha256");
  for (const file of files) {
    for await (const chunk of createReadStream(join(path, file), { highWaterMark: 1 << 20 })) hash.update(chunk);
  }
  return hash.digest("hex");
}
