import type { FileContent } from "../../core/config/files.ts";
import { notUtf8 } from "../../core/config/files.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { describeJsonError } from "../../core/util/json.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import type { DatasetRow } from "../dataset.ts";
import { checkSize, MAX_ROW_SIZE } from "../limits.ts";
import { streamText } from "../stream.ts";
import { ArraySplitter, type EmitRow } from "./json-array.ts";

/** One JSON array of rows, or one row on each line. Exports use either ending for both, so the content decides. */
export async function* readJsonRows(content: FileContent, file: string): AsyncIterable<DatasetRow[]> {
  const rows: DatasetRow[] = [];
  const emit: EmitRow = (text, line) => rows.push(parseRow(text, { file, line }));
  const splitter = (await startsWithBracket(content, file)) ? new ArraySplitter(file, emit) : lineSplitter(file, emit);
  for await (const piece of streamText(content, file)) {
    splitter.push(piece);
    yield rows.splice(0);
  }
  splitter.end();
  yield rows;
}

async function startsWithBracket(content: FileContent, file: string): Promise<boolean> {
  for await (const piece of streamText(content, file)) if (/\S/.test(piece)) return /^\s*\[/.test(piece);
  return false;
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
    if (text.includes("\0")) throw notUtf8(at.file);
    const hint = "The file must be one JSON array of objects, or hold one whole object on each line.";
    throw new ProofmarkError("invalid_dataset", `The row is not JSON: ${describeJsonError(error)}`, { at, hint });
  }
}
