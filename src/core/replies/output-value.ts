import { isRecord } from "../config/validate.ts";
import { ProofmarkError } from "../errors.ts";
import { asText } from "../model/case.ts";
import type { Transcript } from "../model/transcript.ts";
import { lostInJson } from "../util/json-value.ts";
import { readFrameworkResult } from "./frameworks/forms.ts";
import type { Turn } from "./frameworks/run-log.ts";
import { readProviderReply } from "./providers.ts";

/**
 * Reads a reply that may give its answer as `output`, which checks get as that value. An agent function's reply and a
 * recording both pass through here, so that a check gets the same from either. `read` reads every other form.
 */
export function readWithOutput(given: unknown, read: (reply: unknown) => Transcript, turn?: Turn): Transcript {
  const run = readFrameworkResult(given, turn);
  const reply =
    run?.output === undefined ? (run?.fields ?? given) : { ...run.fields, final_text: null, output: run.output };
  if (!hasOutput(reply)) return read(reply);
  const { output, finalText: _, ...rest } = reply;
  const lost = lostInJson(output);
  if (lost) {
    const hint = "Return plain data.";
    throw new ProofmarkError("subject_bad_reply", `The agent's output holds ${lost}, which is not JSON`, { hint });
  }
  const finalText = asText(output);
  const transcript = read({ ...rest, final_text: finalText });
  // Reading takes reasoning out of a text, which must not change a value that quotes its markers.
  return typeof output === "string"
    ? { ...transcript, structuredOutput: false }
    : { ...transcript, finalText, structuredOutput: true };
}

/** Some providers' replies have an `output` too, which is not the answer itself. */
function hasOutput(reply: unknown): reply is Record<string, unknown> {
  if (!isRecord(reply) || !Object.hasOwn(reply, "output") || reply.output === undefined) return false;
  return (reply.finalText ?? reply.final_text ?? reply.value) == null && !readProviderReply(reply);
}
