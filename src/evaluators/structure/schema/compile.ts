import type { Ajv, ErrorObject, MissingRefError, Options, ValidateFunction } from "ajv";
import { isRecord } from "../../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../../core/errors.ts";
import { regexCompiler } from "../../../core/sandbox/regex.ts";
import { limitUntrusted, type TimeLimit } from "../../../core/sandbox/time-limit.ts";
import { toJson } from "../../../core/util/long-integers.ts";
import { clip, quote } from "../../../core/util/text.ts";
import { withoutDynamicRefs } from "./dynamic-refs.ts";
import { fixUnevaluatedItems, KEYWORDS, stringFormats, validateExactly } from "./keywords.ts";
import { schemaRewriter } from "./rewrite.ts";

// Ajv needs the corrections in this folder, but so do the alternatives. @hyperjump/json-schema follows the standard
// best, yet validates many times slower, throws on a bigint and misjudges multipleOf. Neither it nor
// @cfworker/json-schema has an option for the regex engine, which an untrusted schema needs.

type Draft = "7" | "2020-12";

interface SchemaOptions {
  /** For a schema without `$schema`. */
  draft: Draft;
  formats: boolean;
  trusted: boolean;
  /** The document that a `$ref` names. */
  load(uri: string): Promise<unknown>;
}

/** Returns what is wrong with a value, or `undefined` when it is valid. */
export type Validator = (value: unknown) => string | undefined;

export async function compileSchema(schema: unknown, options: SchemaOptions): Promise<Validator> {
  const limited = await limitUntrusted("A JSON Schema", options.trusted);
  try {
    const draft = draftOf(schema) ?? options.draft;
    const ajv = await createAjv(draft, options);
    const rewrite = schemaRewriter(draft === "7");
    const root = limited(() => rewrite(schema));
    const documents = new Map([["", schema]]);
    let validate: ValidateFunction | undefined;
    // Ajv's compileAsync does the same, but could not be kept to the time limit.
    while (!validate) {
      try {
        validate = limited(() => ajv.compile(root));
      } catch (error) {
        const uri = (error as Partial<MissingRefError>).missingSchema;
        if (!uri || documents.has(uri) || ajv.refs[uri]) throw error;
        const document = await options.load(uri);
        documents.set(uri, document);
        limited(() => ajv.addSchema(rewrite(document), uri));
      }
    }
    if (draft === "2020-12" && toJson([...documents]).includes('"$dynamicRef"')) {
      validate = limited(() => ajv.compile(rewrite(withoutDynamicRefs(documents, ajv.opts.uriResolver.resolve))));
    }
    return validatorOf(validate, limited);
  } catch (error) {
    if (error instanceof ProofmarkError) throw error;
    throw new ProofmarkError("invalid_schema", `The schema cannot be used: ${clip(messageOf(error), 200)}`);
  }
}

function validatorOf(validate: ValidateFunction, limited: TimeLimit): Validator {
  return (value) => {
    try {
      return limited(() => validateExactly(validate, value))
        ? undefined
        : (validate.errors ?? []).slice(-3).map(describe).join("; ");
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new ProofmarkError(
        "invalid_schema",
        "The schema refers to itself without end, or the answer nests too deep",
      );
    }
  };
}

function draftOf(schema: unknown): Draft | undefined {
  const declared = isRecord(schema) && schema.$schema;
  if (typeof declared !== "string" || !declared.includes("json-schema.org/")) return undefined;
  if (/draft-0[67]/.test(declared)) return "7";
  if (declared.includes("2020-12")) return "2020-12";
  throw new Error(`only drafts 7 and 2020-12 are supported, not ${quote(declared)}`);
}

async function createAjv(draft: Draft, { formats, trusted }: SchemaOptions): Promise<Ajv> {
  const Class = draft === "7" ? (await import("ajv")).Ajv : (await import("ajv/dist/2020.js")).Ajv2020;
  const ajv = new Class({
    strict: false,
    logger: false,
    // The meta-schema takes longer to compile than most runs take; our own lint and Ajv's compiler find the same
    // mistakes.
    validateSchema: false,
    ownProperties: true,
    ignoreKeywordsWithRef: draft === "7",
    validateFormats: formats,
    formats: formats ? stringFormats() : {},
    code: { regExp: await regexEngine(trusted) },
  });
  for (const definition of KEYWORDS) ajv.removeKeyword(definition.keyword).addKeyword(definition);
  if (draft === "2020-12") await fixUnevaluatedItems(ajv);
  return ajv;
}

type RegexEngine = NonNullable<NonNullable<Options["code"]>["regExp"]>;

async function regexEngine(trusted: boolean): Promise<RegexEngine> {
  const compileRegex = await regexCompiler(trusted);
  const compile = (pattern: string): { test(text: string): boolean; toString(): string } => {
    // Unicode mode refuses escapes that people write everywhere else, such as \- and \_.
    const matches = compileRegex(pattern, /\\[-_ @#%&:;,<>=!'"~`]/.test(pattern) ? "" : "u");
    // Ajv shares one object among the patterns whose text is the same.
    return { test: (text) => !matches(text).next().done, toString: () => pattern };
  };
  return Object.assign(compile, { code: "compile" });
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const key: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  return clip(
    `${instancePath || "the answer"} ${message}${typeof key === "string" ? `, but has ${quote(key)}` : ""}`,
    200,
  );
}
