import { closeSync, openSync, readSync } from "node:fs";
import { type CaseResult, keyOf, type ResultKey, type ResultSummary } from "../../core/model/result.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { PEEK_LENGTH, parseMaskedResult, peekSummary } from "../records.ts";

interface Line {
  /** The position of its first byte in the file. */
  offset: number;
  /** The line without its line break. The buffer is reused when the next line is read. */
  bytes: Buffer;
}

interface IndexEntry extends ResultSummary {
  offset: number;
  length: number;
}

/** Says which result a line holds, or `undefined` to leave the line out. */
type Identify = (bytes: Buffer, path: string) => ResultSummary | undefined;

const identifyQuickly: Identify = (bytes, path) =>
  peekSummary(bytes.toString("utf8", 0, PEEK_LENGTH)) ?? parseMaskedResult(bytes.toString(), path);

/** Where each result lies in a `cases.jsonl`, so that a few can be read out of many. It holds none of their text. */
export class CaseIndex {
  /** The size of the file's complete lines, in bytes. */
  size = 0;
  private lineCount = 0;
  private readonly indexed: IndexEntry[] = [];
  /** Each key's place in `indexed`. Only an unfinished run needs it. */
  private readonly places = new Map<string, number>();

  /** In an `unfinished` run, a later line replaces an earlier one with the same key. */
  constructor(
    private readonly path: string,
    private readonly unfinished: boolean,
    identify = identifyQuickly,
  ) {
    for (const { bytes } of readLines(path)) this.add(identify(bytes, path), bytes.length);
  }

  get entries(): readonly ResultSummary[] {
    return this.indexed;
  }

  /** Whether some lines were replaced or left out. */
  get hasObsoleteLines(): boolean {
    return this.indexed.length < this.lineCount;
  }

  /** Records the next line of the file, which has `length` bytes without its line break. */
  add(result: ResultSummary | undefined, length: number): void {
    if (result) {
      const { id, candidate, trial, status } = result;
      const entry = { id, candidate, trial, status, offset: this.size, length };
      const end = this.indexed.length;
      this.indexed[this.unfinished ? getOrCreate(this.places, keyOf(entry), () => end) : end] = entry;
    }
    this.size += length + 1;
    this.lineCount++;
  }

  /** The JSON of one result of an unfinished run, read through an open descriptor of the file. */
  find(key: ResultKey, descriptor: number): string | undefined {
    const entry = this.indexed[this.places.get(keyOf(key)) ?? -1];
    return entry && readEntry(descriptor, entry);
  }

  /** The JSON of each result that is not obsolete, in the order of the file. */
  *currentLines(): Generator<string> {
    const offsets = this.hasObsoleteLines && new Set(this.indexed.map(({ offset }) => offset));
    for (const { offset, bytes } of readLines(this.path)) if (!offsets || offsets.has(offset)) yield bytes.toString();
  }

  /** Every candidate's and trial's result for these cases, with secrets masked. */
  *resultsOf(caseIds: string[]): Generator<CaseResult> {
    const wanted = new Set(caseIds);
    const entries = this.indexed.filter(({ id }) => wanted.has(id));
    const descriptor = openSync(this.path, "r");
    try {
      for (const entry of entries) yield parseMaskedResult(readEntry(descriptor, entry), this.path);
    } finally {
      closeSync(descriptor);
    }
  }
}

function readEntry(descriptor: number, { offset, length }: IndexEntry): string {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, length, offset));
}

const CHUNK_BYTES = 1 << 20;
const LINE_FEED = 10;

/**
 * The complete lines of a file. A last line with no line break was cut off when its writer was killed, and is left out.
 */
export function* readLines(file: string): Generator<Line> {
  const descriptor = openSync(file, "r");
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let offset = 0; ; ) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      let start = 0;
      for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
        yield { offset: offset + start, bytes: chunk.subarray(start, end) };
        start = end + 1;
      }
      if (chunk.length < buffer.length) return;
      if (start === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      offset += start;
    }
  } finally {
    closeSync(descriptor);
  }
}
