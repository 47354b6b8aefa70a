import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { getOrCreate, valueAt } from "../../core/util/collections.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { ChatMessage, ChatRequest } from "../gateway.ts";
import { type Workaround, withParams } from "../http/workarounds.ts";

const schemas = new WeakMap<z.ZodType, object>();

/** Many gateways refuse these keywords in strict mode. The reply is still validated against them here. */
const UNSUPPORTED_KEYWORDS = ["$schema", "default", "minLength", "maxLength"];
/** Anthropic refuses these too. Elsewhere they keep a small model to the scale, and to one verdict for each item. */
const BOUNDS = /minimum|maximum|exclusiveM(?:in|ax)imum|multipleOf|minItems|maxItems/.source;
const FORMAT_REFUSED = /response.?(format|schema)|json.?(schema|object|mode)|structured.output|format\.schema/i;

/** Structured output in strict mode. Properties keep their order, so a model reasons before it scores. */
export function responseFormat(name: string, schema: z.ZodType): object {
  return {
    type: "json_schema",
    json_schema: { name, strict: true, schema: getOrCreate(schemas, schema, toStrictSchema) },
  };
}

function toStrictSchema(schema: z.ZodType): object {
  const { $schema: _, ...root } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema: node }) {
      for (const keyword of UNSUPPORTED_KEYWORDS) delete node[keyword];
      if (node.oneOf) [node.anyOf, node.oneOf] = [node.oneOf, undefined];
      if (node.properties) Object.assign(node, { required: Object.keys(node.properties), additionalProperties: false });
    },
  });
  return root;
}

/** Ever plainer ways to ask for JSON: a schema without bounds, any JSON object, and words alone. */
export const FORMAT_WORKAROUNDS: Workaround[] = [
  {
    name: "bounds in words",
    refusal: new RegExp(`^(?=.*(schema|format|propert|keyword)).*\\b(${BOUNDS})\\b`, "is"),
    apply: (request) => withParams(request, { response_format: withBoundsInWords(request.params?.response_format) }),
  },
  {
    name: "the schema in the prompt",
    refusal: FORMAT_REFUSED,
    apply: (request) => withSchemaInPrompt(request, { type: "json_object" }),
  },
  {
    name: "no response_format",
    refusal: FORMAT_REFUSED,
    apply: (request) => withParams(request, { response_format: null }),
  },
];

function withBoundsInWords(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(withBoundsInWords);
  if (!isRecord(node)) return node;
  const isBound = ([name, value]: [string, unknown]): boolean =>
    typeof value === "number" && new RegExp(`^(${BOUNDS})$`).test(name);
  const entries = Object.entries(node);
  const kept = entries.filter((entry) => !isBound(entry)).map(([name, value]) => [name, withBoundsInWords(value)]);
  const words = entries.filter(isBound).map(([name, value]) => `${name}: ${value}`);
  const description = [node.description, `(${words.join(", ")})`].filter(Boolean).join(" ");
  return { ...Object.fromEntries(kept), ...(words.length > 0 && { description }) };
}

/** Moves the request's schema to its system message, and asks for `format` in its place. */
export function withSchemaInPrompt(request: ChatRequest, format: unknown): ChatRequest {
  const schema = valueAt(request.params, "response_format", "json_schema", "schema");
  if (!schema) return request;
  const rule = `Reply with one JSON object that fits this JSON schema, and not with the schema itself: ${toJson(schema)}`;
  const [first, ...rest] = request.messages;
  const messages: ChatMessage[] =
    first?.role === "system" && typeof first.content === "string"
      ? [{ role: "system", content: `${first.content}\n\n${rule}` }, ...rest]
      : [{ role: "system", content: rule }, ...request.messages];
  return withParams({ ...request, messages }, { response_format: format });
}
