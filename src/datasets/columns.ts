import { distance } from "fastest-levenshtein";
import { isRecord } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import { suggest } from "../core/util/suggest.ts";
import type { MappedCase } from "./dataset.ts";
import { ROW_FIELDS, type RowField } from "./schema.ts";
import { asSpelled, invalidValueError, parseCell } from "./values.ts";

export type RowFields = Partial<Record<RowField, unknown>>;
type Values = Record<string, unknown>;

/** What a column is used for. */
interface ColumnRole {
  field?: RowField;
  /** The field of which this name is probably a misspelling. */
  resembles?: RowField;
  /** Other tools keep a row's checks under this name, and we would not run them. */
  mayHoldChecks?: boolean;
}

/** Limits the cache of column names, which would otherwise grow with a file whose rows all have different keys. */
const MAX_CACHED_COLUMNS = 10_000;
/** Ordinary column names that are a letter or two away from a field's, and are not misspellings of it. */
const NOT_MISSPELLINGS = /^(content|contact|mode|users?|file|cars|bars|vals|.?id.?|.{1,2}|.*\d)$/;
/** promptfoo's names for a row's checks. */
const FOREIGN_CHECKS = /^(?:asserts?|__expected\d*)$/i;
/** Names that mean checks only if they hold entries with a `kind` or a `type`. */
const GENERIC_CHECKS = /^(?:assertions|checks|graders|scorers)$/i;
const NEVER_VARS = ["evaluators", "must_pass"];

/** Normalises a column's name, so that `Must pass`, `mustPass` and `must_pass` are the same. */
export function normalizeColumnName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "");
}

/** Sorts the columns of one table's rows into standard fields and `vars`. */
export class ColumnMapper {
  readonly mapped: MappedCase["mapped"];
  private readonly roles = new Map<string, ColumnRole>();
  private readonly fieldByName: Map<string, RowField>;
  private readonly missingColumns: Map<RowField, string>;

  constructor(mapping: Partial<Record<RowField, string>> = {}) {
    this.missingColumns = new Map(Object.entries(mapping) as [RowField, string][]);
    if (this.missingColumns.size > 0) {
      this.mapped = Object.fromEntries(
        [...this.missingColumns].map(([field, column]) => [normalizeColumnName(column), field]),
      );
    }
    const byDefault = ROW_FIELDS.filter((field) => !this.missingColumns.has(field)).map(
      (field) => [field, field] as const,
    );
    this.fieldByName = new Map(
      [...byDefault, ...this.missingColumns].map(([field, column]) => [normalizeColumnName(column), field]),
    );
    for (const [field, column] of this.missingColumns) {
      const other = this.fieldByName.get(normalizeColumnName(column));
      if (other === field) continue;
      throw new ProofmarkError("invalid_value", `columns gives "${column}" to both ${field} and ${other}`);
    }
  }

  split(row: Values): { fields: RowFields; vars: Values } {
    const fromYaml = locate(row) !== undefined;
    const fields: RowFields = {};
    const vars: Values = {};
    for (const key in row) {
      const value = fromYaml || typeof row[key] === "bigint" ? asSpelled(row, key) : row[key];
      if (value === undefined) continue;
      const { field, resembles, mayHoldChecks } = this.roles.get(key) ?? this.classify(key);
      if (mayHoldChecks) rejectForeignChecks(row, key);
      if (field) {
        if (field in fields) throw new ProofmarkError("invalid_row", `The row gives ${field} twice, once as "${key}"`);
        fields[field] = value;
      } else if (resembles && isMisspelling(row, key, resembles, fromYaml)) {
        const hint = `Did you mean "${resembles}"? A variable of this name goes under vars.`;
        throw new ProofmarkError("unknown_key", `Unknown key "${key}" in a row`, { at: locate(row, key), hint });
      } else if (key !== "__proto__") vars[key] = value;
    }
    if (fields.vars != null && fields.vars !== "") addVars(vars, parseCell(fields.vars));
    return { fields, vars };
  }

  /** Throws if the `columns` setting names a column for one of these fields, and no row so far has had it. */
  requireSeen(fields: readonly RowField[], at: Location | undefined): void {
    const field = fields.find((each) => this.missingColumns.has(each));
    if (!field || this.roles.size === 0) return;
    const column = String(this.missingColumns.get(field));
    const reason = `There is no column "${column}" to read ${field} from`;
    throw new ProofmarkError("unknown_column", reason, { at, hint: suggest(column, [...this.roles.keys()]) });
  }

  private classify(key: string): ColumnRole {
    const name = normalizeColumnName(key);
    const field = this.fieldByName.get(name);
    const role: ColumnRole = field
      ? { field }
      : { resembles: ROW_FIELDS.find((each) => isNear(name, normalizeColumnName(each))) };
    role.mayHoldChecks = this.mapped?.[name] === undefined && (FOREIGN_CHECKS.test(key) || GENERIC_CHECKS.test(key));
    if (field) this.missingColumns.delete(field);
    if (this.roles.size < MAX_CACHED_COLUMNS) this.roles.set(key, role);
    return role;
  }
}

function isNear(name: string, field: string): boolean {
  if (name === field || Math.abs(name.length - field.length) > 2 || NOT_MISSPELLINGS.test(name)) return false;
  const swapped = [...name].sort().join() === [...field].sort().join();
  return distance(name, field) <= (field.length >= 8 || swapped ? 2 : 1);
}

/**
 * Whether to refuse a column that resembles a field. Exported data may have any columns, so outside YAML we refuse only
 * a misspelling that would drop checks or weaken a gate.
 */
function isMisspelling(row: Values, key: string, field: RowField, fromYaml: boolean): boolean {
  if (field === "must_pass" || (field === "evaluators" && typeof parseCell(row[key]) === "object")) return true;
  return fromYaml && !(field in row);
}

function rejectForeignChecks(row: Values, key: string): void {
  const isEntry = (item: unknown): boolean =>
    isRecord(item) && ("kind" in item || ("type" in item && (key !== "checks" || "value" in item)));
  if (!FOREIGN_CHECKS.test(key) && ![parseCell(row[key])].flat().some(isEntry)) return;
  throw new ProofmarkError("foreign_checks", `The row has checks under "${key}", where they would not be run`, {
    at: locate(row, key),
  });
}

function addVars(vars: Values, written: unknown): void {
  if (!isRecord(written)) throw invalidValueError("vars", written, "Write a mapping from names to values.");
  for (const key of Object.keys(written)) {
    if (NEVER_VARS.includes(key)) {
      const details = { at: locate(written, key), hint: "Move it out, to stand beside vars." };
      throw new ProofmarkError("unknown_key", `"${key}" has no effect under vars`, details);
    }
    if (FOREIGN_CHECKS.test(key)) rejectForeignChecks(written, key);
    if (key !== "__proto__") vars[key] = asSpelled(written, key);
  }
}
