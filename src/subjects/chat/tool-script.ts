import { z } from "zod";
import { isRecord, validateInPlace } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { ToolCall } from "../../core/model/transcript.ts";
import { deepEqual } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { suggest } from "../../core/util/suggest.ts";

export type ToolOutcome = Pick<ToolCall, "result" | "error">;

const fields = z.record(z.string(), z.unknown());
const outcome = {
  result: z.unknown().optional().describe("What the tool returns."),
  error: z.string().optional().describe("The tool fails with this message."),
};
const rule = z.strictObject({
  when: fields.optional().describe("Applies to calls whose arguments include these."),
  times: z.int().positive().optional().describe("Applies this often in a case, and then gives way to the next rule."),
  ...outcome,
});
const rowRules = z.array(rule.extend({ name: z.string() }));
type Rule = z.output<typeof rowRules>[number];

const type = z.literal("function").optional();
const definition = z.strictObject({
  type,
  name: z.string().min(1),
  description: z.string().optional(),
  parameters: fields.optional().describe("JSON Schema of the arguments."),
  strict: z.boolean().nullish(),
});
const script = {
  results: z.array(rule).optional().describe("Rules, of which the first that applies decides."),
  ...outcome,
};
const bareTool = definition.extend(script);
export type ScriptedTool = z.output<typeof bareTool>;
export const scriptSchema = z.strictObject(script);

/** A tool as an MCP server lists it. Its model is told only the name, the description and the input schema. */
const pastedTool = definition.pick({ name: true, description: true }).extend({
  inputSchema: fields.describe("JSON Schema of the arguments."),
  title: z.string().optional(),
  outputSchema: fields.optional(),
  annotations: fields.optional(),
  execution: fields.optional(),
  icons: z.array(fields).optional(),
  _meta: fields.optional(),
  ...script,
});

/**
 * A tool: bare, in chat-completions form, or pasted from an MCP server. Unknown keys are refused: a schema under a key
 * that we ignored would let every call pass its check.
 */
export const toolSchema = z.union([bareTool, z.strictObject({ type, function: definition, ...script }), pastedTool]);

/** MCP allows a dot in a tool's name, and most model providers do not. */
export function offeredName(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

export function unwrapTool(tool: z.output<typeof toolSchema>): ScriptedTool {
  if ("inputSchema" in tool) {
    const { name, description, inputSchema, results, result, error } = tool;
    return { name: offeredName(name), description, parameters: inputSchema, results, result, error };
  }
  if (!("function" in tool)) return tool;
  const { function: inner, ...rest } = tool;
  return { ...inner, ...rest };
}

/**
 * Gives scripted results for one run of a case. The row's rules are tried first, then the tool's rules, then its plain
 * result. A tool that has none of these gives `undefined`.
 */
export function toolScript(
  tools: ScriptedTool[],
  testCase: Case,
): (name: string, args: unknown) => ToolOutcome | undefined {
  const rules = [...rulesOfRow(testCase, tools), ...tools.flatMap(rulesOfTool)].map((each) => ({
    ...each,
    left: each.times ?? Number.POSITIVE_INFINITY,
  }));
  return (name, args) => {
    const own = rules.filter((each) => each.name === name);
    if (own.length === 0) return undefined;
    const match = own.find(({ when = {}, left }) => left > 0 && includes(args, when));
    if (!match) return { error: "Nothing was found for these arguments." };
    match.left--;
    return match.error === undefined
      ? { result: match.result === undefined ? "ok" : match.result }
      : { error: match.error };
  };
}

export function rulesOfTool({ name, results = [], result, error }: ScriptedTool): Rule[] {
  const fallback = result === undefined && error === undefined ? [] : [{ result, error }];
  return [...results, ...fallback].map((each) => ({ ...each, name }));
}

/**
 * A row's `tool_results` is a list of rules, or a mapping from tool names to results. A spreadsheet cell holds either
 * as JSON.
 */
export function rulesOfRow({ toolResults, at }: Case, tools: ScriptedTool[]): Rule[] {
  if (toolResults === undefined) return [];
  const written = (typeof toolResults === "string" && readJson(toolResults)?.value) || toolResults;
  // Stored baselines hash `tool_results` after validation has converted it, so it is converted in place.
  const rules = isRecord(written)
    ? Object.entries(written).map(([name, result]) => ({ name, result }))
    : validateInPlace(rowRules, written, { label: "tool_results", at });
  const names = tools.map((tool) => tool.name);
  const unknownTool = rules.find(({ name }) => !names.includes(name));
  if (!unknownTool) return rules;
  const hint = names.length > 0 ? suggest(unknownTool.name, names) : "Declare it in the subject's tools.";
  throw new ProofmarkError("invalid_value", `tool_results names "${unknownTool.name}", which is not a tool`, {
    at,
    hint,
  });
}

/** Scalars compare as text, so that `order: 1042` in YAML matches a model's `"1042"`. */
function includes(actual: unknown, wanted: unknown): boolean {
  if (isRecord(wanted)) {
    return isRecord(actual) && Object.entries(wanted).every(([key, value]) => includes(actual[key], value));
  }
  return typeof wanted === "object" || typeof actual === "object"
    ? deepEqual(actual, wanted)
    : String(actual) === String(wanted);
}
