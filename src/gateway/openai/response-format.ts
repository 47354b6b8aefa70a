import { z } from "zod";
import { getOrCreate } from "../../core/util/collections.ts";

const schemas = new WeakMap<z.ZodType, object>();

/** Strict mode refuses these, on some gateways or on all. The reply is validated against them anyway. */
const UNPORTABLE = ["$schema", "default", "minLength", "maxLength"];

/** Structured output in strict mode. Properties keep their order, so a model reasons before it scores. */
export function responseFormat(name: string, schema: z.ZodType): object {
  return {
    type: "json_schema",
    json_schema: { name, strict: true, schema: getOrCreate(schemas, schema, strict) },
  };
}

function strict(schema: z.ZodType): object {
  const { $schema: _, ...root } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema: node }) {
      for (const keyword of UNPORTABLE) delete node[keyword];
      if (node.oneOf) [node.anyOf, node.oneOf] = [node.oneOf, undefined];
      if (node.properties) Object.assign(node, { required: Object.keys(node.properties), additionalProperties: false });
    },
  });
  return root;
}
