import { hash as cryptoHash } from "node:crypto";
import type { ErrorCode } from "../../core/error-codes/index.ts";
import { iso } from "../../core/model/alert.ts";
import type { Case } from "../../core/model/case.ts";
import type { Score } from "../../core/model/score.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { xxHash32 } from "../../core/util/hash.ts";

/** One production request, from a row or a trace. Samples are stored, so the keys cannot be renamed. */
export interface TrafficSample
  extends Pick<Case, "id" | "input" | "expected" | "context" | "vars" | "tags" | "model" | "trial"> {
  output: Transcript;
  time: number;
  version?: string;
  session?: string;
  /** The scores that the app gave the request itself, each in 0..1. */
  scores?: Record<string, number>;
  /** The sample comes from a trace that was recorded without its messages. */
  textless?: true;
  /** Present when masking has changed the sample. */
  unmasked?: UnmaskedResults;
}

/** What the checks found in a sample before it was masked. */
export interface UnmaskedResults {
  /** Masking changed the replies or the expected value, and not only other fields. */
  repliesDiffer: boolean;
  /** Each check's result, under a hash of its name and its parameters. */
  results: Record<string, ResultWithoutText>;
}

/** A check's scores or error code. Comments, details and messages are left out, as they could quote masked text. */
export type ResultWithoutText = Omit<Score, "comment" | "details">[] | { error: ErrorCode };

/** A sample as it comes in. A later one with the same key is a duplicate, unless the key is `null`. */
export interface IncomingSample {
  sample: TrafficSample;
  key: string | null;
}

/** A sample with its number in the archive of traffic. */
export type NumberedSample = [ref: number, sample: TrafficSample];

/** Only the id decides, so every server, every retry and every span of a trace gets the same answer. */
export function isSampled(id: string, rate: number): boolean {
  return rate === 1 || xxHash32(id) / 2 ** 32 < rate;
}

/**
 * The key by which duplicates are found. As in a dataset, rows with one id are distinct if their model or trial
 * differs.
 */
export function duplicateKeyOf({ id, model = "", trial }: Pick<TrafficSample, "id" | "model" | "trial">): string {
  return cryptoHash("sha256", `${trial ?? ""}\0${model}\0${id}`, "base64url").slice(0, 22);
}

/**
 * Turns a sample into a dataset row. A live subject answers it afresh, and `--recorded` scores the answer that
 * production gave.
 */
export function toDatasetRow({ id, input, expected, context, vars, tags, output, ...sample }: TrafficSample): {
  id: string;
  [column: string]: unknown;
} {
  const facts = { time: iso(sample.time), version: sample.version, model: sample.model, session: sample.session };
  return { id, input, expected, context, tags, vars: { ...vars, production: facts }, output };
}
