import type { Classification, RunRecord } from "./schemas/run.ts";

export type { Extent, JudgedBy, Overrides, Provenance, Workspace } from "./schemas/provenance.ts";
export type { CandidateRecord, Classification, GateRecord, Narrowing, Reason, RunRecord } from "./schemas/run.ts";

export const EXIT_CODES: Record<Classification, number> = {
  pass: 0,
  regression: 1,
  config_error: 2,
  harness_error: 3,
  inconclusive: 4,
};

const WORST_FIRST: Classification[] = ["regression", "config_error", "harness_error", "inconclusive", "pass"];

/**
 * The classification of several candidates or suites together. If there are none, nothing was checked, so it is no
 * pass.
 */
export function worstOf(classifications: Classification[]): Classification {
  return WORST_FIRST.find((each) => classifications.includes(each)) ?? "config_error";
}

/**
 * Who serves a model: a provider that is owned and hosted in the EU (`strict`), one that only hosts it there
 * (`eu_hosted`), or one that promises neither (`global`).
 */
export const SOVEREIGNTY_TIERS = ["strict", "eu_hosted", "global", "unknown"] as const;
export type Sovereignty = (typeof SOVEREIGNTY_TIERS)[number];

/** A run is stored as failed from its start, so that one which is killed can never be taken for a pass. */
export function isUnfinished(record: RunRecord): boolean {
  return record.reasons[0]?.code === "run_unfinished";
}
