import { ProofmarkError } from "../../core/errors.ts";
import type { ToolCall, Transcript } from "../../core/model/transcript.ts";
import { suggest } from "../../core/util/suggest.ts";
import { quote } from "../../core/util/text.ts";

/**
 * The one way for a check to read tool calls. "Never called" must not come from calls that could not be seen, or from
 * a misspelt name, so both are refused. `names` are the tools that the check asks about, and `otherTools` those that
 * the subject has in other cases.
 */
export function visibleCalls(
  transcript: Transcript,
  names: string[] = [],
  otherTools?: ReadonlySet<string>,
): ToolCall[] {
  const { toolCalls, tools, toolCallsUnknown } = transcript;
  if (toolCallsUnknown) throw callsUnknownError(toolCallsUnknown);
  const called = toolCalls.map(({ name }) => name);
  for (const name of names) {
    if (called.includes(name) || otherTools?.has(name)) continue;
    if (tools) requireKnownTool(name, [...tools.map((tool) => tool.name), ...(otherTools ?? [])]);
    else {
      const variant = called.find((each) => withoutCaseOrSeparators(each) === withoutCaseOrSeparators(name));
      if (variant !== undefined) requireKnownTool(name, [variant]);
    }
  }
  return toolCalls;
}

export function requireKnownTool(name: string, known: string[]): void {
  if (known.includes(name)) return;
  const hint = known.length > 0 ? suggest(name, [...new Set(known)]) : "It has no tools; declare them under its tools.";
  throw new ProofmarkError("unknown_tool", `The subject has no tool ${quote(name)}`, { hint });
}

/** For users' code, which may or may not read `toolCalls`: where they cannot be seen, reading them throws. */
export function guardToolCalls<Copy extends object>(copy: Copy, { toolCallsUnknown }: Transcript): Copy {
  if (!toolCallsUnknown) return copy;
  const get = (): never => {
    throw callsUnknownError(toolCallsUnknown);
  };
  return Object.defineProperty(copy, "toolCalls", { get, enumerable: false });
}

function callsUnknownError(why: Transcript["toolCallsUnknown"]): ProofmarkError {
  const reason =
    why === "unread"
      ? "The answer seems to hold tool calls in a place where they are not read"
      : "The answer is only text, and does not show which tools were called";
  return new ProofmarkError("tool_calls_unknown", reason);
}

/** Makes `issueRefund` and `issue_refund` equal. */
function withoutCaseOrSeparators(name: string): string {
  return name.toLowerCase().replace(/[_.-]/g, "");
}
