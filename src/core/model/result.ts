import type { StoredError } from "../errors.ts";
import type { Score } from "./score.ts";
import type { Spend } from "./spend.ts";
import type { Transcript } from "./transcript.ts";

/** Names one run of one case. */
export interface ResultKey {
  id: string;
  candidate: string;
  trial: number;
}

/** What the masks in a stored result stand for. */
export interface MaskRecord {
  salt: string;
  /** A fingerprint for each mask in the result's JSON, in order; `null` where the text itself read like a mask. */
  secrets: (string | null)[];
}

/** One line of `cases.jsonl`. The verdict is a function of these alone. */
export interface CaseResult extends ResultKey {
  status: "passed" | "failed" | "errored";
  /** `null` when errored: an error is not a score. */
  score: number | null;
  input: string;
  expected: unknown;
  tags?: string[];
  mustPass?: true;
  /** Hash of the row without its recorded output, so that a baseline can tell an edited case. */
  rowHash: string;
  /** Hash of all that a live subject was given, so that a rescore can tell an answer to another question. */
  questionHash?: string;
  /** `null` when the subject gave none. */
  transcript: Transcript | null;
  scores: Score[];
  /** By judge, as the suite names it: the model that answered, where its replies say so. */
  judges?: Record<string, string>;
  /** Model calls by who made them; absent when there were none. */
  spend?: { subject?: Spend; judge?: Spend; simulator?: Spend };
  error?: StoredError;
  /** Present on a result that was read back with secrets still masked in it. */
  masked?: MaskRecord;
}

export function keyOf({ id, candidate, trial }: ResultKey): string {
  return `${trial}\0${candidate}\0${id}`;
}
