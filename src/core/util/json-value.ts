/** The type that a value has after a trip through JSON. Only dates change, into text. */
export type Jsonified<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Jsonified<T[K]> } : T;

/** Names the first part of a value that JSON would lose, such as "a Map". It is `undefined` when there is none. */
export function lostInJson(value: unknown, parents: object[] = []): string | undefined {
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (typeof value !== "object" || value === null || "toJSON" in value) return undefined;
  if (parents.includes(value)) return "a reference to itself";
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind !== "Object" && kind !== "Array") return `a value of type ${kind}`;
  const path = [...parents, value];
  for (const part of Object.values(value)) {
    const lost = lostInJson(part, path);
    if (lost) return lost;
  }
  return undefined;
}
