import { z } from "zod";
import { configSchema } from "../core/config/config.ts";
import type { Declaration } from "../core/model/declaration.ts";
import { datasetSchema } from "../datasets/index.ts";
import { entrySchema, paramsOf } from "../evaluators/entry.ts";
import { EVALUATORS } from "../evaluators/registry.ts";
import { metricEntrySchema } from "../metrics/entry.ts";
import { METRICS } from "../metrics/registry.ts";
import { subjectSchema } from "../subjects/index.ts";
import { definitionSchema, specSchema } from "./schema.ts";

const column = z.strictObject({ column: z.string() }).meta({ id: "column", description: "Taken from each row." });

/** For editors: the Definition with the parameters of every kind. */
export function definitionJsonSchema(): object {
  const evaluators = EVALUATORS.values().map((declaration) => {
    const shape = Object.entries(paramsOf(declaration).shape).map(([name, schema]) => [name, orColumn(schema)]);
    return entryOf(entrySchema, declaration, z.strictObject(Object.fromEntries(shape)));
  });
  const metrics = METRICS.values().map((declaration) => entryOf(metricEntrySchema, declaration, declaration.params));
  const spec = specSchema.extend({
    subject: subjectSchema,
    dataset: datasetSchema.optional(),
    evaluators: z.array(z.union([z.enum([...EVALUATORS.keys()]), ...evaluators])).optional(),
    metrics: z.array(z.union([z.enum([...METRICS.keys()]), ...metrics])).optional(),
  });
  return toJsonSchema(definitionSchema.extend({ spec }), "Proofmark Definition");
}

export function configJsonSchema(): object {
  return toJsonSchema(
    configSchema.extend({ subjects: z.record(z.string(), subjectSchema).optional() }),
    "proofmark.yaml",
  );
}

function entryOf(entry: z.ZodObject, { kind, summary }: Declaration, params: z.ZodObject): z.ZodType {
  const needsParams = Object.values(params.shape).some((schema) => !schema.safeParse(undefined).success);
  return entry
    .omit({ declaration: true })
    .extend({ kind: z.literal(kind).describe(summary), params: needsParams ? params : params.optional() });
}

function orColumn(schema: z.ZodType): z.ZodType {
  const either = z.union([schema, column]).describe(schema.description ?? "");
  return schema.safeParse(undefined).success ? either.optional() : either;
}

function toJsonSchema(schema: z.ZodType, title: string): object {
  return {
    title,
    ...z.toJSONSchema(schema, {
      target: "draft-7",
      io: "input",
      unrepresentable: "any",
      // Where text is wanted, `value: 42` is taken as typed.
      override({ jsonSchema }) {
        if (jsonSchema.type === "string" && !jsonSchema.enum && !jsonSchema.const) {
          Object.assign(jsonSchema, { type: ["string", "number"] });
        }
      },
    }),
  };
}
