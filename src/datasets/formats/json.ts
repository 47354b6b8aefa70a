import type { FileContent } from "../../core/config/files.ts";
import { notUtf8 } from "../../core/config/files.ts";
import { type Location, ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { describeJsonError, readJson } from "../../core/util/json.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import type { DatasetRow } from "../dataset.ts";
import { batchesOf } from "../fixed.ts";
import { checkSize, MAX_JSON_OBJECT_SIZE, MAX_ROW_SIZE } from "../limits.ts";
import { streamText } from "../stream.ts";
import type { KnownColumns } from "./header.ts";
import { ArraySplitter, type EmitRow } from "./json-array.ts";

const LAYOUT = "The file must be one JSON array of objects, or hold one whole object on each line.";

/** JSON's strings, which are matched to be left alone, and the `NaN` that Python writes for a missing value. */
const STRING_OR_NAN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\bNaN\b/gs;

/**
 * One JSON array of rows, one row on each line, or one object that holds a table. Exports use either ending for each,
 * so the content decides.
 */
export async function* readJsonRows(
  content: FileContent,
  file: string,
  known: KnownColumns,
  isJsonLines: boolean,
): AsyncIterable<DatasetRow[]> {
  const start = await firstCharacter(content, file);
  const object = start === "{" ? await onlyObject(content, file) : undefined;
  if (object) {
    const { rowsOfObject } = await import("./json-layouts.ts");
    try {
      const rows = rowsOfObject(object.value, known, isJsonLines);
      const isOneRow = rows[0] === object.value;
      if (isOneRow && object.spansLines && !known.areHeader(Object.keys(object.value))) {
        throw new ProofmarkError("invalid_dataset", "The file's object is neither a row nor a table", { hint: LAYOUT });
      }
      return yield* batchesOf(rows, isOneRow ? object.at : { file });
    } catch (error) {
      throw toProofmarkError(error).locatedAt({ file });
    }
  }
  const rows: DatasetRow[] = [];
  const emit: EmitRow = (text, line) => rows.push(parseRow(text, { file, line }));
  const splitter = start === "[" ? new ArraySplitter(file, emit) : lineSplitter(file, emit);
  for await (const piece of streamText(content, file)) {
    splitter.push(piece);
    yield rows.splice(0);
  }
  splitter.end();
  yield rows;
}

async function firstCharacter(content: FileContent, file: string): Promise<string | undefined> {
  for await (const piece of streamText(content, file)) if (/\S/.test(piece)) return /\S/.exec(piece)?.[0];
  return undefined;
}

/** The file's object, if it has only one. Reading stops as soon as a second one starts a line. */
async function onlyObject(
  content: FileContent,
  file: string,
): Promise<{ value: Record<string, unknown>; at: Location; spansLines: boolean } | undefined> {
  const pieces: string[] = [];
  let length = 0;
  let lastCharacter = "";
  for await (const piece of streamText(content, file)) {
    // In one JSON value, an opening brace never follows a closing one across a line break.
    if (/\}[ \t\r]*\n\s*\{/.test(lastCharacter + piece)) return undefined;
    const end = piece.trimEnd();
    lastCharacter = (end.at(-1) ?? lastCharacter) + (piece.includes("\n", end.length) ? "\n" : "");
    pieces.push(piece);
    length += piece.length;
    checkSize("The object", length, MAX_JSON_OBJECT_SIZE, { file }, "Save it as JSON Lines, which has no such limit.");
  }
  const text = pieces.join("");
  const at = { file, line: text.slice(0, text.indexOf("{")).split("\n").length };
  // A whole object on the first line makes the file JSON Lines, whose reader knows the line of any fault after it.
  const [, firstLine] = /^\s*(.*\})[ \t\r]*\n\s*\S/.exec(text) ?? [];
  if (firstLine && readJson(firstLine, true)) return undefined;
  try {
    return { value: parseRow(text, at).value as Record<string, unknown>, at, spansLines: text.trim().includes("\n") };
  } catch (error) {
    checkSize("The row", length, MAX_ROW_SIZE, at);
    throw error;
  }
}

function lineSplitter(file: string, emit: EmitRow): Pick<ArraySplitter, "push" | "end"> {
  let unfinished = "";
  let line = 1;
  const push = (piece: string): void => {
    const lines = piece.split("\n");
    lines[0] = unfinished + lines[0];
    checkSize("The row", lines[0].length, MAX_ROW_SIZE, { file, line });
    unfinished = lines.pop() ?? "";
    for (const text of lines) {
      if (/\S/.test(text)) emit(text, line);
      line++;
    }
  };
  return { push, end: () => push("\n") };
}

function parseRow(text: string, at: Location): DatasetRow {
  try {
    return { value: parseExactly(text), at };
  } catch (error) {
    const withNulls =
      text.includes("NaN") &&
      readJson(
        text.replace(STRING_OR_NAN, (found) => (found === "NaN" ? "null" : found)),
        true,
      );
    if (withNulls) return { value: withNulls.value, at };
    if (text.includes("\0")) throw notUtf8(at.file);
    throw new ProofmarkError("invalid_dataset", `The row is not JSON: ${describeJsonError(error)}`, {
      at,
      hint: LAYOUT,
    });
  }
}
