/** SHA-256 of a JSON value whatever the order of its keys, as 16 hex digits. Functions count by their source. */
export function hashOf(value: unknown): string {
  return Bun.SHA256.hash(JSON.stringify(value, canonical) ?? "", "hex").slice(0, 16);
}

function canonical(_key: string, value: unknown): unknown {
  if (typeof value === "function" || value instanceof RegExp) return String(value);
  if (typeof value === "bigint") return JSON.rawJSON(String(value));
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
