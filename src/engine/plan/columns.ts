import type { z } from "zod";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { readJson } from "../../core/util/json.ts";
import { suggest } from "../../core/util/suggest.ts";
import { normalizeColumnName } from "../../datasets/columns.ts";
import type { MappedCase } from "../../datasets/dataset.ts";
import { type CheckSpec, paramsOf } from "../../evaluators/entry.ts";
import { hasTemplate, type RowTemplates } from "../../evaluators/row-template.ts";

const CASE_FIELDS = new Map<string, (testCase: Case) => unknown>([
  ...(["id", "input", "expected", "tags", "model", "trial"] as const).map(
    (field) => [field, (testCase: Case) => testCase[field]] as const,
  ),
  ["context", ({ context }) => context?.map((passage) => passage.text)],
  ["output", ({ output }) => output?.finalText],
]);

/** A row's value in a column, whether that became a variable or a field of the case. `undefined` if it has none. */
export function columnValue(testCase: MappedCase, column: string): unknown {
  const { vars, mapped } = testCase;
  if (Object.hasOwn(vars, column)) return vars[column];
  const name = normalizeColumnName(column);
  const variable = Object.keys(vars).find((each) => normalizeColumnName(each) === name);
  return variable === undefined ? CASE_FIELDS.get(mapped?.[name] ?? name)?.(testCase) : vars[variable];
}

/** Enough names to suggest the right one for a misspelt column. */
const MAX_SUGGESTED_COLUMNS = 100;

/** Finds a column that a check's parameter names and that no row has. */
export class RequiredColumns {
  private readonly missing: Map<string, Case["at"]>;
  private readonly seen = new Set<string>();

  constructor(specs: CheckSpec[]) {
    this.missing = new Map(specs.flatMap(({ columns, at }) => columns.map(([, column]) => [column, at])));
  }

  add(row: Case): void {
    if (this.missing.size === 0) return;
    for (const column of this.missing.keys()) if (columnValue(row, column) !== undefined) this.missing.delete(column);
    if (this.seen.size < MAX_SUGGESTED_COLUMNS) for (const name of Object.keys(row.vars)) this.seen.add(name);
  }

  requireFound(): void {
    for (const [column, at] of this.missing) {
      const hint = suggest(column, ["input", "expected", ...this.seen]);
      throw new ProofmarkError("unknown_column", `No row has the column "${column}"`, { at, hint });
    }
  }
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
    const cell = columnValue(testCase, column) ?? "";
    if (typeof cell === "string" && cell.trim() === "") return undefined;
    params[param] = typeof cell === "string" ? parseCell(cell, shape[param]) : cell;
  }
  for (const [param, written] of Object.entries(spec.params)) {
    if (!hasTemplate(written)) continue;
    const filled = await templates.fill(param, written, testCase, spec.at).catch((error: unknown) => {
      throw toProofmarkError(error).about(`Case ${testCase.id}`);
    });
    // A filled template is text. It is converted only if the parameter takes no text, such as a number or a boolean.
    const needsConversion = typeof filled === "string" && !shape[param].safeParse(filled).success;
    params[param] = needsConversion ? parseCell(filled, shape[param]) : filled;
  }
  return params;
}

/** Reads a cell's text as JSON, a list of lines, plain text, a boolean or a number: the first that the schema accepts. */
function parseCell(cell: string, schema: z.ZodType): unknown {
  const lines = cell
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const accepts = (reading: unknown): boolean => reading !== undefined && schema.safeParse(reading).success;
  const structure = /^\s*[[{]/.test(cell) ? readJson(cell, true)?.value : undefined;
  // A parameter that takes any JSON gets the whole cell. One that takes a list gets each line as an item.
  const likely = [structure, lines.length > 1 && !accepts({}) ? lines : undefined, cell].find(accepts);
  return likely ?? [readJson(cell.toLowerCase(), true)?.value, Number(cell), lines].find(accepts) ?? cell;
}
