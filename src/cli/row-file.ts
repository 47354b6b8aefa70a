import { existsSync } from "node:fs";
import { ProofmarkError } from "../core/errors.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { toJson } from "../core/util/long-integers.ts";
import { writeText } from "../storage/folder/write.ts";

/** Collects exported rows for a new JSONL dataset, or for standard output. A dataset holds each id once. */
export class RowFile {
  private readonly lines = new Map<string, string>();

  constructor(
    private readonly path: string | undefined,
    private readonly limit: number,
  ) {
    if (path !== undefined && existsSync(path)) {
      throw new ProofmarkError("file_exists", `${path} exists`, { hint: "Name a new file." });
    }
  }

  get isFull(): boolean {
    return this.lines.size >= this.limit;
  }

  add(row: { id: string }): void {
    if (!this.isFull) getOrCreate(this.lines, row.id, () => `${toJson(row)}\n`);
  }

  /** Writes the rows, and returns their number. If there are none, it makes no file. */
  save(): number {
    const { path } = this;
    const text = [...this.lines.values()].join("");
    if (path === undefined) process.stdout.write(text);
    else if (text !== "") writeText(path, [text]);
    return this.lines.size;
  }
}
