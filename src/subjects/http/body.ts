import { ProofmarkError } from "../../core/errors.ts";
import type { HttpResponse } from "../../core/http/client.ts";
import { readJson } from "../../core/util/json.ts";
import { excerpt } from "../../core/util/text.ts";
import { dataStreamAsEvents, linesAsEvents, type Payload, readEvents } from "./events.ts";

const MAX_BODY_CHARACTERS = 32 * 1024 * 1024;
const JSON_LINES = /^application\/(x-)?(ndjson|jsonl)/;
/** The error texts of common proxies and web frameworks. A wrapper may pass one on with status 200. */
const PROXY_ERROR =
  /^(?:upstream connect error.{0,300}|no healthy upstream|upstream request timeout|(?:5\d\d:? )?(?:internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time-?out))$/is;
/** The 4xx statuses that may not recur: a timeout, a conflict, a lock, or a request that came too early. */
const TRANSIENT_STATUSES = [408, 409, 423, 425];

/** Reads a complete 2xx response, and throws for any other. `label` names the subject in error messages. */
export async function readBody(
  response: HttpResponse,
  label: string,
  done: string | undefined,
  started: number,
): Promise<Payload[]> {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  const chunks = chunksOf(response, label);
  if (response.ok && type.startsWith("text/event-stream")) return readEvents(chunks, label, done, started);
  if (response.ok && JSON_LINES.test(type)) return readEvents(linesAsEvents(chunks), label, done, started);
  if (response.ok && response.headers.get("x-vercel-ai-data-stream") !== null) {
    return readEvents(dataStreamAsEvents(chunks), label, done, started);
  }
  let text = "";
  for await (const chunk of chunks) text += chunk;
  const json = readJson(text, true)?.value;
  if (!response.ok) throw statusError(response, label, text);
  // Flask and Express label any string as HTML, so we take a body for a web page only if it has a tag.
  const page = type.includes("html") ? /<[a-z!/]/i : /^\s*<(!doctype|html)/i;
  if (json === undefined && page.test(text)) {
    throw new ProofmarkError("subject_unavailable", `${label} answered with HTML: ${excerpt(text, 120)}`, {
      hint: "Check that the url is the chat API, and not a web page or a login.",
    });
  }
  if (text.trim() === "" || PROXY_ERROR.test(text.trim())) {
    throw new ProofmarkError(
      "subject_unavailable",
      `${label} answered HTTP ${response.status} with only ${excerpt(text, 120)}`,
    );
  }
  if (json === undefined && !/^text\/(plain|markdown|html)/.test(type)) {
    // JSON that breaks off may be complete on a retry. Any other format would be just as unreadable next time.
    const code = /^\s*[[{]/.test(text) ? "subject_unavailable" : "subject_bad_reply";
    throw new ProofmarkError(code, `${label} answered ${excerpt(text, 120)}, which is not JSON`);
  }
  return [{ text, json }];
}

async function* chunksOf(response: HttpResponse, label: string): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let length = 0;
  try {
    for await (const bytes of response.chunks()) {
      const text = decoder.decode(bytes, { stream: true });
      length += text.length;
      if (length > MAX_BODY_CHARACTERS) break;
      if (text !== "") yield text;
    }
  } catch {
    throw new ProofmarkError("subject_unavailable", `${label} dropped the connection before its reply was whole`);
  }
  if (length > MAX_BODY_CHARACTERS) throw new ProofmarkError("subject_bad_reply", `${label} sent more than 32 MiB`);
  const rest = decoder.decode();
  if (rest !== "") yield rest;
}

function statusError({ status, headers }: HttpResponse, label: string, text: string): ProofmarkError {
  const target = headers.get("location")?.replace(/\?.*/s, "");
  if (status < 400 && target) {
    const hint = "Redirects are not followed: use the final URL.";
    return new ProofmarkError("subject_bad_reply", `${label} redirects to ${excerpt(target, 200)}`, { hint });
  }
  const reason = `${label} answered HTTP ${status}${text.trim() === "" ? "" : `: ${excerpt(text, 300)}`}`;
  if (status === 401 || status === 403) return new ProofmarkError("subject_unauthorized", reason);
  if (status === 429) return new ProofmarkError("subject_throttled", reason);
  return new ProofmarkError(
    status < 500 && !TRANSIENT_STATUSES.includes(status) ? "subject_refused" : "subject_unavailable",
    reason,
  );
}
