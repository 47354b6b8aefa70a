import { isDeepStrictEqual } from "node:util";

interface KeyedStore<Key, Value> {
  get(key: Key): Value | undefined;
  has(key: Key): boolean;
  set(key: Key, value: Value): unknown;
}

/** The value under `key` in a Map or WeakMap. If there is none, `create` makes it and it is stored. */
export function getOrCreate<Key, Value>(
  map: KeyedStore<Key, Value>,
  key: NoInfer<Key>,
  create: (key: Key) => NoInfer<Value>,
): Value {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as Value;
  const created = create(key);
  map.set(key, created);
  return created;
}

/** The value at a path of keys in data of unknown shape, or `undefined` if the path leads nowhere. */
export function valueAt(data: unknown, ...path: PropertyKey[]): unknown {
  let value = data;
  for (const key of path) value = typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  return value;
}

/** A value's fields if it is an object, and otherwise none. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** Compares JSON-like data. A key whose value is `undefined` counts as absent, as it is once the data is stored. */
export function deepEqual(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => deepEqual(item, b[i]));
  }
  if (!hasObjectTag(a) || !hasObjectTag(b)) return isDeepStrictEqual(a, b);
  const own = (record: Record<string, unknown>, key: string): unknown =>
    Object.hasOwn(record, key) ? record[key] : undefined;
  return (
    Object.keys(a).every((key) => deepEqual(a[key], own(b, key))) &&
    Object.keys(b).every((key) => Object.hasOwn(a, key) || b[key] === undefined)
  );
}

function hasObjectTag(value: object): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** An object from outside, whose keys have not been checked yet. */
export type Fields = Record<string, unknown>;
