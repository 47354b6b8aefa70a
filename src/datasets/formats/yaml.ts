import type { FileContent, Files } from "../../core/config/files.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { DatasetRow } from "../dataset.ts";
import { batchesOf } from "../fixed.ts";
import { checkSize, MAX_YAML_SIZE } from "../limits.ts";
import { streamText } from "../stream.ts";

/** Parsing YAML is slow, so the rows are kept from one pass to the next. */
export function yamlReader(content: FileContent, file: string, files: Files): () => AsyncIterable<DatasetRow[]> {
  let rows: unknown[] | undefined;
  return async function* () {
    rows ??= await parseRows(content, file, files);
    yield* batchesOf(rows, { file });
  };
}

async function parseRows(content: FileContent, file: string, files: Files): Promise<unknown[]> {
  checkSize("The file", content.size, MAX_YAML_SIZE, { file }, "Split it, or use JSON Lines, which has no such limit.");
  const rows = parseYaml((await Array.fromAsync(streamText(content, file))).join(""), file, files) ?? [];
  if (Array.isArray(rows)) return rows;
  const hint = 'Start each row at the left margin with a dash, as in "- input: Hello".';
  throw new ProofmarkError("invalid_dataset", "The file is not a list of rows", { at: { file, line: 1 }, hint });
}
