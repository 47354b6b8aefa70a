import type { JSONObject, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { SETTING_NAMES } from "../providers/setting-names.ts";
import { Refusal } from "./failure.ts";

type CallSettings = Omit<LanguageModelV4CallOptions, "prompt">;

const responseFormat = z.union([
  z.object({ type: z.literal("text") }),
  z.object({ type: z.literal("json_object") }).transform(() => ({ type: "json" })),
  z
    .object({
      type: z.literal("json_schema"),
      json_schema: z.object({
        schema: z.looseObject({}),
        name: z.string().optional(),
        description: z.string().optional(),
      }),
    })
    .transform(({ json_schema }) => ({ type: "json", ...json_schema })),
]);

const toolChoice = z.union([
  z.enum(["auto", "none", "required"]).transform((type) => ({ type })),
  z
    .object({ function: z.object({ name: z.string() }) })
    .transform((choice) => ({ type: "tool", toolName: choice.function.name })),
]);

/** The settings that are not plain numbers, from their form in chat completions to the AI SDK's. */
const FORMS: Record<string, z.ZodType> = {
  stop: z.union([z.string().transform((text) => [text]), z.array(z.string())]),
  reasoning_effort: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]),
  response_format: responseFormat,
  tool_choice: toolChoice,
};
const NUMBER = z.number();

/** As in chat completions, `null` leaves a field out, and whether to stream is not the user's to say. */
export function givenParams(params: Record<string, unknown> = {}): JSONObject {
  const given = Object.entries(params).filter(([name, value]) => value != null && !/^stream(_options)?$/.test(name));
  return Object.fromEntries(given) as JSONObject;
}

/** Splits `params` into the AI SDK's settings, and the fields that only the provider's own API knows. */
export function splitParams(params: JSONObject): { settings: CallSettings; fields: JSONObject } {
  const settings: Record<string, unknown> = {};
  const fields: JSONObject = {};
  for (const [name, value] of Object.entries(params)) {
    if (!Object.hasOwn(SETTING_NAMES, name)) {
      fields[name] = value;
      continue;
    }
    const setting = SETTING_NAMES[name as keyof typeof SETTING_NAMES];
    const parsed = (FORMS[name] ?? NUMBER).safeParse(value);
    if (!parsed.success) throw new Refusal(`${name} must have the form that it has in chat completions`);
    if (setting in settings) throw new Refusal(`${name} repeats another field`);
    settings[setting] = parsed.data;
  }
  return { settings, fields };
}

/** The name in `params` of what the AI SDK calls `feature`. */
export function paramName(feature: string): string {
  return Object.entries(SETTING_NAMES).find(([, setting]) => setting === feature)?.[0] ?? feature;
}

/** Adds the provider's own fields to a request. One that would replace a part of it, such as the model, is refused. */
export function withFields(body: Record<string, unknown>, fields: JSONObject): Record<string, unknown> {
  const merged = Object.entries(fields).map(([name, value]) => {
    const present = Object.hasOwn(body, name) ? body[name] : undefined;
    if (present == null) return [name, value];
    if (isRecord(present) && isRecord(value)) return [name, withFields(present, value as JSONObject)];
    if (/^(tools|include)$/.test(name) && Array.isArray(present)) return [name, present.concat(value)];
    throw new Refusal(`${name} would replace a field that the request already has`);
  });
  return { ...body, ...Object.fromEntries(merged) };
}
