// A Suite is a handle for the user. What is needed to run it is kept here, out of the public types.
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { scopeOfFile } from "../../core/config/load-config.ts";
import type { Scope } from "../../core/config/scope.ts";
import { validate } from "../../core/config/validate.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { callStackOf, noteCallStack } from "../../core/source/call-stack.ts";
import { isLocal, LOADED_FILES } from "../../core/source/local-files.ts";
import { noteUserCode } from "../../core/user-code/case-context.ts";
import { hashOf } from "../../core/util/hash.ts";
import { isFile } from "../../core/util/is-file.ts";
import type { Evaluation } from "../../engine/index.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { toEvaluation } from "../definition.ts";
import { mayExpectValues, withWrittenValues } from "./case-values.ts";
import type { EvalConfig, GatewayOptions, Suite } from "./config.ts";
import { nameModelObjects } from "./model-objects.ts";
import { toDefinition } from "./to-definition.ts";

/** Not strict, since a scripted gateway has further members. */
const gatewaySchema = z.object({
  baseUrl: z.url({ protocol: /^https?$/ }),
  apiKey: z.string().optional(),
  retries: z.int().min(0).max(20).optional(),
  cache: z.boolean().optional(),
});

const loaders = new WeakMap<Suite, (gateway?: GatewayOptions) => Promise<Evaluation>>();
const passedToRunEval = new WeakSet<Suite>();

/**
 * Nothing is validated until the suite runs, so that a mistake is reported as a failed run. `path` is the eval file, if
 * a runner knows it, and `workingFolder` is the folder that messages name it from.
 */
export function createSuite(config: EvalConfig, path?: string, workingFolder = "."): Suite {
  const callers = localCallers();
  // The outermost call is in the module that is being loaded, also when that module calls a helper.
  const file = path ?? callers.at(-1)?.file ?? resolve("[eval]");
  const at: Location = { file: relative(workingFolder, file), line: callers.find((each) => each.file === file)?.line };
  const suite: Suite = Object.freeze({ name: String(config?.name ?? at.file), file: at.file });
  noteUserCode();
  loaders.set(suite, async (gateway) => {
    const { config: named, modelObjects } = nameModelObjects(config, at);
    const found = await scopeOfFile(file);
    const scope = withGateway({ ...found, config: { ...found.config, modelObjects } }, gateway ?? config?.gateway, at);
    // This follows an await, so that the call of `runEval` is not on the stack by which a check's source is found.
    const evaluation = toEvaluation(toDefinition(named, at), scope, { at });
    // The document's hash leaves out its functions: the agent, the checks and the metrics.
    const code = isFile(file) ? LOADED_FILES.withImports(file).map((each) => LOADED_FILES.text(each)) : [];
    const dataset = withWrittenValues(evaluation.dataset, config.cases, mayExpectValues(config));
    return { ...evaluation, dataset, hash: hashOf([evaluation.hash, code]) };
  });
  return suite;
}

/** The calls in the user's own files that led here, innermost first. */
export function localCallers(): { file: string; line: number }[] {
  const marker = (): void => {};
  noteCallStack(marker);
  return callStackOf(marker)
    .map(({ file, line }) => ({ file: file.startsWith("file:") ? fileURLToPath(file) : file, line }))
    .filter(({ file }) => isLocal(file) && isFile(file));
}

export function sourceOf(suite: Suite, gateway?: GatewayOptions): SuiteSource {
  const load = loaders.get(suite);
  if (load) return { ...suite, load: () => load(gateway) };
  throw new ProofmarkError("invalid_value", "This is not a suite", { hint: "Pass what defineEval returned." });
}

export function noteRunByHand(suite: Suite): void {
  passedToRunEval.add(suite);
}

/** Whether the user passed the suite to `runEval`, and so takes care of its verdict. */
export function wasRunByHand(suite: Suite): boolean {
  return passedToRunEval.has(suite);
}

function withGateway(scope: Scope, gateway: GatewayOptions | undefined, at?: Location): Scope {
  if (gateway === undefined) return scope;
  const { retries, ...gatewayOverride } = validate(gatewaySchema, gateway, { label: "gateway", at });
  const calls = { ...scope.config.calls, retries: retries ?? scope.config.calls.retries };
  return { ...scope, config: { ...scope.config, calls, gatewayOverride } };
}
