import { messageOf, ProofmarkError } from "../errors.ts";
import { valueAt } from "../util/collections.ts";
import { mapScalars } from "../util/long-integers.ts";
import { quote } from "../util/text.ts";
import { limitUntrusted } from "./time-limit.ts";

/** Compiles an RFC 9535 JSONPath to a function from a JSON value to its matches. */
export async function compileJsonPath(path: string, trusted = true): Promise<(value: unknown) => unknown[]> {
  const plain = compilePlainPath(path);
  if (plain) return plain;
  if (/\?.*[=<>]\s*-?\d{16}/.test(path)) {
    const hint = "Select all the values, and compare them with the check's value.";
    throw new ProofmarkError("invalid_value", "A JSONPath filter cannot compare an integer of 16 digits or more", {
      hint,
    });
  }
  if (!trusted && /\b(?:match|search)\(/.test(path)) {
    const hint = "Use matches_regex with a target.";
    throw new ProofmarkError("not_allowed", "This Definition may not call match() or search() in a JSONPath", { hint });
  }
  const [{ query, exec }, limited] = await Promise.all([
    import("jsonpath-rfc9535"),
    limitUntrusted("A JSONPath", trusted),
  ]);
  try {
    limited(() => query(null, path));
  } catch (error) {
    const reason = `${quote(path)} is not a JSONPath: ${messageOf(error).replace(/^Expected .* but (.*) found/s, "$1 is out of place")}`;
    const hint = "Write it like $.order.items[0].name, and a name with a dash or a space like $['order-id'].";
    throw new ProofmarkError("invalid_value", reason, { hint });
  }
  if (!path.includes("?")) return (value) => limited(() => query(value as never, path));
  // A filter cannot compare a bigint, so it runs on plain numbers, and its matches are then looked up in the value.
  return (value) => {
    const rounded = mapScalars(value, (each) => (typeof each === "bigint" ? Number(each) : each));
    const found: unknown[] = [];
    limited(() => exec(rounded as never, path, (_, steps) => found.push(steps.reduce(stepInto, value))));
    return found;
  };
}

/**
 * Follows one step of a match's path. The library escapes names as JSON does, except that it escapes single quotes and
 * not double ones.
 */
function stepInto(container: unknown, step: string | number): unknown {
  const name = String(step).replaceAll("\\'", "'").replaceAll('"', '\\"');
  return valueAt(container, JSON.parse(`"${name}"`));
}

const PLAIN_STEP = /\.([A-Za-z_]\w*)|\['([^'\\\p{Cc}]*)'\]|\[(0|[1-9]\d{0,8})\]/guy;

/** Most paths have only names and indices, and need no library. Returns `undefined` for any other path. */
export function compilePlainPath(path: string): ((value: unknown) => unknown[]) | undefined {
  const matches = [...path.slice(1).matchAll(PLAIN_STEP)];
  if (path !== `$${matches.map(([step]) => step).join("")}`) return undefined;
  const steps = matches.map(([, name, quoted, index]) => ({ key: name ?? quoted ?? Number(index), isIndex: !!index }));
  return (root) => {
    let value = root;
    for (const { key, isIndex } of steps) {
      if (typeof value !== "object" || value === null) return [];
      if (Array.isArray(value) !== isIndex || !Object.hasOwn(value, key)) return [];
      value = Reflect.get(value, key);
    }
    return [value];
  };
}
