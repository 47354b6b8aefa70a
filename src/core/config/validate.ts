import type { z } from "zod";
import { type Location, ProofmarkError } from "../errors.ts";
import { asText } from "../model/case.ts";
import { toJson } from "../util/long-integers.ts";
import { suggest } from "../util/nearest.ts";
import { clip } from "../util/text.ts";
import { locate, spelling } from "./yaml.ts";

type Issue = z.core.$ZodIssue;

export interface Where {
  /** What the value is, such as `contains` or `proofmark.yaml`. */
  label: string;
  /** Used where the value did not come from YAML. */
  at?: Location;
}

/** Compiling a schema costs more than it saves on one value, and most see only one. */
const usedBefore = new WeakSet<z.ZodType>();

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof RegExp);
}

/**
 * Parses what a user wrote, or throws an error with its file, line and the nearest valid name.
 * A number or boolean where text is wanted is taken as it was typed.
 */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, where: Where): z.output<Schema> {
  const jitless = !usedBefore.has(schema);
  usedBefore.add(schema);
  for (;;) {
    const result = schema.safeParse(value, jitless ? { jitless } : undefined);
    if (result.success) return result.data;
    // The error map slows every parse, so only a failed one is repeated with it.
    const issues = (schema.safeParse(value, { error: describe }).error ?? result.error).issues.flatMap(narrow);
    if (issues.filter((issue) => respell(value, issue)).length > 0) continue;
    // A misspelt key also leaves the right one missing; the misspelling is the cause.
    throw explain(issues.find((issue) => issue.code === "unrecognized_keys") ?? (issues[0] as Issue), value, where);
  }
}

/** Picks the entry of `table` that a document's `kind` names. */
export function lookUpKind<T>(
  table: { get(kind: string): T | undefined; keys(): Iterable<string> },
  entry: { kind?: unknown },
  where: Where,
): T {
  const kind = asText(entry.kind ?? "");
  const found = table.get(kind);
  if (found) return found;
  const at = locate(entry, "kind") ?? where.at;
  const hint = suggest(kind, [...table.keys()]);
  const reason = entry.kind === undefined ? `The ${where.label} has no kind` : `No ${where.label} is called "${kind}"`;
  throw new ProofmarkError("unknown_kind", reason, { at, hint });
}

/** Only an error map can see the schema, so the hints that need it are written here, as the issue's message. */
function describe(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    return suggest(
      String(issue.keys[0]),
      Object.keys((issue.inst as z.ZodObject).shape).filter((key) => key !== "declaration"),
    );
  }
  if (issue.code === "invalid_value") return suggest(asText(issue.input ?? ""), issue.values.map(String));
  return undefined;
}

/** Replaces a failed union by the branch that the user most likely meant. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [issue];
  const fits = (branch: Issue[]): boolean => !branch.some((each) => each.code === "invalid_type" && !each.path.length);
  const branch = issue.errors.filter(fits).sort((a, b) => a.length - b.length)[0] ?? issue.errors[0] ?? [];
  return branch.flatMap((each) => narrow({ ...each, path: [...issue.path, ...each.path] }));
}

function follow(value: unknown, path: PropertyKey[]): unknown {
  return path.reduce((part, key) => (part as Record<PropertyKey, unknown> | undefined)?.[key], value);
}

function respell(root: unknown, issue: Issue): boolean {
  const key = issue.path.at(-1);
  if (issue.code !== "invalid_type" || key === undefined) return false;
  const container = follow(root, issue.path.slice(0, -1)) as object;
  const type = typeof follow(container, [key]);
  // A long integer is tried as text also where a number would do, since a number cannot hold it.
  const isRespelt = type === "bigint" || (issue.expected === "string" && (type === "number" || type === "boolean"));
  return isRespelt && Reflect.set(container, key, spelling(container, key));
}

function explain(issue: Issue, root: unknown, where: Where): ProofmarkError {
  const unknownKey = issue.code === "unrecognized_keys" ? issue.keys[0] : undefined;
  const path = unknownKey === undefined ? issue.path : [...issue.path, unknownKey];
  const places = path.map((key, depth) => locate(follow(root, path.slice(0, depth)), key));
  const at = places.findLast(Boolean) ?? locate(root) ?? where.at;
  const steps = issue.path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  const name = steps.length > 0 ? `${steps.join("").replace(/^\./, "")} of ${where.label}` : where.label;
  if (unknownKey !== undefined) {
    return new ProofmarkError("unknown_key", `Unknown key "${unknownKey}" in ${name}`, { at, hint: issue.message });
  }
  const found = follow(root, issue.path);
  if (found === null && path.length === 0) return new ProofmarkError("invalid_value", `${name} is empty`, { at });
  const reason =
    found === undefined ? `${name} is missing` : `${name} cannot be ${clip(toJson(found) ?? "a function", 60)}`;
  const hint = issue.message.replace(/^Invalid input: e/, "E").replace(/(?<![.?])$/, ".");
  // A rule across several keys has no one offending value to show.
  return issue.code === "custom" && isRecord(found)
    ? new ProofmarkError("invalid_value", `In ${name}: ${hint}`, { at, hint: "" })
    : new ProofmarkError("invalid_value", reason, { at, hint });
}
