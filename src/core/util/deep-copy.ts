/** The source of a built-in class, or of one with private fields, as written or as a transpiler rewrote them. */
const HIDDEN_STATE = /\[native code\]|\.#|__private[GS]et|_classPrivateField/;

/**
 * A copy that shares no data with the original. Unlike `structuredClone`, it keeps each object's class, and passes
 * on what cannot be copied: functions, and objects with hidden state, such as a database client.
 */
export function deepCopy<T>(value: T): T {
  return copyOf(value, new Map()) as T;
}

function copyOf(value: unknown, copies: Map<object, object>): unknown {
  if (typeof value !== "object" || value === null) return value;
  const known = copies.get(value);
  if (known) return known;
  const copy = shallowCopyOf(value) as Record<string, unknown> | undefined;
  if (copy === undefined) return leafCopyOf(value);
  copies.set(value, copy);
  if (Array.isArray(copy)) {
    for (let index = 0; index < copy.length; index++) copy[index] = copyOf(copy[index], copies);
    return copy;
  }
  if (copy instanceof Map) for (const [key, item] of copy) copy.set(key, copyOf(item, copies));
  if (copy instanceof Set) for (const item of value as Set<unknown>) copy.add(copyOf(item, copies));
  // Each key is the copy's own by now, so assigning it runs no setter, not even that of `__proto__`.
  for (const key of Object.keys(copy)) if (typeof copy[key] === "object") copy[key] = copyOf(copy[key], copies);
  return copy;
}

/**
 * Returns `undefined` for an object that is not copied key by key. A Set comes back empty, since its items cannot be
 * replaced in place.
 */
function shallowCopyOf(value: object): object | undefined {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return { ...value };
  if (Array.isArray(value)) return [...value];
  if (prototype === Map.prototype) return new Map(value as Map<unknown, unknown>);
  if (prototype === Set.prototype) return new Set();
  if (prototype !== null && (isOpaqueClass(prototype) || !holdsOnlyData(value))) return undefined;
  return Object.setPrototypeOf({ ...value }, prototype);
}

function leafCopyOf(value: object): object {
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (value instanceof URL) return new URL(value);
  const isClonable = value instanceof Date || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
  return isClonable ? structuredClone(value) : value;
}

/** Built-in classes and those with private fields keep state that no copy can reach. */
function isOpaqueClass(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.prototype) return false;
  return HIDDEN_STATE.test(String(prototype.constructor)) || isOpaqueClass(Object.getPrototypeOf(prototype));
}

/** A method that is a field, such as `add = (item) => ...`, would go on changing the original and not the copy. */
function holdsOnlyData(instance: object): boolean {
  return Reflect.ownKeys(instance).every((key) => {
    const { value, enumerable } = Object.getOwnPropertyDescriptor(instance, key) ?? {};
    return typeof key === "string" && enumerable && typeof value !== "function";
  });
}
