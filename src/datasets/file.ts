import { extname, normalize } from "node:path";
import { type Files, openFile } from "../core/config/files.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import type { Row, Table } from "./dataset.ts";
import { readCsv } from "./formats/csv.ts";
import { readJsonRows } from "./formats/json.ts";
import { yamlReader } from "./formats/yaml.ts";
import type { Format } from "./schema.ts";
import { hashBlob } from "./stream.ts";

const ENDINGS: Record<string, Format> = {
  ".csv": "csv",
  ".tsv": "tsv",
  ".json": "json",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".yaml": "yaml",
  ".yml": "yaml",
};

/** One table for each file that the paths and globs name; a file that two of them name counts once. */
export function fileTables(spec: { path: string | string[]; format?: Format }, files: Files, at?: Location): Table[] {
  const paths = [spec.path].flat().flatMap((path) => expand(path, files, at));
  return [...new Set(paths.map((path) => normalize(path)))].map((path) => {
    const blob = openFile(files, path, at);
    const format = spec.format ?? formatOf(path, at);
    return {
      file: files.label(path),
      rows: readerOf(format, blob, files.label(path)),
      hash: async () => `${format} ${await hashBlob(blob)}`,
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

function formatOf(path: string, at: Location | undefined): Format {
  const format = ENDINGS[extname(path).toLowerCase()];
  if (format) return format;
  const hint = `Save it as one of ${Object.keys(ENDINGS).join(", ")}, or set the dataset's format.`;
  throw new ProofmarkError("invalid_dataset", `The format of ${path} is not known`, { at, hint });
}

function readerOf(format: Format, blob: Blob, file: string): () => AsyncIterable<Row[]> {
  if (format === "yaml") return yamlReader(blob, file);
  if (format === "json" || format === "jsonl") return () => readJsonRows(blob, file);
  return () => readCsv(blob, file, format === "tsv" ? "\t" : ",");
}
