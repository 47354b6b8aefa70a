/**
 * A copy that shares no data with the original. Unlike `structuredClone`, it keeps each object's class, and passes
 * on what cannot be copied: functions, and objects with hidden state, such as a database client.
 */
export function deepCopy<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value) as T;
  const copy = emptyCopyOf(value);
  if (copy === undefined) return leafCopyOf(value) as T;
  copies.set(value, copy);
  if (value instanceof Map) for (const [key, item] of value) (copy as typeof value).set(key, deepCopy(item, copies));
  if (value instanceof Set) for (const item of value) (copy as typeof value).add(deepCopy(item, copies));
  for (const key of Object.keys(value)) {
    const item = deepCopy((value as Record<string, unknown>)[key], copies);
    // Assigning an inherited name, such as `__proto__`, could run a setter.
    if (key in copy)
      Object.defineProperty(copy, key, { value: item, writable: true, enumerable: true, configurable: true });
    else (copy as Record<string, unknown>)[key] = item;
  }
  return copy as T;
}

function emptyCopyOf(value: object): object | undefined {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return {};
  if (Array.isArray(value)) return [];
  if (prototype === Map.prototype) return new Map();
  if (prototype === Set.prototype) return new Set();
  return hasHiddenState(prototype) ? undefined : Object.create(prototype);
}

function leafCopyOf(value: object): object {
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (value instanceof URL) return new URL(value);
  const isClonable = value instanceof Date || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
  return isClonable ? structuredClone(value) : value;
}

/** Built-in classes and those with private fields keep state that no copy can reach. */
function hasHiddenState(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.prototype) return false;
  return /\[native code\]|\.#/.test(String(prototype.constructor)) || hasHiddenState(Object.getPrototypeOf(prototype));
}
