// Case ids, tags and the names of candidates and checks tie results to each other, to gates and to baselines, so
// masking must keep them apart and the same from run to run.

import type { RunRecord } from "../../core/model/run.ts";
import { escapeForJson, looksLikeName, MASK, redactedJson, replaceSecrets } from "../../core/util/redact.ts";
import { findSecret, fingerprintOf } from "./fingerprint.ts";

const SALT = "proofmark names";
const MASK_IN_NAME = /\[redacted:(\d+-[\da-f]+)\]/g;

/** The parts of a record that can quote a subject or an error. All its other text is names. */
const FREE_TEXT = /\.(message|notes|comment|details)(\.|$)/;

/**
 * What replaces a secret within a name. Plain words stay, because the author wrote them, even if a variable has the
 * same value. Anything else gets a mask with its fingerprint, so that different names stay different.
 */
export function maskInName(secret: string): string {
  return looksLikeName(secret) ? secret : `[redacted:${fingerprintOf(secret, SALT)}]`;
}

/** Masks JSON text that holds only names and numbers, as a baseline does. */
export function maskNames(json: string): string {
  return replaceSecrets(json, maskInName);
}

/** Puts back the secrets that are masked in names in this JSON text, as far as this process knows them. */
export function restoreNames(json: string): string {
  return json.replace(MASK_IN_NAME, (mask, fingerprint: string) =>
    escapeForJson(findSecret(fingerprint, SALT) ?? mask),
  );
}

/** A run's record as it is stored and printed. */
export function recordJson(record: RunRecord, indent?: number): string {
  return redactedJson(record, indent, (secret, path) => (FREE_TEXT.test(path) ? MASK : maskInName(secret)));
}
