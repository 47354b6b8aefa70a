import { closeSync, openSync, readSync } from "node:fs";
import { type CaseResult, keyOf } from "../../core/model/result.ts";
import { parseLine } from "./case-file.ts";
import { readLines } from "./lines.ts";

type Head = Pick<CaseResult, "id" | "candidate" | "trial" | "status">;
type Entry = Head & { offset: number; length: number };

/** We write a result's key and status first. Inside a JSON string the quotes would be escaped, so this ends them. */
const END_OF_HEAD = ',"score":';

/** Enough for the head of all but the results with very long names. */
export const HEAD_LENGTH = 200;

/** Where each result lies in a `cases.jsonl`, to read a few cases out of many. It is kept in memory, without text. */
export class CaseIndex {
  readonly entries: Entry[];
  private readonly byCase: Map<string, Entry[]>;

  /** `replaced`: the run is unfinished, so a later line may replace an earlier one. */
  constructor(
    private readonly path: string,
    replaced: boolean,
  ) {
    const all: Entry[] = [];
    for (const { offset, bytes } of readLines(path)) {
      const { id, candidate, trial, status } = headOf(bytes.toString("utf8", 0, HEAD_LENGTH)) ?? parseLine(bytes, path);
      all.push({ id, candidate, trial, status, offset, length: bytes.length });
    }
    this.entries = replaced ? [...new Map(all.map((entry) => [keyOf(entry), entry])).values()] : all;
    this.byCase = Map.groupBy(this.entries, ({ id }) => id);
  }

  *resultsOf(caseId: string): Generator<CaseResult> {
    const descriptor = openSync(this.path, "r");
    try {
      for (const { offset, length } of this.byCase.get(caseId) ?? []) {
        const bytes = Buffer.alloc(length);
        readSync(descriptor, bytes, 0, length, offset);
        yield parseLine(bytes, this.path);
      }
    } finally {
      closeSync(descriptor);
    }
  }
}

/** From the start of a result's JSON. `undefined` when it holds too little, or another program has rewritten it. */
export function headOf(start: string): Head | undefined {
  try {
    const head = JSON.parse(`${start.slice(0, Math.max(0, start.indexOf(END_OF_HEAD)))}}`);
    return "id" in head && "candidate" in head && "trial" in head && "status" in head ? head : undefined;
  } catch {
    return undefined;
  }
}
