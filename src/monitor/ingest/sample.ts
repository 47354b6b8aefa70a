import { hash as cryptoHash } from "node:crypto";
import { iso } from "../../core/model/alert.ts";
import type { Case } from "../../core/model/case.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import type { Unmasked } from "./unmasked.ts";

/** One production request, from a row or a trace. */
export interface Sample
  extends Pick<Case, "id" | "input" | "expected" | "context" | "vars" | "tags" | "model" | "trial"> {
  output: Transcript;
  time: number;
  version?: string;
  session?: string;
  /** The app's own, each in 0..1. */
  scores?: Record<string, number>;
  /** From a trace that was recorded without its messages. */
  textless?: true;
  unmasked?: Unmasked;
}

/** A sample with what tells a repeat of it; one without a key is never a repeat. */
export interface Arrival {
  sample: Sample;
  key: string | null;
}

export type Archived = [ref: number, sample: Sample];

/** Decided by the id alone, so that every server, retry and span of a trace gets the same answer. */
export function isSampled(id: string, rate: number): boolean {
  return rate === 1 || Bun.hash.xxHash32(id) / 2 ** 32 < rate;
}

/** As in a dataset, recordings that share an id differ by model and trial. */
export function keyOf({ id, model = "", trial }: Pick<Sample, "id" | "model" | "trial">): string {
  return cryptoHash("sha256", `${trial ?? ""}\0${model}\0${id}`, "base64url").slice(0, 22);
}

/** A dataset row. A live subject answers it afresh, and `--recorded` scores the answer that production gave. */
export function toDatasetRow({ id, input, expected, context, vars, tags, output, ...sample }: Sample): {
  id: string;
  [column: string]: unknown;
} {
  const facts = { time: iso(sample.time), version: sample.version, model: sample.model, session: sample.session };
  return { id, input, expected, context, tags, vars: { ...vars, production: facts }, output };
}
