import { basename, extname, normalize } from "node:path";
import type { z } from "zod";
import { type FileContent, type Files, openFile } from "../core/config/files.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import type { DatasetTable } from "./dataset.ts";
import { KnownColumns } from "./formats/header.ts";
import { readJsonRows } from "./formats/json.ts";
import { yamlReader } from "./formats/yaml.ts";
import type { DatasetFormat, fileSchema } from "./schema.ts";
import { hashContent } from "./stream.ts";

type FileSpec = Pick<z.output<typeof fileSchema>, "path" | "format" | "sheet" | "columns">;

const FORMAT_BY_EXTENSION: Record<string, DatasetFormat> = {
  ".csv": "csv",
  ".tsv": "tsv",
  ".json": "json",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".yaml": "yaml",
  ".yml": "yaml",
  ".xlsx": "xlsx",
  ".xlsm": "xlsx",
  ".parquet": "parquet",
  ".pq": "parquet",
};

/** The endings of formats that people keep cases in and we do not read, each with the way to one that we do. */
const CONVERSIONS: [RegExp, string][] = [
  [/\.(?:xls|xlsb|ods|fods|numbers|gsheet)$/i, 'In the spreadsheet, save it as .xlsx or as "CSV UTF-8".'],
  [/\.(?:arrow|feather|ipc|orc|avro|pkl|pickle|h5)$/i, "Save it as Parquet or as JSON Lines."],
  [/\.(?:gz|zip|zst|bz2|xz)$/i, "Unpack it first."],
];

const TABLE_FORMATS: DatasetFormat[] = ["csv", "tsv", "xlsx", "parquet"];

/** One table for each file that the paths and globs name. A file that two of them name is read once. */
export function fileTables(spec: FileSpec, files: Files, at?: Location): DatasetTable[] {
  const paths = [...new Set([spec.path].flat().flatMap((path) => expand(path, files, at).map(normalize)))];
  if (spec.sheet !== undefined && !paths.some((path) => (spec.format ?? formatOf(path, at)) === "xlsx")) {
    throw new ProofmarkError("invalid_value", "The dataset names a sheet, and has no workbook", {
      at,
      hint: "Remove sheet.",
    });
  }
  return paths.map((path) => {
    const content = openFile(files, path, at);
    const format = spec.format ?? formatOf(path, at);
    const sheets = format === "xlsx" && spec.sheet !== undefined ? ` ${JSON.stringify(spec.sheet)}` : "";
    return {
      file: files.label(path),
      bytes: content.size,
      rows: readerOf({ ...spec, format }, content, files.label(path), files),
      hash: async () => `${format} ${await hashContent(content)}${sheets}`,
      cells: TABLE_FORMATS.includes(format),
    };
  });
}

function expand(path: string, files: Files, at: Location | undefined): string[] {
  if (files.open(path) || !/[*?[{]/.test(path)) return [path];
  // Excel keeps a lock file beside each workbook that is open.
  const matches = files.glob(path).filter((match) => !basename(match).startsWith("~$"));
  if (matches.length === 0) throw new ProofmarkError("file_not_found", `No file matches ${files.label(path)}`, { at });
  return matches;
}

function formatOf(path: string, at: Location | undefined): DatasetFormat {
  const ending = extname(path).toLowerCase();
  const format = FORMAT_BY_EXTENSION[ending];
  if (format) return format;
  const [, conversion] = CONVERSIONS.find(([endings]) => endings.test(ending)) ?? [];
  const reason = conversion
    ? `${path} cannot be read, since it is a ${ending} file`
    : `The format of ${path} is not known`;
  const hint =
    conversion ?? `Save it as one of ${Object.keys(FORMAT_BY_EXTENSION).join(", ")}, or set the dataset's format.`;
  throw new ProofmarkError("invalid_dataset", reason, { at, hint });
}

function readerOf(
  { format, columns, sheet }: FileSpec,
  content: FileContent,
  file: string,
  files: Files,
): DatasetTable["rows"] {
  const known = new KnownColumns(columns);
  if (format === "yaml") return yamlReader(content, file, files);
  if (format === "json" || format === "jsonl") return () => readJsonRows(content, file, known, format === "jsonl");
  return async function* () {
    if (format === "parquet") return yield* (await import("./formats/parquet.ts")).readParquet(content, file);
    if (format === "csv" || format === "tsv") {
      const { readCsv } = await import("./formats/csv.ts");
      return yield* readCsv(content, file, format === "tsv" ? "\t" : ",", known);
    }
    const { readWorkbook } = await import("./formats/xlsx/index.ts");
    yield* readWorkbook(content, file, known, sheet === undefined ? undefined : [sheet].flat());
  };
}
