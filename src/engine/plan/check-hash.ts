import type { Case } from "../../core/model/case.ts";
import { asSetUp } from "../../core/user-code/modules.ts";
import { type Code, CodeFile, describeCode, hashOf, isCode } from "../../core/util/hash.ts";
import type { Check } from "../../evaluators/check.ts";
import type { CheckSpec } from "../../evaluators/entry.ts";
import { EVALUATORS } from "../../evaluators/registry.ts";

/** Changes whenever a check's scores could. */
export interface CheckHash {
  hash: string;
  /** For a check with the user's code: its hash in the first release, which that release's baselines and runs hold. */
  former?: string;
}

/**
 * The hash of a check, in which the user's functions count by their source and by what they reach. `testCase` is the
 * case that has it as a check of its own.
 */
export function hashOfCheck(check: Pick<Check, "spec" | "basis" | "hash">, testCase?: Case): CheckHash {
  const { spec, basis } = check;
  const declared = isBuiltIn(spec) ? undefined : spec.declaration.create;
  if (!declared && !holdsCode(basis)) return { hash: check.hash() };
  const hash = hashOf([withCollections(basis), declared], (code) => asSetUp(() => describe(code, spec, testCase)));
  return { hash, former: hashOf(basis, (code) => (code instanceof CodeFile ? code.formerly : String(code))) };
}

/** In JSON, every Set and Map is `{}`. */
function withCollections(value: unknown): unknown {
  if (value instanceof Set || value instanceof Map) return [...value].map(withCollections);
  if (Array.isArray(value)) return value.map(withCollections);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype || Object.hasOwn(value, "toJSON")) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withCollections(each)]));
}

function isBuiltIn({ kind, declaration }: CheckSpec): boolean {
  return kind === "assert" || EVALUATORS.get(kind) === declaration;
}

function holdsCode(value: unknown): boolean {
  if (isCode(value)) return true;
  return typeof value === "object" && value !== null && !("toJSON" in value) && Object.values(value).some(holdsCode);
}

/** Only an eval file has functions of its own. Where a Definition or a dataset names a module, that is hashed. */
function describe(code: Code, { at }: CheckSpec, testCase?: Case): string {
  if (code instanceof CodeFile || !/\.[cm]?[jt]sx?$/.test(at?.file ?? "")) return describeCode(code);
  const texts = testCase && [testCase.id, testCase.input, ...(testCase.turns ?? []).map(({ input }) => input)];
  // The parser is loaded only for a suite that has such a function.
  const {
    hashOfFunction,
  }: typeof import("../../core/source/function-hash.ts") = require("../../core/source/function-hash.ts");
  return hashOfFunction(code, String(at?.file), texts);
}
