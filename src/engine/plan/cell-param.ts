// A cell is text, and the parameter that it goes to says what that text means.
import type { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { quote } from "../../core/util/text.ts";
import { isBlank, isCitation, parseCell, toList, UNQUOTED_LIST_HINT } from "../../datasets/values.ts";
import { PATTERN_PARAMS } from "../../evaluators/row-template.ts";

/** The parameter of a check that a value is read for. */
interface Slot {
  kind: string;
  param: string;
  schema: z.ZodType;
}

/** The start of a list of quoted items, or the whole of one without quotes, such as `[red, blue]`. */
export const LIKE_A_LIST = /^\s*\[(?:\s*['‘][^\]]*$|\s*['"‘“][^\]]*\]\s*$|[^[\],]*,[^[\]]*\]\s*$)/;
const LONE_TEMPLATE = /^\s*\{\{[^{}]*\}\}\s*$/;

/**
 * Reads a row's value as a parameter. Text is tried as a list or a mapping, a list of lines, plain text, a boolean and a
 * number, and the first that the parameter takes is used. A blank, or a list with nothing to check, gives `undefined`.
 */
export function readParam(cell: unknown, slot: Slot): unknown {
  if (isBlank(cell)) return undefined;
  const structure = structureFor(cell, slot);
  if (Array.isArray(structure) && structure.length === 0 && !takes(slot, structure)) return undefined;
  if (structure !== undefined || typeof cell !== "string") return structure ?? cell;
  const lines = cell
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const accepts = (reading: unknown): boolean => takes(slot, reading);
  // A parameter that takes any JSON gets the whole cell. One that takes a list gets each line as an item.
  const likely = [lines.length > 1 && !accepts({}) ? lines : undefined, cell].find(accepts);
  return likely ?? [readJson(cell.toLowerCase(), true)?.value, Number(cell), lines].find(accepts) ?? cell;
}

/** A filled template is text, unless the parameter takes none, or the template is one variable that holds a list. */
export function readFilled(filled: unknown, written: unknown, slot: Slot): unknown {
  if (typeof filled !== "string") return filled;
  if (!takes(slot, filled)) return readParam(filled, slot) ?? filled;
  const isVariable = typeof written === "string" && LONE_TEMPLATE.test(written) && !takes(slot, {});
  return (isVariable && structureFor(filled, slot)) || filled;
}

/** The list or mapping in a cell, in the form that the parameter takes. */
function structureFor(cell: unknown, slot: Slot): unknown {
  const parsed = parseCell(cell);
  if (typeof parsed === "object" && takes(slot, parsed)) return parsed;
  if (typeof cell === "string" && (isCitation(cell) || takesBrackets(slot)) && takes(slot, cell)) return undefined;
  if (Array.isArray(parsed)) {
    const items = toList(parsed);
    const isPlain = items.every((item) => typeof item !== "object");
    if (items.length === 0) return takes(slot, ["item"]) || takes(slot, [1]) ? items : undefined;
    // A list from YAML or JSON keeps its numbers for validation to convert, since YAML knows how they were typed.
    if (parsed === cell) return items;
    return isPlain ? [items, spelledItems(cell as string, items)].find((each) => takes(slot, each)) : undefined;
  }
  if (typeof parsed === "string" && LIKE_A_LIST.test(parsed) && takes(slot, [parsed]) && !takes(slot, {})) {
    const hint = `Put each item in quotes, or on a line of its own. For this very text, write ${toJson([parsed.slice(0, 60)])}. ${UNQUOTED_LIST_HINT}`;
    throw new ProofmarkError("invalid_row", `${quote(parsed, 60)} looks like a list, but cannot be read as one`, {
      hint,
    });
  }
  return undefined;
}

/** A list's items as text. In a list of numbers, `1.50` keeps its last digit. */
function spelledItems(cell: string, items: unknown[]): string[] {
  const typed = cell.split(/[\s,[\]]+/).filter(Boolean);
  return items.map((item, index) => (Number(typed[index]) === item ? (typed[index] as string) : asText(item)));
}

/** Whether `[1, 2]` is more likely meant as it stands: it is a class in a pattern, and may be a whole answer. */
function takesBrackets({ kind, param }: Slot): boolean {
  return kind === "exact_match" || PATTERN_PARAMS.includes(param);
}

function takes({ schema }: Slot, reading: unknown): boolean {
  return reading !== undefined && schema.safeParse(reading).success;
}
