import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import type { ToolCall } from "../../core/model/transcript.ts";
import { mapScalars } from "../../core/util/long-integers.ts";
import { listSome } from "../../core/util/text.ts";
import { defineEvaluator, type Grade } from "../define.ts";
import { requireExact } from "../structure/json-answer.ts";
import { formatCall, listCalls } from "./format.ts";
import { type ExpectedCall, matcherFor } from "./matching.ts";
import { argumentFilter, toolName } from "./params.ts";

/**
 * Checks that a tool was never called, or never with certain arguments.
 * @example toolNotCalled("issue_refund")
 */
export const toolNotCalled = defineEvaluator({
  kind: "tool_not_called",
  summary: "A tool was never called, or never with certain arguments. A call that failed still counts.",
  params: z.strictObject({
    name: z.union([toolName, z.array(toolName).min(1)]).describe("The tool, or a list of tools."),
    ...argumentFilter,
  }),
  positional: ["name"],
  create({ name: names, arguments: given, args }) {
    const forbidden = [names].flat().map((name) => ({ name, arguments: requireExact(given) }));
    const compared = forbidden.map(withTextScalars);
    const matches = matcherFor(args);
    const avoided = `never called ${listSome(forbidden.map((call) => formatCall(call)))}`;
    const grade: Grade = ({ transcript: { toolCalls } }) => {
      const made = toolCalls.filter((call) => compared.some((each) => matches(each, withTextScalars(call))));
      const unseen =
        given && toolCalls.find((call) => call.argumentsUnknown && forbidden.some(({ name }) => name === call.name));
      if (unseen && made.length === 0) {
        const hint = "Report each call as { name, arguments }.";
        throw new ProofmarkError("tool_calls_unknown", `The call of ${unseen.name} does not show its arguments`, {
          hint,
        });
      }
      return { value: made.length === 0, comment: made.length === 0 ? avoided : listCalls(made) };
    };
    return { tools: () => [names].flat(), grade };
  },
});

/**
 * Turns the scalar arguments into text. A tool treats `1042` and `"1042"` alike, so forbidding one must forbid both.
 */
function withTextScalars({ name, arguments: given }: ExpectedCall): ToolCall {
  return { name, arguments: mapScalars(given, (value) => (value == null ? value : String(value))) };
}
