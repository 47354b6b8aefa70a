import { z } from "zod";
import { isRecord, lookUpKind, validate, validateAsWritten } from "../core/config/validate.ts";
import type { Location } from "../core/errors.ts";
import { interpreterSchema } from "../core/workers/spec.ts";
import type { AgentFunction } from "./adapters.ts";
import { mcpEntrySchema } from "./chat/mcp/spec.ts";
import { toolSchema } from "./chat/tool-script.ts";
import { timeoutSchema } from "./timeout.ts";

const text = z.string().min(1);
const fields = z.record(z.string(), z.unknown());

const common = {
  ref: text.optional().describe("An entry of subjects in proofmark.yaml, a file, or a model or alias on the gateway."),
  file: text.optional().describe("Like ref, but always a file."),
  version: text.optional().describe("Fills {version} when neither a candidate nor --subject-version does."),
  model: text.optional().describe("The model, unless a candidate names another."),
  params: fields.optional().describe("Request fields for the model; a bot or agent receives them as params."),
};

const toolLoop = {
  tools: z
    .array(z.union([...toolSchema.options, mcpEntrySchema]))
    .optional()
    .describe("Tools with scripted results, and MCP servers, whose tools really run."),
  max_steps: z.int().min(1).max(1000).optional().describe("Model replies in one turn. Defaults to 10."),
};

const system = z.string().optional().describe("A system message, sent as written.");
const timeout = timeoutSchema.describe(
  "For one reply: 30s, 5m, or a number of milliseconds. Defaults to 2m for a bot and 5m for an agent.",
);

const endpoint = {
  url: text.optional().describe("May hold {version}, row variables and environment variables."),
  headers: z.record(z.string(), z.string()).optional().describe("May hold row variables and environment variables."),
};

const message = z.strictObject({ role: z.enum(["system", "user", "assistant"]), content: z.string() });

const response = z.strictObject({
  text: text.optional().describe("JSONPath to the reply, or to its next piece in each event of a stream."),
  tool_calls: text.optional().describe("JSONPath to the tool calls."),
  usage: text.optional().describe("JSONPath to the token counts."),
  input_tokens: text.optional().describe("JSONPath to the count of input tokens, where usage has names of its own."),
  output_tokens: text.optional().describe("JSONPath to the count of output tokens."),
  extra: z.record(text, text).optional().describe("Further fields for your own checks: each name with its JSONPath."),
  context: text.optional().describe("JSONPath to the retrieved passages."),
  context_id: text.optional().describe("JSONPath to the id within one passage. Defaults to $.id."),
  context_text: text.optional().describe("JSONPath to the text within one passage. Defaults to $.text."),
  session: text.optional().describe("JSONPath to the session id that later turns send as {{ session }}."),
  error: text.optional().describe("JSONPath to an error message. Defaults to $.error."),
  omits_empty: z
    .boolean()
    .optional()
    .describe("The bot leaves out the keys of its calls and passages when there are none."),
  event: text.optional().describe("The name or type of the events that hold the reply. Defaults to all."),
  done: text.optional().describe("The name, type or data of a stream's last event; `close` if it has none."),
});

const KINDS = {
  model: z.strictObject({ kind: z.literal("model"), ...common, ...toolLoop, system }),
  prompt: z.strictObject({
    kind: z.literal("prompt"),
    ...common,
    ...toolLoop,
    name: z.string().optional().describe("A label."),
    description: z.string().optional().describe("A note for people."),
    messages: z.array(message).min(1).max(500).optional().describe("Each content is a Liquid template."),
    template: text.optional().describe("One Liquid template: the user's message if it uses input, else the system's."),
  }),
  skill: z.strictObject({
    kind: z.literal("skill"),
    ...common,
    ...toolLoop,
    system,
    files: z.record(z.string(), z.string()).optional().describe("The skill in place: each path with its text."),
    rivals: z.array(text).optional().describe("Folders of other skills that the model can pick."),
  }),
  bot: z.strictObject({
    kind: z.literal("bot"),
    ...common,
    ...endpoint,
    method: z.enum(["POST", "GET", "PUT"]).optional().describe("Defaults to POST."),
    request: z
      .unknown()
      .optional()
      .describe("The body, sent as JSON unless a content-type says otherwise. Each string is a template."),
    response: response.optional(),
    timeout,
  }),
  agent: z.strictObject({
    kind: z.literal("agent"),
    ...common,
    ...endpoint,
    module: text.optional().describe("A TypeScript, JavaScript or Python file that exports the agent function."),
    export: text.optional().describe("The function's name. Defaults to the default export, and in Python to agent."),
    python: interpreterSchema,
    cmd: z
      .array(z.string(), "Write it as a list, like [python3, agent.py]")
      .min(1)
      .optional()
      .describe("The program and its arguments. No shell is involved."),
    persistent: z.boolean().optional().describe("The command is a worker: it starts once, and answers many requests."),
    cwd: text.optional().describe("Where the command starts. Defaults to the Definition's folder."),
    env: z
      .record(z.string(), z.string())
      .optional()
      .describe("Further variables for the command or the Python module, which may refer to ours."),
    model_env: text.optional().describe("The variable that holds the model. Defaults to AGENT_MODEL."),
    input: z.enum(["stdin", "argv", "json"]).optional().describe("How the command gets the message."),
    timeout,
  }),
  /** Any system whose outputs the rows already hold. It has nothing to do with a system message. */
  system: z.strictObject({ kind: z.literal("system"), ref: text.optional().describe("A label.") }),
  traffic: z.strictObject({ kind: z.literal("traffic"), ref: text.optional().describe("The traffic source.") }),
};

/** Only TypeScript can hold a function, so it stays out of the JSON Schema. */
const agentInCode = KINDS.agent.extend({
  run: z.custom<AgentFunction>((value) => typeof value === "function", "Expected a function").optional(),
});

export const subjectSchema = z.discriminatedUnion("kind", [
  KINDS.model,
  KINDS.prompt,
  KINDS.skill,
  KINDS.bot,
  KINDS.agent,
  KINDS.system,
  KINDS.traffic,
]);

export type SubjectSpec = Exclude<z.output<typeof subjectSchema>, { kind: "agent" }> | z.output<typeof agentInCode>;
export type SpecOf<Kind extends SubjectSpec["kind"]> = Extract<SubjectSpec, { kind: Kind }>;
export type LiveSpec = Exclude<SubjectSpec, { kind: "system" | "traffic" }>;

const SCHEMAS = new Map<string, z.ZodType<SubjectSpec>>(Object.entries({ ...KINDS, agent: agentInCode }));

/** Validates a subject, and returns it as it was written, so that later errors can still find its lines in the YAML. */
export function parseSubject(written: unknown, at?: Location): SubjectSpec {
  const entry = isRecord(written) ? written : validate(fields, written, { label: "the subject", at });
  const schema = lookUpKind(SCHEMAS, entry, { label: "subject", at });
  return validateAsWritten(schema, entry, { label: `the ${entry.kind} subject`, at }) as SubjectSpec;
}

/** Recorded subjects are scored from the rows' outputs, and never called. */
export function isRecorded(spec: SubjectSpec): spec is SpecOf<"system" | "traffic"> {
  return spec.kind === "system" || spec.kind === "traffic";
}
