import { z } from "zod";
import { readJson } from "../../core/util/json.ts";

/** Lets a cell or a log give the value as JSON text. */
function orJsonText<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>, z.input<Schema> | string> {
  const parsed = z.string().transform((text): unknown => readJson(text)?.value ?? text);
  return z.union([schema, parsed.pipe(schema)]) as never;
}

export const toolName = z
  .string()
  .trim()
  .regex(/^[^\s"(),[\]{}]+$/, "A tool's name has no spaces, quotes, commas or brackets.");

export const toolArguments = orJsonText(z.record(z.string(), z.unknown()));

/** The parameters that narrow a check to the calls with certain arguments. */
export const argumentFilter = {
  arguments: toolArguments.optional().describe("Count only the calls with these arguments."),
  args: z.enum(["subset", "exact"]).default("subset").describe("Whether such a call may have further arguments."),
};
