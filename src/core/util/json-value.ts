/** The type that a value has after a trip through JSON. A date becomes text, and a small bigint a number. */
export type Jsonified<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends bigint
    ? number | bigint
    : T extends object
      ? { [K in keyof T]: Jsonified<T[K]> }
      : T;

/** Names the first part of a value that JSON would lose, such as "a Map". It is `undefined` when there is none. */
export function lostInJson(value: unknown, parents: object[] = []): string | undefined {
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof Date && Number.isNaN(value.getTime())) return "an invalid date";
  if ("toJSON" in value) return undefined;
  if (parents.includes(value)) return "a reference to itself";
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind !== "Object" && kind !== "Array") return `a value of type ${kind}`;
  if (Array.isArray(value) && value.includes(undefined)) return "undefined in a list";
  const skipped = Array.isArray(value) ? undefined : skippedProperty(value);
  if (skipped) return `the getter or hidden property "${skipped}"`;
  const path = [...parents, value];
  for (const part of Object.values(value)) {
    const lost = lostInJson(part, path);
    if (lost) return lost;
  }
  return undefined;
}

/** JSON holds only an object's own enumerable properties. This finds any other one that is not a method. */
function skippedProperty(object: object): string | undefined {
  for (let holder = object; holder; holder = Object.getPrototypeOf(holder)) {
    if (holder === Object.prototype) break;
    for (const key of Object.getOwnPropertyNames(holder)) {
      if (key === "__proto__" || Object.prototype.propertyIsEnumerable.call(object, key)) continue;
      if (typeof Object.getOwnPropertyDescriptor(holder, key)?.value !== "function") return key;
    }
  }
  return undefined;
}

/** Every string in a JSON value, including its keys. */
export function stringsIn(json: unknown): string[] {
  const strings = new Set<string>();
  // A list that grows as it is read, since recursion would overflow the stack on deeply nested JSON.
  const parts = [json];
  for (const part of parts) {
    if (typeof part === "string") strings.add(part);
    else if (Array.isArray(part)) for (const item of part) parts.push(item);
    else if (typeof part === "object" && part !== null) for (const entry of Object.entries(part)) parts.push(...entry);
  }
  return [...strings];
}
