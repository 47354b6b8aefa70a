import { isRecord } from "../../../core/config/validate.ts";
import { mapSchema, rejectMisspellings, type Schema } from "./lint.ts";

/**
 * Prepares the documents of one schema for Ajv. A form that Ajv misreads is replaced by an equivalent; where there is
 * none, the schema is refused, since a wrong verdict is worse.
 */
export function schemaRewriter(draft7: boolean): (document: unknown) => Schema | boolean {
  const keywords = new Set<string>();

  const rewrite = (schema: Schema, pointer: string): Schema => {
    rejectMisspellings(schema, pointer);
    if ("contains" in schema) keywords.add("contains");
    if ("unevaluatedItems" in schema && branches(schema)) keywords.add("unevaluatedItems");
    // Ajv's own $async would make the validator return a promise, whatever the answer.
    delete schema.$async;
    // Ajv skips a property of this name.
    const proto = isRecord(schema.properties) && Object.getOwnPropertyDescriptor(schema.properties, "__proto__");
    if (proto) schema.patternProperties = { ...(schema.patternProperties as Schema), "^__proto__$": proto.value };
    return draft7 ? rewriteDraft7(schema) : rewrite2020(schema);
  };

  return (document) => {
    const rewritten = mapSchema(document, rewrite);
    if (draft7) return rewritten;
    if (keywords.has("contains") && keywords.has("unevaluatedItems")) {
      throw new Error(
        "contains is not supported together with an unevaluatedItems that has branches or references beside it",
      );
    }
    return rewritten;
  };
}

/** Whatever stands beside a $ref is ignored in draft 7, and Ajv still reads these two. */
function rewriteDraft7(schema: Schema): Schema {
  const { $id: _id, type: _type, ...rest } = schema;
  return "$ref" in schema ? rest : schema;
}

function rewrite2020({ $dynamicRef, ...schema }: Schema): Schema {
  if (Array.isArray(schema.items)) {
    throw new Error("items is a list, as in draft 7: set draft to 7, or use prefixItems");
  }
  const addRef = ($ref: unknown): void => {
    schema.allOf = [schema.allOf ?? [], { $ref }].flat();
  };
  // This only loads the document; `withoutDynamicRefs` then resolves the reference.
  if ($dynamicRef !== undefined) addRef(String($dynamicRef).replace(/#.*/, "#"));
  // Ajv recurses without end on a $ref that stands beside an $id.
  if ("$id" in schema && "$ref" in schema) {
    addRef(schema.$ref);
    delete schema.$ref;
  }
  // For unevaluatedProperties, Ajv counts what a failed `if` saw, and not what a lone `if` saw.
  if ("if" in schema) {
    schema.if = { anyOf: [schema.if] };
    schema.else ??= { allOf: [true] };
  }
  if ("unevaluatedItems" in schema) {
    // Ajv takes `contains` to have evaluated every item, and not only those that it accepts.
    const accepted = hideContains(schema);
    if (accepted.length > 0) schema.unevaluatedItems = { anyOf: [...accepted, schema.unevaluatedItems] };
  }
  return schema;
}

function branches(schema: unknown): boolean {
  const keywords = ["anyOf", "oneOf", "if", "$ref", "$dynamicRef"];
  return isRecord(schema) && (keywords.some((key) => key in schema) || [schema.allOf].flat().some(branches));
}

/** Puts each `contains` that applies to the same array under two `not`s, which keep its verdict and drop its notes. */
function hideContains(schema: unknown): unknown[] {
  if (!isRecord(schema)) return [];
  const inner = [schema.allOf].flat().flatMap(hideContains);
  const { contains, minContains, maxContains } = schema;
  if (contains === undefined) return inner;
  schema.allOf = [schema.allOf ?? [], { not: { not: { contains, minContains, maxContains } } }].flat();
  for (const key of ["contains", "minContains", "maxContains"]) delete schema[key];
  return [contains, ...inner];
}
