import { closeSync, fstatSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import type { CaseResult, ResultKey } from "../../core/model/result.ts";
import type { Journal } from "../../engine/index.ts";
import { hasMaskedKey, resultJson } from "../../engine/masking/results.ts";
import { parseUnmaskedResult, type ResultParser } from "../records.ts";
import { CaseIndex } from "./case-index.ts";
import { BATCH_CHARACTERS, guardWrite, replaceText } from "./write.ts";

/** A run's `cases.jsonl`, to read and to append to. It keeps no result in memory once that is written. */
export class CaseFile implements Journal {
  private readonly writable: boolean;
  private readonly descriptor: number;
  /** Built at the first read, so a run that only appends has none. */
  private builtIndex: CaseIndex | undefined;
  private pending = "";
  private timer: NodeJS.Timeout | undefined;
  private failure: unknown;

  constructor(
    private readonly path: string,
    mode: "read" | "append",
    private readonly parse: ResultParser = parseUnmaskedResult,
  ) {
    this.writable = mode === "append";
    this.descriptor = guardWrite(path, () => openSync(path, this.writable ? "a+" : "r"));
    if (this.writable && fstatSync(this.descriptor).size > 0) {
      // If the last writer was killed in the middle of a line, the next line would be joined to that part.
      ftruncateSync(this.descriptor, this.index().size);
    }
  }

  append(result: CaseResult, wasPaidFor: boolean): void {
    const line = resultJson(result);
    this.builtIndex?.add(result, Buffer.byteLength(line));
    this.pending += `${line}\n`;
    // A result that needed no model call is cheap to compute again, so it can wait to be written with others.
    if (wasPaidFor || this.pending.length > BATCH_CHARACTERS) this.flush();
    else this.timer ??= setTimeout(() => this.flushLater(), 0);
  }

  *results(): Generator<CaseResult> {
    this.flush();
    if (fstatSync(this.descriptor).size === 0) return;
    for (const json of this.index().currentLines()) yield this.parse(json, this.path);
  }

  find(key: ResultKey): CaseResult | undefined {
    this.flush();
    const json = this.index().find(key, this.descriptor);
    return json === undefined ? undefined : this.parse(json, this.path);
  }

  /** Rewrites the file if results were replaced, so that it holds each of them once. */
  close(): void {
    try {
      this.flush();
      if (!this.writable || !this.builtIndex?.hasObsoleteLines) return;
      replaceText(
        this.path,
        this.builtIndex.currentLines().map((json) => `${json}\n`),
      );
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
      // A timer has no caller to tell. The next flush throws the same error.
    }
  }

  private index(): CaseIndex {
    this.builtIndex ??= new CaseIndex(this.path, true, (bytes) => {
      const result = this.parse(bytes.toString(), this.path);
      // A result whose id or candidate holds a masked secret matches no case. That case is run again, so the result is
      // left out, or both would be counted.
      return this.writable && hasMaskedKey(result) ? undefined : result;
    });
    return this.builtIndex;
  }
}
