import { uploadedFiles } from "../../src/core/config/files.ts";
import { parseYaml } from "../../src/core/config/yaml.ts";
import { ProofmarkError } from "../../src/core/errors.ts";
import { createDataset } from "../../src/datasets/index.ts";
import { scopeAt } from "../support/grade.ts";

export function open(written, contents = {}) {
  const blobs = Object.entries(contents).map(([path, content]) => [path, new Blob([content])]);
  return createDataset(written, { ...scopeAt(), files: uploadedFiles(new Map(blobs)), trusted: false });
}

export const read = async (written, contents) => (await Array.fromAsync(open(written, contents).cases())).flat();
export const readRows = (rows, options = {}) => read({ kind: "fixed", rows, ...options });
export const readYaml = (rows) => read(parseYaml(`kind: fixed\nrows:\n${rows}`, "suite.yaml"));
export const readFile = (path, content, options = {}) => read({ kind: "file", path, ...options }, { [path]: content });
export const unplaced = (cases) => cases.map(({ at, ...rest }) => rest);

/** "code message" of the coded error that reading ends in. */
export async function refusal(reading) {
  const error = await reading.then(() => new Error("It was accepted")).catch((thrown) => thrown);
  if (!(error instanceof ProofmarkError)) throw error;
  return `${error.code} ${error.message}`;
}
