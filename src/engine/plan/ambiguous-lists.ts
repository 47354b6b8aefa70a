// A list that is searched for as one phrase is never found, so a check that forbids its items would pass them all.
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { quote } from "../../core/util/text.ts";
import { isBlank, isCitation, parseCell, UNQUOTED_LIST_HINT } from "../../datasets/values.ts";
import type { CheckSpec } from "../../evaluators/entry.ts";
import { LIKE_A_LIST } from "./cell-param.ts";
import { columnValue } from "./columns.ts";

/** DuckDB and Spark write a list as `[Bonn]`, and PostgreSQL as `{Bonn}`. */
const IN_BRACKETS = /^\s*(?:\[.*\]|\{(?:"[^"]*"|[^{}:"])*\})\s*$/s;
const LONE_VARIABLE = /^\s*\{\{\s*(\w+)\s*\}\}\s*$/;

/** A column that `contains` or `not_contains` takes its phrases from. */
interface PhraseColumn {
  name: string;
  isForbidden: boolean;
  /** The column is `expected`, which the check reads by default. Such text is a list only in a table's cell. */
  isDefault: boolean;
  /** Some cell has no brackets, so no program wrote this column as lists. */
  hasPlainText?: boolean;
  /** The first cell that is read as text, and that the check would get wrong if it is a list. */
  doubtful?: { cell: string; at: Case["at"] };
}

/**
 * Refuses a column of phrases that may be lists. One cell such as `[Bonn]` could as well be a placeholder such as
 * `[NAME]`, so it takes the whole column to tell.
 */
export class AmbiguousLists {
  private readonly columns: PhraseColumn[];

  /** `inCells` says that the rows come from a table, which has no lists of its own. */
  constructor(
    specs: CheckSpec[],
    private readonly inCells = false,
  ) {
    this.columns = specs.flatMap(phraseColumnOf);
  }

  add(row: Case): void {
    for (const column of this.columns) {
      const cell = columnValue(row, column.name);
      if (typeof cell !== "string" || isBlank(cell) || (column.isDefault && row.expectedList)) continue;
      const parsed = parseCell(cell);
      if (column.isDefault && column.isForbidden && spellsList(cell, parsed)) throw ambiguousListError(cell, row.at);
      if (!this.inCells || column.hasPlainText) continue;
      if (!IN_BRACKETS.test(cell)) column.hasPlainText = true;
      // A wanted phrase in brackets fails where it is not found, so only one that seems to have several items is refused.
      else if (parsed === cell && (column.isForbidden || cell.includes(","))) column.doubtful ??= { cell, at: row.at };
    }
  }

  /** Throws for a column whose cells could all be lists as well as phrases. Call it after the last row. */
  rejectAmbiguousCells(): void {
    for (const { doubtful, hasPlainText } of this.columns) {
      if (doubtful && !hasPlainText) throw ambiguousListError(doubtful.cell, doubtful.at);
    }
  }
}

function phraseColumnOf({ kind, not = false, columns, params: { value } }: CheckSpec): PhraseColumn[] {
  if (kind !== "contains" && kind !== "not_contains") return [];
  const isForbidden = (kind === "not_contains") !== not;
  const name =
    new Map(columns).get("value") ?? (typeof value === "string" ? LONE_VARIABLE.exec(value)?.[1] : undefined);
  if (name !== undefined) return [{ name, isForbidden, isDefault: false }];
  return value === undefined ? [{ name: "expected", isForbidden, isDefault: true }] : [];
}

function spellsList(cell: string, parsed: unknown): boolean {
  return Array.isArray(parsed) ? parsed.length > 0 && !isCitation(cell) : LIKE_A_LIST.test(cell);
}

function ambiguousListError(cell: string, at: Case["at"]): ProofmarkError {
  const hint = `For this very text, write ${toJson([cell.slice(0, 60)])}. For a list, put each item in quotes. ${UNQUOTED_LIST_HINT}`;
  return new ProofmarkError("invalid_row", `${quote(cell, 60)} could be a list or one phrase`, { at, hint });
}
