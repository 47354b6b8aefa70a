import type { z } from "zod";
import { isRecord } from "../config/validate.ts";
import { noteCallStack } from "../source/call-stack.ts";

/** What evaluators and metrics have in common: YAML, TypeScript, the JSON Schema and the docs all follow from it. */
export interface Declaration<Params extends z.ZodObject = z.ZodObject, Key extends string = string> {
  /** Its name in YAML, in snake_case. */
  kind: string;
  /** One or two sentences for the reference table and the editor. */
  summary: string;
  /** A `z.strictObject` with snake_case keys, each with `.describe()`. */
  params: Params;
  /** The options that TypeScript callers may pass by position, at most two: `latencyPercentile(95, 20_000)`. */
  positional?: readonly Key[];
}

type CamelCase<S> = S extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : S;
export type CamelKeys<T> = { [K in keyof T as CamelCase<K>]: T[K] };

type Last<T> = object extends T ? [options?: CamelKeys<T>] : [options: CamelKeys<T>];

/** The TypeScript function of a declaration: positional values, if it has any, then options in camelCase. */
export type Factory<Options, Keys extends readonly unknown[], Entry> = (Keys extends readonly [
  infer A extends keyof Options,
  ...unknown[],
]
  ? (first: Options[A], ...rest: Last<Omit<Options, A> & { name?: string }>) => Entry
  : unknown) &
  (Keys extends readonly [infer A extends keyof Options, infer B extends keyof Options]
    ? (first: Options[A], second: Options[B], ...rest: Last<Omit<Options, A | B>>) => Entry
    : unknown) &
  ((...rest: Last<Options>) => Entry);

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** TypeScript options as YAML would hold them: keys in snake_case, one level deep, and none that is `undefined`. */
export function asWritten(options: object): Record<string, unknown> {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [snakeCase(key), value]));
}

export function camelCase(name: string): string {
  return name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/**
 * Makes a declaration serialise as just its kind, which keeps it cheap to hash the rows that use it. `toJSON` is not
 * enumerable, so that a new declaration made by spreading this one does not inherit this one's kind.
 */
export function hashedByKind<Declared extends Declaration>(declaration: Declared): Declared {
  return Object.defineProperty({ ...declaration }, "toJSON", { value: () => declaration.kind });
}

/** Turns the arguments of a TypeScript call into the entry that YAML would hold; `outerKeys` stand beside `params`. */
export function entryFromCall(declaration: Declaration, args: unknown[], outerKeys: string[]): Record<string, unknown> {
  const { kind, params, positional = [] } = declaration;
  const last = args.at(-1);
  const slot: z.ZodType | undefined = params.shape[positional[args.length - 1] ?? ""];
  const lastIsOptions = isRecord(last) && !(slot && (isColumnRef(last) || slot.safeParse(last).success));
  const values = lastIsOptions ? args.slice(0, -1) : args;
  const inner: Record<string, unknown> = {};
  const outer: Record<string, unknown> = {};
  const given = [
    ...values.map((value, index): [string, unknown] => [positional[index] ?? `argument ${index + 1}`, value]),
    ...Object.entries(lastIsOptions ? last : {}).map(([key, value]): [string, unknown] => [snakeCase(key), value]),
  ];
  for (const [key, value] of given) {
    // In toolCalled("lookup", { name: "looked_up" }) the first name is the parameter, the second the Score's.
    const isParam = !outerKeys.includes(key) || (key in params.shape && !(key in inner));
    noteCallStack(value);
    if (value !== undefined) (isParam ? inner : outer)[key] = value;
  }
  return { kind, ...outer, params: inner, declaration };
}

/** A parameter that each row supplies. */
export interface ColumnRef {
  column: string;
}

export function isColumnRef(value: unknown): value is ColumnRef {
  return isRecord(value) && "column" in value && Object.keys(value).length === 1;
}
