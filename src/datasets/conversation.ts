import { validateInPlace } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { asText, type Case, type SimulatedUser, type Turn } from "../core/model/case.ts";
import { snakeKeys } from "../core/replies/wire.ts";
import { normalizeColumnName } from "./columns.ts";
import { turnSchema, userSchema } from "./schema.ts";
import { asSpelled, invalidValueError, isBlank, parseCell, toCount, toList, UNQUOTED_LIST_HINT } from "./values.ts";

/**
 * The turns of a scripted conversation. The row's `input` comes first, unless the first turn already has the same text.
 */
export function toTurns(written: unknown, input: string | undefined): Turn[] {
  const parsed = parseCell(written);
  // Messages hold commas of their own, so without quotes there is no telling where each one ends.
  if (typeof parsed === "string" && /^\s*\[(?:\{.*|[^[\]]*,[^[\]]*)\]\s*$/s.test(parsed)) {
    throw invalidValueError("turns", written, `Put each message in quotes. ${UNQUOTED_LIST_HINT}`);
  }
  const items = toList(parsed);
  if (items.length === 0 || typeof written === "number") {
    throw invalidValueError("turns", written, "Write a list of the user's messages.");
  }
  const turns = items.map(toTurn);
  return input && input !== turns[0]?.input ? [{ input }, ...turns] : turns;
}

function toTurn(written: unknown): Turn {
  if (typeof written !== "object") return { input: asText(written) };
  // Here and in `toUser`, the row is converted in place because stored runs hash inline rows in their converted form.
  const { input, evaluators } = validateInPlace(turnSchema, written, { label: "a turn" });
  const expected = asSpelled(written as object, "expected");
  return { input, expected: isBlank(expected) ? undefined : expected, evaluators };
}

export function toUser(written: Record<string, unknown>): SimulatedUser {
  // TypeScript callers write `maxTurns`. An object from YAML is not converted, since a copy would lose its line
  // numbers.
  const entry = locate(written) ? written : snakeKeys(written);
  const { max_turns, ...user } = validateInPlace(userSchema, entry, { label: "user" });
  return { ...user, maxTurns: max_turns };
}

/**
 * Reads a simulated user from a spreadsheet's `goal`, `persona` and `max_turns` columns. Without `max_turns` it takes a
 * persona and no input, since `goal` is also an ordinary column name.
 */
export function userFromColumns(vars: Case["vars"], hasInput: boolean): SimulatedUser | undefined {
  if (!("goal" in vars || "Goal" in vars)) return undefined;
  const cell = (name: string): unknown =>
    Object.entries(vars).find(([key, value]) => normalizeColumnName(key) === name && !isBlank(value))?.[1];
  const [goal, persona, turns] = ["goal", "persona", "maxturns"].map(cell);
  if (goal === undefined || (turns === undefined && (hasInput || persona === undefined))) return undefined;
  return toUser({ goal, persona, max_turns: turns === undefined ? undefined : toCount("max_turns", turns) });
}
