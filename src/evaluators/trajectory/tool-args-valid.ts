import { z } from "zod";
import { type Files, readText } from "../../core/config/files.ts";
import { isRecord, validate } from "../../core/config/validate.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { ToolCall, ToolDefinition } from "../../core/model/transcript.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { listSome, plural } from "../../core/util/text.ts";
import { toolSchema, unwrapTool } from "../../subjects/chat/tool-script.ts";
import { defineEvaluator } from "../define.ts";
import type { Validator } from "../structure/schema/compile.ts";
import { formatCall } from "./format.ts";

const toolList = z.array(toolSchema).min(1);

/** Transcripts tend to repeat a few schemas. The limit bounds memory when they do not. */
const MAX_CACHED_SCHEMAS = 500;

/**
 * Checks that every tool call names a tool that exists, with arguments that its JSON Schema accepts.
 * @example toolArgsValid()
 */
export const toolArgsValid = defineEvaluator({
  kind: "tool_args_valid",
  summary: "Every tool call names a tool that exists, with arguments that the tool's JSON Schema accepts.",
  params: z.strictObject({
    tools: z
      .union([toolList, z.string().min(1)])
      .optional()
      .describe("A list of `{ name, parameters }`, or a JSON or YAML file of them. Defaults to the subject's tools."),
  }),
  positional: ["tools"],
  readFiles: async ({ tools }, { files }) => typeof tools === "string" && readTools(tools, files),
  async create({ tools }, { files, trusted }) {
    const listed = typeof tools === "string" ? await readTools(tools, files) : tools;
    const given = listed?.map(unwrapTool);
    const validatorOf = await schemaCache(trusted);
    for (const tool of given ?? []) await validatorOf(tool);

    const findProblem = async (call: ToolCall, known: ToolDefinition[]): Promise<string | undefined> => {
      const tool = known.find(({ name }) => name === call.name);
      const args = call.arguments ?? {};
      if (!tool) return "there is no such tool";
      if (!isRecord(args)) return "the arguments are not a JSON object";
      return (await validatorOf(tool))(args)?.replace(/(^|; )the answer /g, "$1");
    };
    return {
      identity: given,
      tools: () => [],
      async grade({ transcript, testCase }) {
        const known = given ?? transcript.tools ?? [];
        if (!known.some(({ parameters }) => parameters)) {
          throw new ProofmarkError(
            "tool_schemas_missing",
            `No tool of case ${testCase.id} has a schema in "parameters"`,
          );
        }
        const faults: string[] = [];
        for (const call of transcript.toolCalls) {
          const fault = await findProblem(call, known);
          if (fault) faults.push(`${formatCall(call)}: ${fault}`);
        }
        const calls = plural(transcript.toolCalls.length, "call");
        return faults.length === 0
          ? { value: true, comment: `made ${calls}, none invalid` }
          : { value: false, comment: `${faults.length} of ${calls} invalid: ${listSome(faults, 3)}` };
      },
    };
  },
});

async function readTools(path: string, files: Files): Promise<z.output<typeof toolList>> {
  const text = await readText(files, path);
  const label = files.label(path);
  return validate(toolList, readJson(text)?.value ?? parseYaml(text, label, files), { label });
}

async function schemaCache(trusted: boolean): Promise<(tool: ToolDefinition) => Promise<Validator>> {
  const { LRUCache } = await import("lru-cache");
  const { compileSchema } = await import("../structure/schema/compile.ts");
  const compiled = new LRUCache<string, Promise<Validator>>({ max: MAX_CACHED_SCHEMAS });
  return ({ name, parameters = {} }) => {
    const key = toJson(parameters);
    const load = async (uri: string): Promise<never> => {
      const hint = "A tool's schema must be complete in itself.";
      throw new ProofmarkError("invalid_schema", `The schema of the tool ${name} refers to ${uri}`, { hint });
    };
    const validator =
      compiled.get(key) ?? compileSchema(parameters, { draft: "2020-12", formats: false, trusted, load });
    compiled.set(key, validator);
    return validator;
  };
}
