import { redact } from "../core/util/redact.ts";
import { clip } from "../core/util/text.ts";

/**
 * Makes text from users and models safe to print in a terminal or a CI log. The result has no secrets, escape sequences
 * or direction overrides, nothing that a CI runner reads as a command, and nothing that looks like our result line.
 */
export function sanitize(text: string): string {
  return redact(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\u2028\u2029]/gu, "\ufffd")
    .replace(/##(?=(?:vso)?\[)/g, "## ")
    .replace(/^(\s*):(?=:)/gm, "$1: ")
    .replaceAll("KONTINENT_EVAL_RESULT", "KONTINENT-EVAL-RESULT");
}

/** Like `sanitize`, on one line of at most `limit` characters. */
export function sanitizeLine(text: string, limit = 200): string {
  return clip(
    sanitize(
      redact(text)
        .slice(0, limit * 4)
        .replace(/\s+/g, " "),
    ).trim(),
    limit,
  );
}

/** Like `sanitizeLine`, but a long text keeps both its ends, since an answer often makes its point last. */
export function excerpt(text: string, limit = 300): string {
  if (text.length <= limit) return sanitizeLine(text, limit);
  const end = redact(text)
    .slice(-limit * 0.4)
    .toWellFormed();
  return `${sanitizeLine(text, limit * 0.6)} ${sanitizeLine(end, limit)}`;
}
