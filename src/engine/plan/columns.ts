import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { asText, type Case } from "../../core/model/case.ts";
import { isColumnRef } from "../../core/model/declaration.ts";
import { suggest } from "../../core/util/suggest.ts";
import { normalizeColumnName } from "../../datasets/columns.ts";
import type { MappedCase } from "../../datasets/dataset.ts";
import { isBlank } from "../../datasets/values.ts";
import { type CheckSpec, paramsOf } from "../../evaluators/entry.ts";
import { hasTemplate, type RowTemplates } from "../../evaluators/row-template.ts";
import { readFilled, readParam } from "./cell-param.ts";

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

/** Finds a column that a check's parameter names and that no row has, or that is blank in every row. */
export class RequiredColumns {
  /** The columns that no row has filled in so far, each with the place of a check that names it. */
  private readonly unfilled: Map<string, Case["at"]>;
  /** The columns in which an empty list is a value, such as no tool calls, and does not skip the check. */
  private readonly takingEmptyLists = new Set<string>();
  private readonly present = new Set<string>();
  private readonly seen = new Set<string>();

  constructor(specs: CheckSpec[]) {
    this.unfilled = new Map(specs.flatMap(({ columns, at }) => columns.map(([, column]) => [column, at])));
    for (const { columns, kind, declaration } of specs) {
      for (const [param, column] of columns) {
        const schema = paramsOf(declaration).shape[param];
        if (readParam("[]", { kind, param, schema }) !== undefined) this.takingEmptyLists.add(column);
      }
    }
  }

  add(row: Case): void {
    for (const column of row.evaluators?.flatMap(columnsNamedBy) ?? []) {
      if (!this.present.has(column)) this.unfilled.set(column, row.at);
      this.takingEmptyLists.add(column);
    }
    if (this.unfilled.size === 0) return;
    for (const column of this.unfilled.keys()) {
      const value = columnValue(row, column);
      if (value !== undefined) this.present.add(column);
      const isEmptyList = asText(value).trim() === "[]" && !this.takingEmptyLists.has(column);
      if (!isBlank(value) && !isEmptyList) this.unfilled.delete(column);
    }
    if (this.seen.size < MAX_SUGGESTED_COLUMNS) for (const name of Object.keys(row.vars)) this.seen.add(name);
  }

  /** Throws for a column that none of the rows so far has. */
  requireEachPresent(): void {
    for (const [column, at] of this.unfilled) {
      if (this.present.has(column)) continue;
      const hint = suggest(column, ["input", "expected", ...this.seen]);
      throw new ProofmarkError("unknown_column", `No row has the column "${column}"`, { at, hint });
    }
  }

  /** Throws for a column that no row has, or that is blank in all of them. Call it after the last row. */
  requireEachFilled(): void {
    this.requireEachPresent();
    for (const [column, at] of this.unfilled) {
      const reason = `The column "${column}" is blank in every row, so its check would never run`;
      throw new ProofmarkError("unknown_column", reason, { at, hint: "Fill it in, or remove the check." });
    }
  }
}

function columnsNamedBy(entry: unknown): string[] {
  const params = isRecord(entry) && isRecord(entry.params) ? Object.values(entry.params) : [];
  return params.filter(isColumnRef).map(({ column }) => column);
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
    params[param] = readParam(columnValue(testCase, column), { kind: spec.kind, param, schema: shape[param] });
    if (params[param] === undefined) return undefined;
  }
  for (const [param, written] of Object.entries(spec.params)) {
    if (!hasTemplate(written)) continue;
    const filled = await templates.fill(param, written, testCase, spec.at).catch((error: unknown) => {
      throw toProofmarkError(error).about(`Case ${testCase.id}`);
    });
    params[param] = readFilled(filled, written, { kind: spec.kind, param, schema: shape[param] });
  }
  return params;
}
