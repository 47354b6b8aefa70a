import { redact } from "./redact.ts";

/** Cuts text to `limit` characters, ellipsis included. Text that is too long has its secrets masked first. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // No later masking would recognise half a secret.
  const masked = redact(text);
  return masked.length <= limit ? masked : `${masked.slice(0, limit - 1).toWellFormed()}…`;
}

/** Puts text on one line and in quotes, for a message. */
export function quote(text: string, limit = 80): string {
  return JSON.stringify(clip(text, limit));
}

/** Quotes text from outside, such as a reply, with its secrets masked. A subject may echo the secrets that it was sent. */
export function excerpt(text: string, limit: number): string {
  return quote(redact(text), limit);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: string[], limit = 5, total = items.length): string {
  const shown = items.slice(0, limit);
  return total > shown.length ? `${shown.join(", ")} and ${total - shown.length} more` : shown.join(", ");
}

/** Formats a number for people, with four significant digits. From 1,000 up it is rounded to a whole number. */
export function formatNumber(value: number): string {
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}

/** Compares by code unit for `sort`. Unlike `localeCompare`, this gives the same order on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
