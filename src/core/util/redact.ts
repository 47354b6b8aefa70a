import { parseExactly, toJson } from "./long-integers.ts";

export const MASK = "[redacted]";

/** Dummy keys that people give a server that needs none. Masking them would mangle ordinary text. */
const PLACEHOLDER = /^(.{0,5}|[a-z]{0,7}|anything|whatever|placeholder|lm.?studio|(not|no.key).(needed|required))$/;
const WORD = /^([A-Z]{1,15}|[A-Z]?[a-z]{1,15})?\d{0,4}$/;

/**
 * Every encoding of every registered secret. The longest come first, so that a secret that contains another is masked
 * whole.
 */
let encodedSecrets: string[] = [];
let pattern: RegExp | undefined;

/** A secret as it is, and as it is written inside JSON or a URL. */
export function encodingsOf(value: string): string[] {
  const secret = value.trim().toWellFormed();
  return [secret, escapeForJson(secret), escapeForJson(escapeForJson(secret)), encodeURIComponent(secret)];
}

export function escapeForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Makes `redact` mask this value from now on, also where it is escaped for JSON or a URL. */
export function registerSecret(value: string): void {
  const secret = value.trim().toWellFormed();
  if (PLACEHOLDER.test(secret) || encodedSecrets.includes(secret)) return;
  encodedSecrets = [...new Set([...encodedSecrets, ...encodingsOf(secret)])].sort((a, b) => b.length - a.length);
  pattern = undefined;
}

export function knownSecrets(): readonly string[] {
  return encodedSecrets;
}

/** Whether a value reads like a name, as `BILLING` and `my-shop-v2` do. A generated key does not. */
export function looksLikeName(value: string): boolean {
  return value.split(/[-_./: ]/).every((part) => WORD.test(part));
}

function holdsSecret(text: string): boolean {
  return encodedSecrets.some((encoded) => text.includes(encoded));
}

/** Replaces each registered secret with what `hide` gives for it. */
export function replaceSecrets(text: string, hide: (secret: string) => string): string {
  if (!holdsSecret(text)) return text;
  pattern ??= new RegExp(encodedSecrets.map(patternOf).join("|"), "g");
  return text.replace(pattern, (secret) => hide(secret));
}

function patternOf(encoded: string): string {
  // A secret of digits may occur by chance inside a score, and masking it there would break the JSON around it.
  return /^\d+$/.test(encoded) ? `(?<![\\d.])${encoded}(?!\\.?\\d)` : encoded.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Masks every registered secret. Apply it before slicing, which could cut a secret in two; `clip` does so itself. */
export function redact(text: string): string {
  return replaceSecrets(text, () => MASK);
}

/** The secrets that occur anywhere in a value. */
export function secretsIn(value: unknown): string[] {
  return encodedSecrets.filter((encoded) => occursIn(value, encoded));
}

function occursIn(value: unknown, secret: string): boolean {
  if (typeof value === "string") return value.includes(secret);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => occursIn(item, secret));
  for (const key in value) if (occursIn((value as Record<string, unknown>)[key], secret)) return true;
  return false;
}

/** A shorter piece tells little of a secret, and is as likely to be ordinary text. */
const MIN_PIECE = 6;

/**
 * Masks fragments of these secrets, in any case. A whole secret is left for the caller, which can mask it reversibly.
 */
export function redactFragments(text: string, secrets: string[]): string {
  const folded = secrets.map((secret) => secret.toLowerCase());
  const isPiece = (start: number, end: number): boolean =>
    end <= text.length && folded.some((secret) => secret.includes(text.slice(start, end).toLowerCase()));
  let masked = "";
  let copied = 0;
  for (let start = 0; start < text.length; start++) {
    let end = start + MIN_PIECE;
    if (!isPiece(start, end)) continue;
    while (isPiece(start, end + 1)) end++;
    const piece = text.slice(start, end);
    masked += text.slice(copied, start) + (secrets.includes(piece) ? piece : MASK);
    copied = end;
    start = end - 1;
  }
  return masked + text.slice(copied);
}

/** Gives the text that stands for a secret. `path` says where it is, such as `.scores.0.name`. */
type Hide = (secret: string, path: string, isNumber?: boolean) => string;

/**
 * The paths in a result whose keys and numbers come from a subject or a row, and so may be secrets. Elsewhere they are
 * our own.
 */
const USERS_DATA = /^\.(expected|transcript\.extra(ByTurn)?|scores\.\d+\.details\.[^.]+)|\.(arguments|result)(\.|$)/;

/**
 * Writes JSON with its secrets masked. Our own keys and numbers are never masked, even if a secret happens to look like
 * one.
 */
export function redactedJson(value: unknown, indent?: number, hide: Hide = () => MASK): string {
  const text = toJson(value, indent);
  return holdsSecret(text) ? toJson(maskStrings(parseExactly(text), "", hide), indent) : text;
}

function maskStrings(value: unknown, path: string, hide: Hide): unknown {
  const mask = (text: string): string => replaceSecrets(text, (secret) => hide(secret, path));
  if (typeof value === "string") return mask(value);
  if (typeof value !== "object" || value === null) {
    return encodedSecrets.includes(String(value)) && USERS_DATA.test(path) ? hide(String(value), path, true) : value;
  }
  if (Array.isArray(value)) return value.map((item, index) => maskStrings(item, `${path}.${index}`, hide));
  const maskKey = (key: string): string => (/^[a-zA-Z]+$/.test(key) && !USERS_DATA.test(path) ? key : mask(key));
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [maskKey(key), maskStrings(part, `${path}.${key}`, hide)]),
  );
}
