import { isRecord } from "../../core/config/validate.ts";
import { earlyEndOf } from "../../core/replies/stop-reason.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";

/** Long enough to tell what went wrong, and short enough to match patterns against quickly. */
const MAX_CHARACTERS = 2000;
/** Errors nest: a gateway wraps its provider's error, which may wrap a list of validation errors. */
const MAX_DEPTH = 6;
const PAGE = /^\s*<(!doctype|!--|\?xml|html|head|body|h1)/i;

/** The error that a body declares, whatever its status. */
export function errorIn(body: unknown): unknown {
  if (!isRecord(body)) return undefined;
  // Mistral's errors are flat. So are Scaleway's older ones, whose `error` is only a title.
  if (body.object === "error" || (body.error && !isRecord(body.error))) return body;
  const choice: unknown = Array.isArray(body.choices) ? body.choices[0] : undefined;
  if (!isRecord(choice) || earlyEndOf(choice.finish_reason) !== "failed") return body.error;
  return choice.error || `the server stopped the answer (${choice.finish_reason})`;
}

/** Whether the body is a web page, which comes from a proxy or a web site and not from the API. */
export function isWebPage(body: unknown): body is string {
  return typeof body === "string" && PAGE.test(body);
}

/** An error's text and codes, in any gateway's format, with secrets masked and its length limited. */
export function errorMessageOf(error: unknown, depth = 0): string {
  if (error == null || depth > MAX_DEPTH) return "";
  if (isWebPage(error)) return describePage(error);
  const inner = (part: unknown): string => errorMessageOf(part, depth + 1);
  if (Array.isArray(error)) return shorten(error.map(inner).join("; "));
  if (!isRecord(error)) return shorten(String(error));

  const { message, msg, detail, loc, metadata, type, code, param } = error;
  // OpenRouter says "Provider returned error", and keeps the reason in `raw`.
  const raw = isRecord(metadata) ? metadata.raw : undefined;
  const reason = typeof raw === "string" ? (readJson(raw, true)?.value ?? raw) : raw;
  // A validation error names its field in `loc`. We leave out its `input`, so that words in a prompt are never
  // classified as the error's.
  const field = Array.isArray(loc) ? loc.map(inner).join(".") : undefined;
  const parts = [field, error.error, message ?? msg ?? detail, reason].map(inner).filter(Boolean);
  const labels = [type, code, param].flatMap((label) => (label && typeof label === "string" ? shorten(label) : []));
  const words = [[...new Set(parts)].join(": "), labels.length > 0 && `(${[...new Set(labels)].join(", ")})`];
  return words.filter(Boolean).join(" ") || excerptOf(error);
}

/** The start of a body that is of no known shape. */
export function excerptOf(body: unknown): string {
  if (isWebPage(body)) return describePage(body);
  return shorten(typeof body === "string" ? body : toJson(body));
}

/** Names a page by its title, since its start is only styles and scripts. */
function describePage(html: string): string {
  const title = /<(?:title|h1)\b[^<>]*>\s*([^<\s][^<]*)</i.exec(html)?.[1];
  return title ? `a web page titled "${shorten(title)}"` : "a web page";
}

function shorten(text: string): string {
  return clip(redact(text).trim(), MAX_CHARACTERS);
}
