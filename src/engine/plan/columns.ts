import type { z } from "zod";
import { toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { readJson } from "../../core/util/json.ts";
import { foldName } from "../../datasets/columns.ts";
import type { MappedCase } from "../../datasets/dataset.ts";
import { type CheckSpec, paramsOf } from "../../evaluators/entry.ts";
import { hasTemplate, type RowTemplates } from "../../evaluators/row-template.ts";

const FIELDS = new Map<string, (testCase: Case) => unknown>([
  ...(["id", "input", "expected", "tags", "model", "trial"] as const).map(
    (field) => [field, (testCase: Case) => testCase[field]] as const,
  ),
  ["context", ({ context }) => context?.map((passage) => passage.text)],
  ["output", ({ output }) => output?.finalText],
]);

/** The column's value in a row, under its own name or that of its field; `undefined` when the row lacks it. */
export function cellOf(testCase: MappedCase, column: string): unknown {
  const { vars, mapped } = testCase;
  if (Object.hasOwn(vars, column)) return vars[column];
  const name = foldName(column);
  const variable = Object.keys(vars).find((each) => foldName(each) === name);
  return variable === undefined ? FIELDS.get(mapped?.[name] ?? name)?.(testCase) : vars[variable];
}

/** The parameters that a check takes from this row, or `undefined` when a blank cell skips the check. */
export async function paramsFromRow(
  spec: CheckSpec,
  testCase: Case,
  templates: RowTemplates,
): Promise<Record<string, unknown> | undefined> {
  const params: Record<string, unknown> = {};
  const { shape } = paramsOf(spec.declaration);
  for (const [param, column] of spec.columns) {
    const cell = cellOf(testCase, column) ?? "";
    if (typeof cell === "string" && cell.trim() === "") return undefined;
    params[param] = typeof cell === "string" ? fromText(cell, shape[param]) : cell;
  }
  for (const [param, written] of Object.entries(spec.params)) {
    if (!hasTemplate(written)) continue;
    const filled = await templates.fill(param, written, testCase, spec.at).catch((error: unknown) => {
      throw toProofmarkError(error).about(`Case ${testCase.id}`);
    });
    // Text stays text where the parameter takes it; a cell can also fill a number or a flag.
    const isMisfit = typeof filled === "string" && !shape[param].safeParse(filled).success;
    params[param] = isMisfit ? fromText(filled, shape[param]) : filled;
  }
  return params;
}

/** A cell is text; the parameter's schema says which reading of it is meant. */
function fromText(cell: string, schema: z.ZodType): unknown {
  const lines = cell
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const accepts = (reading: unknown): boolean => reading !== undefined && schema.safeParse(reading).success;
  const structure = /^\s*[[{]/.test(cell) ? readJson(cell, true)?.value : undefined;
  // A parameter that takes any JSON gets the whole cell; one that takes a list gets an item a line.
  const likely = [structure, lines.length > 1 && !accepts({}) ? lines : undefined, cell].find(accepts);
  return likely ?? [readJson(cell.toLowerCase(), true)?.value, Number(cell), lines].find(accepts) ?? cell;
}
