import type { Case } from "../../core/model/case.ts";
import type { Provenance } from "../../core/model/run.ts";
import type * as FunctionHash from "../../core/source/function-hash.ts";
import { asSetUp } from "../../core/user-code/set-up-time.ts";
import { type Code, CodeFile, describeCode, hashOf, isCode } from "../../core/util/hash.ts";
import type { Check } from "../../evaluators/check.ts";
import type { CheckSpec } from "../../evaluators/entry.ts";
import { RUBRIC_VERSION } from "../../evaluators/judges/version.ts";
import { EVALUATORS } from "../../evaluators/registry.ts";

/** The first release, whose runs and baselines have no `hashVersion`, hashed a function by its text under Bun. */
const HASH_VERSION = 2;

/** Takes the place of a first-release hash that cannot be computed, because that text cannot be reproduced here. */
export const UNKNOWN_HASH = "unknown";

/**
 * What tells whether two runs had the same evaluators. `formerHashes` are those that the first release would have
 * stored. `judgedBy` is known only once a run has finished.
 */
export type CheckHashes = Pick<Provenance, "hashVersion" | "evaluatorHashes" | "formerHashes" | "judgedBy">;

interface SuiteChecks {
  checklist: { suite: { name: string; spec: CheckSpec; check?: Check }[] };
  judgeModel?: string;
  /** The names of the checks that asked for a judge in some row. Without it, each check's declaration says so. */
  checkUsage?: { judges: { has(name: string): boolean } };
}

/** The hashes of the checks that a suite applies to all of its cases. */
export function checkHashesOf({ checklist, checkUsage, judgeModel }: SuiteChecks): CheckHashes {
  const hashes = checklist.suite.map(({ name, check, spec }) => {
    if (check) return { name, ...hashOfCheck(check) };
    // This check takes parameters from each row, so only what is written about it can be hashed.
    const isJudge = checkUsage ? checkUsage.judges.has(name) : spec.declaration.traits?.(spec.params)?.cost === "judge";
    const hashInputs = [
      spec.kind,
      spec.not,
      spec.params,
      spec.columns,
      isJudge ? [judgeModel, RUBRIC_VERSION] : undefined,
    ];
    return { name, ...hashOfCheck({ spec, hashInputs, hash: () => hashOf(hashInputs) }) };
  });
  const formerHashes = hashes.flatMap(({ name, firstRelease }) => (firstRelease ? [[name, firstRelease]] : []));
  return {
    hashVersion: HASH_VERSION,
    evaluatorHashes: Object.fromEntries(hashes.map(({ name, hash }) => [name, hash])),
    formerHashes: formerHashes.length > 0 ? Object.fromEntries(formerHashes) : undefined,
  };
}

export interface CheckHash {
  /** It changes whenever the check's scores could. */
  hash: string;
  /** For a check with the user's code, the hash that the first release stored for it, or `UNKNOWN_HASH`. */
  firstRelease?: string;
}

/**
 * The hash of a check, in which each of the user's functions counts by its source and by the code that it reaches.
 * `testCase` is given if the check is written in that case.
 */
export function hashOfCheck(check: Pick<Check, "spec" | "hashInputs" | "hash">, testCase?: Case): CheckHash {
  const { spec, hashInputs } = check;
  const declared = isBuiltIn(spec) ? undefined : spec.declaration.create;
  if (!declared && !holdsCode(hashInputs)) return { hash: check.hash() };
  // Only an eval file has functions of its own. A module that a Definition or a dataset names is a `CodeFile`.
  const evalFile = /\.[cm]?[jt]sx?$/.test(spec.at?.file ?? "") ? spec.at?.file : undefined;
  const texts = testCase && [testCase.id, testCase.input, ...(testCase.turns ?? []).map(({ input }) => input)];
  const describe = (code: Code): string =>
    code instanceof CodeFile || !evalFile ? describeCode(code) : functionHash().hashOfFunction(code, evalFile, texts);
  let isKnown = true;
  const describeAsFirstRelease = (code: Code): unknown => {
    if (code instanceof CodeFile) return code.firstReleaseValue;
    if (process.versions.bun) return String(code);
    const text = evalFile && functionHash().textOfFunctionUnderBun(code, evalFile, texts);
    isKnown &&= text !== undefined;
    return text;
  };
  const hash = hashOf([withCollections(hashInputs), declared], (code) => asSetUp(() => describe(code)));
  const firstRelease = hashOf(hashInputs, (code) => asSetUp(() => describeAsFirstRelease(code)));
  return { hash, firstRelease: isKnown ? firstRelease : UNKNOWN_HASH };
}

/** This is loaded only for a suite that has a function to hash. */
function functionHash(): typeof FunctionHash {
  return require("../../core/source/function-hash.ts");
}

/** Turns each Set and Map into an array, because in JSON they would all be `{}`. */
function withCollections(value: unknown): unknown {
  if (value instanceof Set || value instanceof Map) return [...value].map(withCollections);
  if (Array.isArray(value)) return value.map(withCollections);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype || Object.hasOwn(value, "toJSON")) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withCollections(each)]));
}

function isBuiltIn({ kind, declaration, params }: CheckSpec): boolean {
  return declaration.traits?.(params)?.asserts === true || EVALUATORS.get(kind) === declaration;
}

function holdsCode(value: unknown): boolean {
  if (isCode(value)) return true;
  return typeof value === "object" && value !== null && !("toJSON" in value) && Object.values(value).some(holdsCode);
}
