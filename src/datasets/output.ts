import { isRecord } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { asText, type Case } from "../core/model/case.ts";
import type { Transcript } from "../core/model/transcript.ts";
import { readWithOutput } from "../core/replies/output-value.ts";
import { earlyEndOf, isStopKey } from "../core/replies/stop-reason.ts";
import { suggestsToolCalls } from "../core/replies/unread-calls.ts";
import { parseTranscript } from "../core/replies/wire.ts";
import { normalizeColumnName } from "./columns.ts";
import { asSpelled, parseCell, parseNames, toList } from "./values.ts";

/** The normalised names of the columns that list the tools that the subject called. */
const TOOLS_CALLED_COLUMNS = ["toolscalled", "toolsused"];
const NO_CALLS = /^(?:none|n\/a|-)$/i;

/**
 * Reads a row's recorded answer. Logs often keep its tool calls and its stop reason in other columns, so those are read
 * too.
 */
export function toOutput(written: unknown, vars: Case["vars"], input = ""): Transcript {
  let transcript = parseOutput(written, input);
  if (transcript.messages && vars.completed === false) transcript.completed = false;
  for (const column in vars) {
    if (!/tool|reason/i.test(column)) continue;
    const cell = vars[column];
    if (isStopKey(normalizeColumnName(column))) {
      // Of the names for a content filter we accept only this one. Others, such as "safety", are ordinary words that
      // such a column may hold.
      const isCut = earlyEndOf(cell) === "cut" || cell === "content_filter";
      if (isCut) transcript = { ...transcript, completed: false, stopReason: String(cell) };
    } else if (transcript.toolCalls.length === 0) {
      if (TOOLS_CALLED_COLUMNS.includes(normalizeColumnName(column))) transcript = withCallsFrom(cell, transcript);
      // A column such as `tool_calls` may hold the expected calls or the actual ones, so the actual ones count as
      // unknown.
      else if (
        /call/i.test(column) &&
        suggestsToolCalls(column) &&
        toList(parseCell(cell)).length > 0 &&
        !listsCalls(written)
      ) {
        transcript.toolCallsUnknown = "unread";
      }
    }
  }
  return transcript;
}

function parseOutput(written: unknown, question: string): Transcript {
  try {
    if (typeof written !== "object") return parseTranscript(asText(written));
    const output = isRecord(written) && locate(written) ? withSpelledText(written) : written;
    return readWithOutput(output, parseTranscript, { question, seen: new Set() });
  } catch (error) {
    throw new ProofmarkError("invalid_row", `In output: ${messageOf(error)}`, { hint: "" });
  }
}

function listsCalls(output: unknown): boolean {
  return isRecord(output) && ["tool_calls", "toolCalls", "messages"].some((key) => key in output);
}

/**
 * Adds the calls in a `tools_called` cell. It holds JSON or the tools' names, perhaps in the brackets and quotes that
 * Python prints.
 */
function withCallsFrom(cell: unknown, transcript: Transcript): Transcript {
  const written = parseNames(cell);
  const listed = toList(typeof written === "string" ? written.replace(/[[\]']/g, "") : written, /[\r\n,;]/)
    .map((call) => (typeof call === "string" ? call.trim() : call))
    .filter((call) => !NO_CALLS.test(String(call)));
  try {
    const read = parseTranscript({ final_text: transcript.finalText, tool_calls: listed });
    const wasOnlyBlank = transcript.toolCallsUnknown && transcript.finalText === "" && !transcript.stopReason;
    const completed = wasOnlyBlank ? read.completed : transcript.completed;
    return { ...transcript, toolCalls: read.toolCalls, toolCallsUnknown: read.toolCallsUnknown, completed };
  } catch {
    // Only a check on tool calls needs this column, and such a check will report that the calls are unknown.
    return { ...transcript, toolCallsUnknown: "unread" };
  }
}

function withSpelledText(output: Record<string, unknown>): Record<string, unknown> {
  const keys = ["value", "final_text", "finalText"].filter((key) => typeof output[key] !== "object" && key in output);
  return { ...output, ...Object.fromEntries(keys.map((key) => [key, asSpelled(output, key)])) };
}
