import { posix } from "node:path";
import { z } from "zod";
import { type Files, readText } from "../../core/config/files.ts";
import type { Scope } from "../../core/config/scope.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { readJson } from "../../core/util/json.ts";
import { defineEvaluator } from "../define.ts";
import { gradeJson, strictParam } from "./json-answer.ts";
import type { Validator } from "./schema/compile.ts";
import { usesKeywords } from "./schema/lint.ts";

const NO_KEYWORD = "It has no JSON Schema keyword, such as type or properties, and so would accept everything.";

/**
 * Checks that the answer is JSON that a JSON Schema accepts.
 * @example matchesSchema({ type: "object", required: ["status"] })
 */
export const matchesSchema = defineEvaluator({
  kind: "matches_schema",
  summary:
    "The text is JSON that a JSON Schema accepts: draft 2020-12 or 7. No schema is ever fetched, and a misspelt keyword is an error. Refused: `contains` together with an `unevaluatedItems` that has branches or references beside it. A custom meta-schema's `$vocabulary` is not read.",
  params: z.strictObject({
    schema: z
      .union([z.record(z.string(), z.unknown()).refine(usesKeywords, NO_KEYWORD), z.boolean(), z.string().min(1)])
      .describe("The schema, its JSON text, or the path of a JSON or YAML file. A relative `$ref` names a file."),
    draft: z
      .literal(["2020-12", "7", 7])
      .default("2020-12")
      .describe("The draft of a schema that has no `$schema` of its own."),
    refs: z
      .record(z.string(), z.string())
      .default({})
      .describe("Where to find what a `$ref` names by URL: each URL to a file, or each URL prefix to a folder."),
    formats: z
      .boolean()
      .default(false)
      .describe(
        "Enforce `format`, which the standard leaves as a note: date, date-time, duration, email, hostname, ipv4, ipv6, uri and uuid.",
      ),
    strict: strictParam,
  }),
  positional: ["schema"],
  readsText: true,
  readFiles: loadSchema,
  async create({ strict, ...params }, scope) {
    const { documents, findProblem } = await loadSchema(params, scope);
    return {
      identity: documents,
      grade: ({ text }) =>
        gradeJson(text, strict, (answer) => {
          const fault = findProblem(answer);
          return { value: fault === undefined, comment: fault ?? "matches the schema" };
        }),
    };
  },
});

interface SchemaSource {
  schema: Record<string, unknown> | boolean | string;
  draft: "2020-12" | "7" | 7;
  refs: Record<string, string>;
  formats: boolean;
}

/** Compiles the schema. `documents` holds the content of each file that this took, through `$ref` too. */
async function loadSchema(
  { schema, draft, refs, formats }: SchemaSource,
  { files, trusted }: Scope,
): Promise<{ documents: unknown[]; findProblem: Validator }> {
  const path = typeof schema === "string" && !/^\s*\{/.test(schema) ? schema : undefined;
  const documents: unknown[] = [];
  const read = async (file: string): Promise<unknown> => {
    documents.push(await readDocument(files, file));
    return documents.at(-1);
  };
  const root = path ? await read(path) : typeof schema === "string" ? parse(schema, "schema") : schema;
  if (!usesKeywords(Object(root))) throw new ProofmarkError("invalid_schema", `This is no schema. ${NO_KEYWORD}`);
  const { compileSchema } = await import("./schema/compile.ts");
  const findProblem = await compileSchema(root, {
    draft: draft === "2020-12" ? draft : "7",
    formats,
    trusted,
    load: (uri) => read(fileOf(uri, refs, posix.dirname(path ?? "."))),
  });
  return { documents, findProblem };
}

async function readDocument(files: Files, path: string): Promise<unknown> {
  return parse(await readText(files, path), files.label(path), files);
}

function parse(text: string, label: string, source?: Files): unknown {
  return readJson(text)?.value ?? parseYaml(text, label, source);
}

function fileOf(uri: string, refs: Record<string, string>, folder: string): string {
  const [prefix, place] = Object.entries(refs).find(([start]) => uri.startsWith(start)) ?? [];
  if (prefix !== undefined && place !== undefined) return posix.join(place, uri.slice(prefix.length));
  if (!/^[a-z][a-z\d+.-]*:/i.test(uri)) return posix.join(folder, decodeURIComponent(uri));
  const hint = "Schemas are never fetched: save it as a file, and name that under refs.";
  throw new ProofmarkError("invalid_schema", `The schema refers to ${uri}`, { hint });
}
