import { z } from "zod";

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const texts = z.union([scalar, z.array(scalar)]);
const mapping = z.record(z.string(), z.unknown());
const evaluators = z.array(z.unknown()).optional();

export const turnSchema = z.strictObject({
  input: z.string().min(1),
  expected: z.unknown().optional(),
  evaluators: evaluators.describe("Checks on the answer to this turn."),
});

export const userSchema = z.strictObject({
  goal: z.string().min(1).describe("What the simulated user wants."),
  persona: z.string().optional().describe("Who they are and how they write."),
  max_turns: z.int().positive().default(10),
  model: z.string().optional().describe("Plays the user. Defaults to the judge model."),
});

/** This schema is for editors only. Rows are validated by row.ts, which is many times faster and does not copy them. */
const rowSchema = z
  .looseObject({
    id: scalar.describe("Defaults to a hash of input, context and vars."),
    input: z.unknown().describe("The user's message, or a list of chat messages."),
    expected: z.unknown().describe("The right answer, for the checks that use one."),
    context: z.unknown().describe("A passage or a list of them, each as text or `{ id, text }`."),
    vars: mapping.describe("Values for templates and column parameters. Unknown keys of the row join them."),
    tags: texts.describe("Slices for --tag, metrics and reports."),
    evaluators: evaluators.describe("Checks for this row alone."),
    must_pass: z.boolean().describe("Makes all of this row's checks fail_hard."),
    turns: z.array(z.union([scalar, turnSchema])).describe("A scripted conversation."),
    user: z.union([userSchema, scalar]).describe("A simulated user."),
    files: texts.describe("Images and PDFs, relative to the Definition."),
    tool_results: z.unknown().describe("Scripted results of the subject's tools."),
    output: z.unknown().describe("A recorded answer: text, `{ value }`, a wire transcript or `{ messages }`."),
    model: scalar.describe("The candidate that gave the recorded output."),
    trial: z.int().nonnegative().describe("The repeat that gave the recorded output."),
  })
  .partial();

export type RowField = keyof typeof rowSchema.shape;
export const ROW_FIELDS = Object.keys(rowSchema.shape) as RowField[];

const size = z.int().positive();

const shared = {
  columns: z
    .strictObject(Object.fromEntries(ROW_FIELDS.map((field) => [field, z.string().optional()])))
    .optional()
    .describe("Which column holds each field, such as `{ input: question }`."),
  sample: z
    .union([size, z.strictObject({ size, seed: z.int().nonnegative().default(0) })])
    .optional()
    .describe("Run only this many cases, the same ones every time."),
};

export const fixedSchema = z.strictObject({ kind: z.literal("fixed"), rows: z.array(rowSchema), ...shared });

const FORMATS = ["csv", "tsv", "json", "jsonl", "yaml", "xlsx", "parquet"] as const;
export type DatasetFormat = (typeof FORMATS)[number];

export const fileSchema = z.strictObject({
  kind: z.literal("file"),
  path: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .describe("A file or glob, or a list of them, relative to the Definition."),
  format: z.enum(FORMATS).optional().describe("Defaults to the one that the file's ending names."),
  sheet: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .optional()
    .describe("A workbook's sheet, or a list of them. Defaults to the only one that holds cases."),
  ...shared,
});

export const datasetSchema = z.discriminatedUnion("kind", [fixedSchema, fileSchema]);
