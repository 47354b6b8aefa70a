import { distance } from "fastest-levenshtein";
import { isRecord } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import { suggest } from "../core/util/nearest.ts";
import type { MappedCase } from "./dataset.ts";
import { FIELDS, type Field } from "./schema.ts";
import { asTyped, toStructure, wrongValue } from "./values.ts";

export type Fields = Partial<Record<Field, unknown>>;
type Values = Record<string, unknown>;

interface Role {
  field?: Field;
  /** The field that the name is probably a slip for. */
  resembles?: Field;
  /** Other tools keep a row's checks under this name. */
  mayBeForeign?: boolean;
}

/** Rows with ever new keys must not fill the memory. */
const MAX_REMEMBERED = 10_000;
/** Ordinary column names that are a letter or two away from a field. */
const NOT_SLIPS = /^(content|contact|mode|users?|file|cars|bars|vals|.?id.?|.{1,2}|.*\d)$/;
/** promptfoo's names for a row's checks; and names that mean checks only where they hold typed entries. */
const FOREIGN_CHECKS = /^(?:asserts?|__expected\d*)$/i;
const GENERIC_CHECKS = /^(?:assertions|checks|graders|scorers)$/i;
const NEVER_VARS = ["evaluators", "must_pass"];

/** `Must pass`, `mustPass` and `must_pass` are one name. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, "");
}

/** Sorts the columns of one table's rows into standard fields and `vars`. */
export class Columns {
  readonly mapped: MappedCase["mapped"];
  private readonly roles = new Map<string, Role>();
  private readonly wanted: Map<string, Field>;
  private readonly unseen: Map<Field, string>;

  constructor(mapping: Partial<Record<Field, string>> = {}) {
    this.unseen = new Map(Object.entries(mapping) as [Field, string][]);
    if (this.unseen.size > 0) {
      this.mapped = Object.fromEntries([...this.unseen].map(([field, column]) => [foldName(column), field]));
    }
    const byDefault = FIELDS.filter((field) => !this.unseen.has(field)).map((field) => [field, field] as const);
    this.wanted = new Map([...byDefault, ...this.unseen].map(([field, column]) => [foldName(column), field]));
    for (const [field, column] of this.unseen) {
      const other = this.wanted.get(foldName(column));
      if (other === field) continue;
      throw new ProofmarkError("invalid_value", `columns gives "${column}" to both ${field} and ${other}`);
    }
  }

  split(row: Values): { fields: Fields; vars: Values } {
    const fromYaml = locate(row) !== undefined;
    const fields: Fields = {};
    const vars: Values = {};
    for (const key in row) {
      const value = fromYaml || typeof row[key] === "bigint" ? asTyped(row, key) : row[key];
      if (value === undefined) continue;
      const { field, resembles, mayBeForeign } = this.roles.get(key) ?? this.learn(key);
      if (mayBeForeign) rejectForeignChecks(row, key);
      if (field) {
        if (field in fields) throw new ProofmarkError("invalid_row", `The row gives ${field} twice, once as "${key}"`);
        fields[field] = value;
      } else if (resembles && isSlip(row, key, resembles, fromYaml)) {
        const hint = `Did you mean "${resembles}"? A variable of this name goes under vars.`;
        throw new ProofmarkError("unknown_key", `Unknown key "${key}" in a row`, { at: locate(row, key), hint });
      } else if (key !== "__proto__") vars[key] = value;
    }
    if (fields.vars != null && fields.vars !== "") addVars(vars, toStructure(fields.vars));
    return { fields, vars };
  }

  /** Throws if no row so far had the column that `columns` names for one of these fields. */
  requireSeen(fields: readonly Field[], at: Location | undefined): void {
    const field = fields.find((each) => this.unseen.has(each));
    if (!field || this.roles.size === 0) return;
    const column = String(this.unseen.get(field));
    const reason = `There is no column "${column}" to read ${field} from`;
    throw new ProofmarkError("unknown_column", reason, { at, hint: suggest(column, [...this.roles.keys()]) });
  }

  private learn(key: string): Role {
    const name = foldName(key);
    const field = this.wanted.get(name);
    const role: Role = field ? { field } : { resembles: FIELDS.find((each) => isNear(name, foldName(each))) };
    role.mayBeForeign = this.mapped?.[name] === undefined && (FOREIGN_CHECKS.test(key) || GENERIC_CHECKS.test(key));
    if (field) this.unseen.delete(field);
    if (this.roles.size < MAX_REMEMBERED) this.roles.set(key, role);
    return role;
  }
}

function isNear(name: string, field: string): boolean {
  if (name === field || Math.abs(name.length - field.length) > 2 || NOT_SLIPS.test(name)) return false;
  const swapped = [...name].sort().join() === [...field].sort().join();
  return distance(name, field) <= (field.length >= 8 || swapped ? 2 : 1);
}

/** Exported data may have any columns, so outside YAML only a slip that would drop checks or weaken a gate counts. */
function isSlip(row: Values, key: string, field: Field, fromYaml: boolean): boolean {
  if (field === "must_pass" || (field === "evaluators" && typeof toStructure(row[key]) === "object")) return true;
  return fromYaml && !(field in row);
}

function rejectForeignChecks(row: Values, key: string): void {
  const isEntry = (item: unknown): boolean =>
    isRecord(item) && ("kind" in item || ("type" in item && (key !== "checks" || "value" in item)));
  if (!FOREIGN_CHECKS.test(key) && ![toStructure(row[key])].flat().some(isEntry)) return;
  throw new ProofmarkError("foreign_checks", `The row has checks under "${key}", where they would not be run`, {
    at: locate(row, key),
  });
}

function addVars(vars: Values, written: unknown): void {
  if (!isRecord(written)) throw wrongValue("vars", written, "Write a mapping from names to values.");
  for (const key of Object.keys(written)) {
    if (NEVER_VARS.includes(key)) {
      const details = { at: locate(written, key), hint: "Move it out, to stand beside vars." };
      throw new ProofmarkError("unknown_key", `"${key}" has no effect under vars`, details);
    }
    if (FOREIGN_CHECKS.test(key)) rejectForeignChecks(written, key);
    if (key !== "__proto__") vars[key] = asTyped(written, key);
  }
}
