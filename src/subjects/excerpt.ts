import { redact } from "../core/util/redact.ts";
import { quote } from "../core/util/text.ts";

/** The start of a reply, for a message. A subject may echo the secrets that it was sent. */
export function excerpt(text: string, limit: number): string {
  return quote(redact(text), limit);
}
