import type { z } from "zod";
import { type Location, ProofmarkError } from "../errors.ts";
import { asText } from "../model/case.ts";
import { toJson } from "../util/long-integers.ts";
import { suggest } from "../util/suggest.ts";
import { clip } from "../util/text.ts";
import { copyLocation, locate, spelling } from "./yaml.ts";

type Issue = z.core.$ZodIssue;

export interface ValueContext {
  /** What the value is, such as `contains` or `proofmark.yaml`. */
  label: string;
  /** ValueContext errors are located if the value did not come from YAML. */
  at?: Location;
}

/** Zod compiles a schema on first use, which costs more than it saves on one value. So that waits for a second use. */
const usedBefore = new WeakSet<z.ZodType>();

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof RegExp);
}

/**
 * Parses what a user wrote, or throws an error with its file, line and the nearest valid name.
 * A number or boolean where text is wanted becomes the text that was typed, such as "007". `value` is not changed.
 */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  where: ValueContext,
): z.output<Schema> {
  return parse(schema, value, where, copyOnWrite()).data;
}

/** Like `validate`, but gives the value as it was written: with no defaults filled in, and with its lines for `locate`. */
export function validateAsWritten<Value>(schema: z.ZodType, value: Value, where: ValueContext): Value {
  return parse(schema, value, where, copyOnWrite()).written;
}

/**
 * Like `validate`, but also writes the converted text back into `value`. Use it only for a value that is
 * hashed afterwards: the hashes in stored baselines were taken of the converted text.
 */
export function validateInPlace<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  where: ValueContext,
): z.output<Schema> {
  return parse(schema, value, where, (container) => container).data;
}

/** Gives the object or array to write to, in place of the given one. */
type ToWritable = <Container extends object>(container: Container) => Container;

/** Copies each object or array the first time that something in it changes. */
function copyOnWrite(): ToWritable {
  let copies: Set<object> | undefined;
  return (container) => {
    if (copies?.has(container)) return container;
    const copy = copyLocation(
      container,
      (Array.isArray(container) ? [...container] : { ...container }) as typeof container,
    );
    copies ??= new Set();
    copies.add(copy);
    return copy;
  };
}

function parse<Schema extends z.ZodType, Value>(
  schema: Schema,
  value: Value,
  where: ValueContext,
  toWritable: ToWritable,
): { data: z.output<Schema>; written: Value } {
  const jitless = !usedBefore.has(schema);
  usedBefore.add(schema);
  let written = value;
  for (;;) {
    const result = schema.safeParse(written, jitless ? { jitless } : undefined);
    if (result.success) return { data: result.data, written };
    // The error map slows every parse, so only a failed one is repeated with it.
    const issues = (schema.safeParse(written, { error: suggestName }).error ?? result.error).issues.flatMap(narrow);
    const convertible = issues.filter((issue) => canBecomeText(written, issue));
    if (convertible.length === 0) {
      // A misspelt key also leaves the right one missing, and the misspelling is the cause.
      throw toError(issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue), written, where);
    }
    for (const { path } of convertible) written = withTextAt(written as Value & object, path, toWritable);
  }
}

/** Picks the entry of `table` that a document's `kind` names. */
export function lookUpKind<T>(
  table: { get(kind: string): T | undefined; keys(): Iterable<string> },
  entry: { kind?: unknown },
  where: ValueContext,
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
function suggestName(issue: z.core.$ZodRawIssue): string | undefined {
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

function canBecomeText(root: unknown, issue: Issue): boolean {
  if (issue.code !== "invalid_type" || issue.path.length === 0) return false;
  const type = typeof follow(root, issue.path);
  // A long integer is tried as text even where a number is wanted, since a number cannot hold it.
  return type === "bigint" || (issue.expected === "string" && (type === "number" || type === "boolean"));
}

/** Replaces the scalar at `path` by the text that was typed for it. */
function withTextAt<Container extends object>(
  container: Container,
  [key = "", ...rest]: PropertyKey[],
  toWritable: ToWritable,
): Container {
  const part = Reflect.get(container, key) as object;
  const converted = rest.length === 0 ? spelling(container, key) : withTextAt(part, rest, toWritable);
  const writable = toWritable(container);
  // A frozen value cannot be written in place.
  return Reflect.set(writable, key, converted) ? writable : withTextAt(container, [key, ...rest], copyOnWrite());
}

function toError(issue: Issue, root: unknown, where: ValueContext): ProofmarkError {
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
