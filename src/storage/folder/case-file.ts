import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from "node:fs";
import { type CaseResult, keyOf, type ResultKey } from "../../core/model/result.ts";
import type { Journal } from "../../engine/execute/journal.ts";
import { hasMaskedKey, restoreResult, resultJson } from "../../engine/masking/results.ts";
import { type Line, readLines } from "./lines.ts";
import type * as StoredShapes from "./stored-shapes.ts";
import { BATCH_CHARACTERS, guardWrite, replaceText } from "./write.ts";

type Place = [offset: number, length: number];

/** A run's `cases.jsonl`, to read and to append to. It holds the places of lines, never the lines. */
export class CaseFile implements Journal {
  private readonly descriptor: number;
  private places: Map<string, Place> | undefined;
  /** The bytes of complete lines, known once there are `places`. */
  private size = 0;
  private replaced = false;
  private pending = "";
  private timer: NodeJS.Timeout | undefined;
  private failure: unknown;

  constructor(
    private readonly path: string,
    private readonly writable: boolean,
    private readonly parse: ParseLine = restoreLine,
  ) {
    this.descriptor = guardWrite(path, () => openSync(path, writable ? "a+" : "r"));
    if (writable && fstatSync(this.descriptor).size > 0) {
      this.index();
      // Whatever a kill left of a last line would otherwise join the next one.
      ftruncateSync(this.descriptor, this.size);
    }
  }

  append(result: CaseResult, costly: boolean): void {
    const line = resultJson(result);
    if (this.places) this.notePlace(keyOf(result), Buffer.byteLength(line));
    this.pending += `${line}\n`;
    // A result that took no call is cheap to make again, so it can wait for its batch.
    if (costly || this.pending.length > BATCH_CHARACTERS) this.flush();
    else this.timer ??= setTimeout(() => this.flushLater(), 0);
  }

  *results(): Generator<CaseResult> {
    this.flush();
    if (fstatSync(this.descriptor).size === 0) return;
    for (const line of this.latestLines()) yield this.parse(line.bytes, this.path);
  }

  find(key: ResultKey): CaseResult | undefined {
    this.flush();
    const [offset, length] = this.index().get(keyOf(key)) ?? [];
    if (offset === undefined || length === undefined) return undefined;
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.descriptor, bytes, 0, length, offset);
    return this.parse(bytes, this.path);
  }

  /** Leaves a written file with each result once. */
  close(): void {
    try {
      this.flush();
      if (this.writable && this.replaced) this.compact();
    } finally {
      closeSync(this.descriptor);
    }
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.failure) throw this.failure;
    if (this.pending === "") return;
    try {
      guardWrite(this.path, () => writeFileSync(this.descriptor, this.pending));
      this.pending = "";
    } catch (error) {
      // Part of a line may be on disk, and nothing may follow it until a resume has cut it off.
      this.failure = error;
      throw error;
    }
  }

  private flushLater(): void {
    try {
      this.flush();
    } catch {
      // The next flush, which has a caller, reports it.
    }
  }

  private index(): Map<string, Place> {
    if (this.places) return this.places;
    this.places = new Map();
    for (const { bytes } of readLines(this.path)) {
      const result = this.parse(bytes, this.path);
      if (this.writable && hasMaskedKey(result)) this.dropLine(bytes.length);
      else this.notePlace(keyOf(result), bytes.length);
    }
    return this.places;
  }

  /** A result that no case can claim would be counted beside the one that takes its place. */
  private dropLine(length: number): void {
    this.replaced = true;
    this.size += length + 1;
  }

  private notePlace(key: string, length: number): void {
    this.replaced ||= this.places?.has(key) === true;
    this.places?.set(key, [this.size, length]);
    this.size += length + 1;
  }

  private *latestLines(): Generator<Line> {
    const places = this.index();
    const latest = this.replaced && new Set(places.values().map(([offset]) => offset));
    for (const line of readLines(this.path)) if (!latest || latest.has(line.offset)) yield line;
  }

  private compact(): void {
    replaceText(
      this.path,
      this.latestLines().map(({ bytes }) => `${bytes}\n`),
    );
  }
}

export type ParseLine = (bytes: Buffer, file: string) => CaseResult;

/** A result as it is stored, with its secrets masked. */
export function parseLine(bytes: Buffer, file: string): CaseResult {
  return parseJson(bytes.toString(), file);
}

/** A result with its secrets put back, to decide on. */
export function restoreLine(bytes: Buffer, file: string): CaseResult {
  return restoreResult(bytes.toString(), (json) => parseJson(json, file));
}

function parseJson(json: string, file: string): CaseResult {
  // Loaded at the first read, which a plain run never makes.
  const { parseResult } = require("./stored-shapes.ts") as typeof StoredShapes;
  return parseResult(json, file);
}
