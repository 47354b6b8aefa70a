import { z } from "zod";
import { isRecord, lookUpKind, validate, validateAsWritten } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import { asText } from "../core/model/case.ts";
import { isColumnRef } from "../core/model/declaration.ts";
import { quote } from "../core/util/text.ts";
import type { EvaluatorDeclaration } from "./define.ts";
import { EVALUATORS } from "./registry.ts";
import { hasTemplate } from "./row-template.ts";
import { targetSchema } from "./target.ts";

const SCALE = "Scores and their thresholds lie in 0..1.";
export const unitInterval = z.number().min(0, SCALE).max(1, SCALE);

export const entrySchema = z.strictObject({
  kind: z.string(),
  name: z.string().min(1).optional().describe("Names the Score. Defaults to the kind."),
  weight: z.number().positive().optional().describe("Its weight in the case's score. Defaults to 1."),
  threshold: unitInterval.optional().describe("The least mean over all cases."),
  fail_hard: z.boolean().optional().describe("One failure fails the run, whatever the thresholds."),
  not: z.boolean().optional().describe("Inverts the check."),
  params: z.unknown().optional(),
  declaration: z
    .custom<EvaluatorDeclaration>((value) => isRecord(value) && typeof value.create === "function")
    .optional(),
});

/** A validated evaluator entry. */
export interface CheckSpec extends Omit<z.output<typeof entrySchema>, "params"> {
  declaration: EvaluatorDeclaration;
  /**
   * The parameters as written, with their templates unfilled. Those that come from columns are in `columns` instead.
   */
  params: Record<string, unknown>;
  /** The parameters that are written as `{ column: name }`, each with the name of its column. */
  columns: [param: string, column: string][];
  at?: Location;
  /** The whole entry, for the evaluation's hash. */
  asWritten(): unknown;
}

const paramSchemas = new WeakMap<EvaluatorDeclaration, z.ZodObject>();

/** An evaluator's own parameters, with `target` if it reads text and `min` if it gives grades. */
export function paramsOf(declaration: EvaluatorDeclaration): z.ZodObject {
  const schema =
    paramSchemas.get(declaration) ??
    declaration.params.safeExtend({
      ...(declaration.readsText && { target: targetSchema.optional() }),
      ...(declaration.graded && { min: unitInterval.optional().describe("The least value that passes a case.") }),
    } as z.ZodRawShape);
  paramSchemas.set(declaration, schema);
  return schema;
}

/** Validates one entry of `evaluators`. A bare string is a kind with no parameters. */
export function parseCheckSpec(written: unknown, fallback?: Location): CheckSpec {
  const raw = typeof written === "string" ? { kind: written } : written;
  const at = locate(raw) ?? fallback;
  const entry = validate(entrySchema, raw, { label: "an evaluator", at });
  const declaration = entry.declaration ?? lookUpKind(EVALUATORS, raw as object, { label: "evaluator", at });
  const where = { label: `${entry.kind} params`, at };
  const listed = Object.entries(entry.params ?? {});
  const columns = listed.flatMap(([param, value]): CheckSpec["columns"] =>
    isColumnRef(value) ? [[param, asText(value.column)]] : [],
  );
  // If some parameters come from the row, the rules that span several parameters are checked later, for each row.
  const schema = paramsOf(declaration);
  const perRow = listed.filter(([, value]) => isColumnRef(value) || hasTemplate(value));
  const fromRows = perRow.filter(([param]) => param in schema.shape).map(([param]) => [param, z.unknown()]);
  const knownNow = perRow.length ? z.strictObject({ ...schema.shape, ...Object.fromEntries(fromRows) }) : schema;
  const given = validateAsWritten(knownNow, entry.params ?? {}, where);
  const params = Object.fromEntries(Object.entries(given).filter(([, value]) => !isColumnRef(value)));
  for (const [param, value] of Object.entries(params)) rejectFileReference(param, value, at);
  const asWritten = (): unknown =>
    typeof written === "string" ? written : { ...entry, params: entry.params && given };
  return { ...entry, declaration, params, columns, at, asWritten };
}

/** Whether the check differs from row to row. */
export function dependsOnRow({ columns, params }: CheckSpec): boolean {
  return columns.length > 0 || hasTemplate(params);
}

/** Some other tools read a file when given a value such as `file://rubric.md`. We would use it as text, and check nothing. */
function rejectFileReference(param: string, value: unknown, at?: Location): void {
  const isCriteria = param === "criteria";
  // `file:///etc/passwd` is a real URL, which a check may well forbid.
  const reference = isCriteria ? /^file:\/\/.+$|^\S+\.(?:txt|md)$/ : /^file:\/\/[^\s/].*\.[\w:]+$/;
  const found = [value].flat().find((each) => typeof each === "string" && reference.test(each.trim()));
  if (typeof found !== "string") return;
  const hint = isCriteria
    ? `To read the criteria from that file, use the kind rubric with rubric_ref: ${found.trim().replace("file://", "")}`
    : "Write the value itself, or take it from the dataset with { column: name }.";
  throw new ProofmarkError("invalid_value", `${param} is taken as text, and ${quote(found)} is not read`, { at, hint });
}
