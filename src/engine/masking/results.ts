// Results are stored with their secrets masked, but verdicts rest on what the subject said. So a stored result
// records what each mask stands for, and whoever decides on it puts the text back first.
import { randomUUID } from "node:crypto";
import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult, MaskRecord } from "../../core/model/result.ts";
import { escapeForJson, MASK, redactedJson } from "../../core/util/redact.ts";
import { erroredOutcome } from "../execute/score-case.ts";
import type { Gates } from "../verdict/gates.ts";
import { findSecret, fingerprintOf } from "./fingerprint.ts";
import { maskInName } from "./names.ts";

const MASK_START = "[redacted";
const ANY_MASK = /\[redacted(?::\d+-[\da-f]+|:number)?\]/g;
/** Stands for a secret that was a number, and is put back as one. */
const NUMBER_MASK = "[redacted:number]";
/** The fields of a result that hold names, which are masked as `maskInName` does it. */
const NAME_PATH =
  /^\.(id|candidate|rowHash|tags\.\d+|error\.code|scores\.\d+\.(name|evaluator|source|dataType)|transcript\.toolCalls\.\d+\.name)$/;

const UNKNOWN_SECRET = "unknown";
const SALT = randomUUID().slice(-12);

/** Replaces a secret until the JSON is written and the order of its masks is known. It is random, so no text has it. */
const MARKER = `${MASK_START} ${randomUUID()} `;
const MARKER_OR_MASK = new RegExp(`\\${MARKER}(\\d+)\\]|${ANY_MASK.source}`, "g");
const MARKED_NUMBER = new RegExp(`"\\${MARKER}([^\\]]+)\\]"`, "g");

/** A result as it is stored: masked, with a record of its masks. */
export function resultJson(result: CaseResult): string {
  const hidden: { secret: string; mask: string }[] = [];
  const marked = redactedJson(
    result.masked ? { ...result, masked: undefined } : result,
    undefined,
    (secret, path, isNumber) => {
      const mask = isNumber ? NUMBER_MASK : NAME_PATH.test(path) ? maskInName(secret) : MASK;
      return mask === secret ? secret : `${MARKER}${hidden.push({ secret, mask }) - 1}]`;
    },
  );
  if (!marked.includes(MASK_START)) return marked;
  const masked: MaskRecord = { salt: SALT, secrets: [] };
  // A mask that could not be restored is recorded as an unknown secret, so that it never passes for the subject's words.
  const unexplained = result.masked ? UNKNOWN_SECRET : null;
  const json = marked.replace(MARKER_OR_MASK, (found, index?: string) => {
    const entry = index === undefined ? undefined : hidden[Number(index)];
    masked.secrets.push(entry ? fingerprintOf(entry.secret, SALT) : unexplained);
    return entry?.mask ?? found;
  });
  return `${json.slice(0, -1)},"masked":${JSON.stringify(masked)}}`;
}

/** A stored result with its secrets put back. It keeps its `masked` only when some of them could not be. */
export function restoreResult(json: string, parse: (json: string) => CaseResult): CaseResult {
  const stored = parse(json);
  if (!json.includes(MASK_START)) return stored;
  if (!stored.masked) {
    // An earlier release kept no record, so any mask may hide a secret.
    return { ...stored, masked: { salt: "", secrets: [] } };
  }
  const { salt, secrets } = stored.masked;
  let index = 0;
  let complete = true;
  const text = json.replace(ANY_MASK, (mask) => {
    const fingerprint = secrets[index++];
    const secret = fingerprint === null ? mask : fingerprint && findSecret(fingerprint, salt);
    complete &&= secret !== undefined;
    return mask === NUMBER_MASK && fingerprint && secret ? `${MARKER}${secret}]` : escapeForJson(secret ?? mask);
  });
  if (index !== secrets.length) return stored;
  return { ...parse(text.replace(MARKED_NUMBER, "$1")), masked: complete ? undefined : stored.masked };
}

/** Whether it is unknown which case or candidate a restored result belongs to. */
export function hasMaskedKey({ masked, id, candidate }: CaseResult): boolean {
  return masked !== undefined && `${id} ${candidate}`.includes(MASK_START);
}

export function maskedError({ id, masked }: CaseResult, hint?: string): ProofmarkError {
  if (masked?.secrets.length) {
    return new ProofmarkError("transcript_masked", `The stored answer to case ${id} has a secret masked in it`, {
      hint,
    });
  }
  const reason = `Case ${id} holds "${MASK}", and the release that stored it did not record whether that hides a secret`;
  return new ProofmarkError("transcript_masked", reason, { hint: "Run the subject again." });
}

/**
 * Makes a result errored if it still has a masked secret and some gate reads the text of answers. Otherwise the result
 * counts as it is, because its scores were given before it was masked.
 */
export function erroredIfUnreadable(result: CaseResult, gates: Gates): CaseResult {
  if (!result.masked || result.status === "errored" || !hasGateOnText(gates)) return result;
  return { ...result, ...erroredOutcome(maskedError(result), result.scores) };
}

/** A user's own metric has no `stored` form. It may read anything, so it counts as reading the text. */
function hasGateOnText({ metrics }: Gates): boolean {
  return metrics.some(({ isGate, stored, readsText }) => isGate && (readsText || !stored));
}
