import { closest, distance } from "fastest-levenshtein";
import { isRecord } from "../../../core/config/validate.ts";
import { showJson } from "../json-answer.ts";

export type Schema = Record<string, unknown>;

const words = (text: string): string[] => text.split(" ");

/** Keywords whose value is a schema or a list of schemas, and those whose value maps names to schemas. */
const NESTING = words(
  "additionalItems additionalProperties allOf anyOf contains else if items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties",
);
const LISTS = words("allOf anyOf items oneOf prefixItems");
const MAPPING = words("$defs definitions dependencies dependentSchemas patternProperties properties");
const CONSTRAINTS = [
  ...NESTING,
  ...MAPPING,
  ...words("$dynamicRef $ref const dependentRequired enum exclusiveMaximum exclusiveMinimum format maxContains"),
  ...words("maximum maxItems maxLength maxProperties minContains minimum minItems minLength minProperties"),
  ...words("multipleOf pattern required type uniqueItems"),
];
const ANNOTATIONS =
  /^(?:\$|x-|content)|^(?:default|deprecated|description|examples?|nullable|readOnly|title|writeOnly)$/;

/** False for an object such as `{ status: "string" }`, which as a schema would accept everything. */
export function usesKeywords(schema: Schema): boolean {
  const unknown = Object.keys(schema).filter((key) => !ANNOTATIONS.test(key));
  return unknown.length === 0 || unknown.some((key) => CONSTRAINTS.includes(key));
}

/** A copy of a schema, with `change` applied to each schema in it, the innermost first. */
export function mapSchema(
  schema: unknown,
  change: (part: Schema, pointer: string) => Schema,
  pointer = "#",
): Schema | boolean {
  if (typeof schema === "boolean") return schema;
  if (!isRecord(schema)) throw new Error(`${pointer} is ${showJson(schema)}, where a schema belongs`);
  return change(
    mapParts(schema, (part, place) => mapSchema(part, change, `${pointer}/${place}`)),
    pointer,
  );
}

/** A copy of a schema, with `map` applied to the schemas directly under it. */
export function mapParts(schema: Schema, map: (part: unknown, place: string) => unknown): Schema {
  const entries = Object.entries(schema).map(([key, value]) => {
    if (NESTING.includes(key)) {
      const isList = Array.isArray(value) && LISTS.includes(key);
      return [key, isList ? value.map((each, index) => map(each, `${key}/${index}`)) : map(value, key)];
    }
    if (!MAPPING.includes(key) || !isRecord(value)) return [key, value];
    const isNameList = (each: unknown): boolean => key === "dependencies" && Array.isArray(each);
    const parts = Object.entries(value).map(([name, each]) => [
      name,
      isNameList(each) ? each : map(each, `${key}/${name}`),
    ]);
    return [key, Object.fromEntries(parts)];
  });
  return Object.fromEntries(entries);
}

const SHORTHANDS = new Map([
  ["min", "minimum"],
  ["max", "maximum"],
]);

/** The standard ignores a key that it does not know, so a misspelt keyword would silently check nothing. */
export function rejectMisspellings(schema: Schema, pointer: string): void {
  for (const key of Object.keys(schema)) {
    if (CONSTRAINTS.includes(key) || ANNOTATIONS.test(key) || key.length > 30) continue;
    const nearest = SHORTHANDS.get(key) ?? closest(key, CONSTRAINTS);
    if (SHORTHANDS.has(key) || distance(key, nearest) <= Math.min(2, Math.floor(key.length / 3))) {
      throw new Error(`"${key}" at ${pointer} is no keyword, and would be ignored. Did you mean "${nearest}"?`);
    }
  }
}
