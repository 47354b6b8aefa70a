import type { Case } from "../../core/model/case.ts";
import type { Provenance } from "../../core/model/run.ts";
import type * as FunctionHash from "../../core/source/function-hash.ts";
import type { Node } from "../../core/source/syntax.ts";
import { asSetUp } from "../../core/user-code/set-up-time.ts";
import { type Code, CodeFile, describeCode, hashOf, isCode, withCollections } from "../../core/util/hash.ts";
import type { Check } from "../../evaluators/check.ts";
import type { CheckSpec } from "../../evaluators/entry.ts";
import { RUBRIC_VERSION } from "../../evaluators/judges/version.ts";
import { EVALUATORS } from "../../evaluators/registry.ts";

/** The first release, whose runs and baselines have no `hashVersion`, hashed a function by its text under Bun. */
const HASH_VERSION = 2;

/** Takes the place of a first-release hash that cannot be computed, because that text cannot be reproduced here. */
export const UNKNOWN_HASH = "unknown";

let mayAskBun = false;

/**
 * Says that a baseline of the first release is in use. From then on it is worth starting Bun, where it is installed,
 * for a hash that would otherwise be unknown.
 */
export function requireFormerHashes(): void {
  mayAskBun = true;
}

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
  const declared = declaredFunctionOf(spec);
  if (!declared && codeIn(hashInputs).length === 0) return { hash: check.hash() };
  const [evalFile, texts] = [evalFileOf(spec), testCase && textsOf(testCase)];
  const describe = (code: Code): string =>
    code instanceof CodeFile || !evalFile ? describeCode(code) : functionHash().hashOfFunction(code, evalFile, texts);
  let isKnown = true;
  const describeAsFirstRelease = (code: Code): unknown => {
    if (code instanceof CodeFile) return code.firstReleaseValue;
    if (process.versions.bun) return String(code);
    const text = evalFile && functionHash().textOfFunctionUnderBun(code, evalFile, texts, mayAskBun);
    isKnown &&= text !== undefined;
    return text;
  };
  const hash = hashOf([withCollections(hashInputs), declared], (code) => asSetUp(() => describe(code)));
  const firstRelease = hashOf(hashInputs, (code) => asSetUp(() => describeAsFirstRelease(code)));
  return { hash, firstRelease: isKnown ? firstRelease : UNKNOWN_HASH };
}

/** The user's code that decides a check's scores, and that the first release left out of the check's hash. */
export function codeUsedBy({ spec, hashInputs }: Check, testCase?: Case): Node[] {
  const [declared, evalFile, texts] = [declaredFunctionOf(spec), evalFileOf(spec), testCase && textsOf(testCase)];
  return codeIn([hashInputs, declared]).flatMap((code) => {
    if (code instanceof CodeFile) return code.moduleExport ? functionHash().importedBy(code.moduleExport) : [];
    if (!evalFile) return [];
    const { own, reached } = functionHash().sourceOfFunction(code, evalFile, texts);
    return code === declared ? [...own, ...reached] : reached;
  });
}

/** Only an eval file has functions of its own. A module that a Definition or a dataset names is a `CodeFile`. */
function evalFileOf({ at }: CheckSpec): string | undefined {
  return /\.[cm]?[jt]sx?$/.test(at?.file ?? "") ? at?.file : undefined;
}

/** The texts by which a case is found in the source. */
function textsOf({ id, input, turns = [] }: Case): string[] {
  return [id, input, ...turns.map((turn) => turn.input)];
}

let loadedFunctionHash: typeof FunctionHash | undefined;

/** Hashing is synchronous, so what reads users' source is loaded ahead, and only for a suite that has code. */
export async function loadSourceReader(): Promise<void> {
  loadedFunctionHash ??= await import("../../core/source/function-hash.ts");
}

function functionHash(): typeof FunctionHash {
  if (loadedFunctionHash) return loadedFunctionHash;
  throw new Error("A function was hashed before loadSourceReader was called");
}

/** The `create` of an evaluator that the user declared. */
function declaredFunctionOf({ kind, declaration, params }: CheckSpec): CallableFunction | undefined {
  const isBuiltIn = declaration.traits?.(params)?.asserts === true || EVALUATORS.get(kind) === declaration;
  return isBuiltIn ? undefined : declaration.create;
}

function codeIn(value: unknown, found: Code[] = []): Code[] {
  if (isCode(value)) found.push(value);
  else if (typeof value === "object" && value !== null && !("toJSON" in value)) {
    for (const part of Object.values(value)) codeIn(part, found);
  }
  return found;
}
