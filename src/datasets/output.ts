import { asText, type Case } from "../core/case.ts";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { earlyEndOf, isStopKey } from "../core/replies/stop-reason.ts";
import type { Transcript } from "../core/transcript.ts";
import { isRecord } from "../core/validate.ts";
import { parseTranscript } from "../core/wire.ts";
import { locate } from "../core/yaml.ts";
import { foldName } from "./columns.ts";
import { asTyped, toList, toStructure, wrongValue } from "./values.ts";

/** A recorded answer. Logs keep its tool calls and its stop reason in columns beside it, so those are read too. */
export function toOutput(written: unknown, vars: Case["vars"]): Transcript {
  try {
    const output = isRecord(written) && locate(written) ? withTypedText(written) : written;
    let transcript = parseTranscript(typeof output === "object" ? output : asText(output));
    if (transcript.messages && vars.completed === false) transcript.completed = false;
    for (const column in vars) {
      const name = foldName(column);
      if (name === "toolscalled") transcript = withCallsFrom(vars[column], transcript);
      // Such a column holds the expected calls as often as those that were made.
      else if (name === "toolcalls" && transcript.toolCalls.length === 0 && !listsCalls(written))
        transcript.toolCallsUnknown = "unread";
      else if (isStopKey(name) && earlyEndOf(vars[column]))
        transcript = { ...transcript, completed: false, stopReason: String(vars[column]) };
    }
    return transcript;
  } catch (error) {
    throw new ProofmarkError("invalid_row", `In output: ${messageOf(error)}`, { hint: "" });
  }
}

function listsCalls(output: unknown): boolean {
  return isRecord(output) && ["tool_calls", "toolCalls", "messages"].some((key) => key in output);
}

/** In a spreadsheet, the cell is JSON or the tools' names. */
function withCallsFrom(cell: unknown, transcript: Transcript): Transcript {
  if (transcript.toolCalls.length > 0) return transcript;
  const listed = toList(toStructure(cell), /[\r\n,;]/).map((call) =>
    typeof call === "string" ? toToolName(call) : call,
  );
  const { toolCalls, completed } = parseTranscript({ final_text: transcript.finalText, tool_calls: listed });
  const wasOnlyBlank = transcript.toolCallsUnknown && transcript.finalText === "";
  return {
    ...transcript,
    toolCalls,
    toolCallsUnknown: undefined,
    completed: wasOnlyBlank ? completed : transcript.completed,
  };
}

function toToolName(text: string): string {
  if (/^[\p{L}\p{N}_.:/-]+$/u.test(text.trim())) return text.trim();
  throw wrongValue("A tool in tools_called", text, "Write the tools' names, or a JSON list of { name, arguments }.");
}

function withTypedText(output: Record<string, unknown>): Record<string, unknown> {
  const keys = ["value", "final_text", "finalText"].filter((key) => typeof output[key] !== "object" && key in output);
  return { ...output, ...Object.fromEntries(keys.map((key) => [key, asTyped(output, key)])) };
}
