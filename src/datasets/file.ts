import { extname, normalize } from "node:path";
import type { FileContent } from "../core/config/files.ts";
import { type Files, openFile } from "../core/config/files.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import type { DatasetRow, DatasetTable } from "./dataset.ts";
import { readCsv } from "./formats/csv.ts";
import { readJsonRows } from "./formats/json.ts";
import { yamlReader } from "./formats/yaml.ts";
import type { DatasetFormat } from "./schema.ts";
import { hashContent } from "./stream.ts";

const FORMAT_BY_EXTENSION: Record<string, DatasetFormat> = {
  ".csv": "csv",
  ".tsv": "tsv",
  ".json": "json",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".yaml": "yaml",
  ".yml": "yaml",
};

/** One table for each file that the paths and globs name. A file that two of them name is read once. */
export function fileTables(
  spec: { path: string | string[]; format?: DatasetFormat },
  files: Files,
  at?: Location,
): DatasetTable[] {
  const paths = [spec.path].flat().flatMap((path) => expand(path, files, at));
  return [...new Set(paths.map((path) => normalize(path)))].map((path) => {
    const content = openFile(files, path, at);
    const format = spec.format ?? formatOf(path, at);
    return {
      file: files.label(path),
      rows: readerOf(format, content, files.label(path), files),
      hash: async () => `${format} ${await hashContent(content)}`,
      cells: format === "csv" || format === "tsv",
    };
  });
}

function expand(path: string, files: Files, at: Location | undefined): string[] {
  if (files.open(path) || !/[*?[{]/.test(path)) return [path];
  const matches = files.glob(path);
  if (matches.length === 0) throw new ProofmarkError("file_not_found", `No file matches ${files.label(path)}`, { at });
  return matches;
}

function formatOf(path: string, at: Location | undefined): DatasetFormat {
  const format = FORMAT_BY_EXTENSION[extname(path).toLowerCase()];
  if (format) return format;
  const hint = `Save it as one of ${Object.keys(FORMAT_BY_EXTENSION).join(", ")}, or set the dataset's format.`;
  throw new ProofmarkError("invalid_dataset", `The format of ${path} is not known`, { at, hint });
}

function readerOf(
  format: DatasetFormat,
  content: FileContent,
  file: string,
  files: Files,
): () => AsyncIterable<DatasetRow[]> {
  if (format === "yaml") return yamlReader(content, file, files);
  if (format === "json" || format === "jsonl") return () => readJsonRows(content, file);
  return () => readCsv(content, file, format === "tsv" ? "\t" : ",");
}
