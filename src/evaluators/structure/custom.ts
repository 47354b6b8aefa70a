import { z } from "zod";
import { operatorScope, requireTrust, type Scope } from "../../core/config/scope.ts";
import { validate } from "../../core/config/validate.ts";
import { locate } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { CamelKeys } from "../../core/model/declaration.ts";
import { MAX_TIMER_MS, parseDuration } from "../../core/util/duration.ts";
import { suggest } from "../../core/util/suggest.ts";
import { interpreterSchema, isPythonFile } from "../../core/workers/spec.ts";
import { maskEnvironment } from "../../subjects/resolve/secrets.ts";
import {
  type CheckOptions,
  defineEvaluator,
  type EvaluatorDeclaration,
  type EvaluatorEntry,
  type EvaluatorSetup,
  type Grader,
  type Outcome,
} from "../define.ts";
import { commandGrader, declaredGrader, functionGrader, loadExport, withTimeout } from "./custom-code.ts";
import { withPassMark } from "./custom-reply.ts";
import type { CustomFunction, CustomSample, UntypedFunction } from "./custom-sample.ts";

function toMs(timeout: string | number = "1m"): number {
  return Math.ceil(typeof timeout === "number" ? timeout : (parseDuration(timeout) ?? 0));
}

/** What both a Definition and an entry of `evaluators` in proofmark.yaml can say. */
const codeShape = {
  module: z.string().min(1).optional().describe("A TypeScript, JavaScript or Python file that exports the function."),
  export: z
    .string()
    .min(1)
    .optional()
    .describe("The function's name. Defaults to the default export, and in Python to check."),
  python: interpreterSchema,
  cmd: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("A program and its arguments. It reads the sample as JSON, and prints the score as its last line."),
  persistent: z.boolean().optional().describe("The command is a worker: it starts once, and answers many requests."),
  options: z.record(z.string(), z.unknown()).optional().describe("Passed on to the function or command."),
  min: z.number().min(0).max(1).optional().describe("The least value that passes a case, where the score is a number."),
  timeout: z
    .union([z.string(), z.number()])
    .refine((written) => toMs(written) >= 1 && toMs(written) <= MAX_TIMER_MS, "Write it like 30s or 5m.")
    .optional()
    .describe("For one case: `30s`, `5m`, or a number of milliseconds. Defaults to a minute."),
};

const exactlyOne = (...choices: unknown[]): boolean => choices.filter((each) => each !== undefined).length === 1;

const entrySchema = z
  .strictObject(codeShape)
  .refine((code) => exactlyOne(code.module, code.cmd), "Give module or cmd.");

const params = z
  .strictObject({
    ref: z
      .string()
      .optional()
      .describe("An entry of `evaluators` in proofmark.yaml: the only form that the service runs."),
    ...codeShape,
    run: z
      .custom<CustomFunction>((value) => typeof value === "function", "Expected a function")
      .optional()
      .describe("In TypeScript, the function itself."),
  })
  .refine((code) => exactlyOne(code.ref, code.module, code.cmd, code.run), "Give one of module, cmd and ref.");

type Code = z.output<typeof params>;

const untypedCustom = defineEvaluator({
  kind: "custom",
  summary:
    "Your own check: a function in a module, or any command that prints a score. A throw, crash, timeout or unreadable reply is an error, never a score.",
  params,
  positional: ["run"],
  readsText: true,
  readsTranscript: true,
  // Its cost is unknown, so it runs after the checks that are known to be free.
  traits: () => ({ cost: "classifier" }),
  async create(written, setup) {
    if (written.ref === undefined) requireTrust(setup, "run a module or command");
    const code = written.ref === undefined ? written : lookUp(written.ref, written, setup);
    const home = written.ref === undefined ? setup : operatorScope(setup);
    const grader = await load(code, home, setup, "target" in written && written.target !== undefined);
    const mark = (found: Outcome | Outcome[]): Outcome[] => {
      const outcomes = [found].flat().map((outcome) => withPassMark(outcome, code.min));
      if (outcomes.length > 0) return outcomes;
      throw new ProofmarkError("custom_no_score", "The custom evaluator gave an empty list");
    };
    return {
      ...grader,
      identity: [code, grader.identity],
      grade(sample) {
        const graded = grader.grade(sample);
        return graded instanceof Promise ? graded.then(mark) : mark(graded);
      },
    };
  },
});

/** What {@link custom} returns for a function. */
export interface CustomEntry<Output, Expected, Input, Vars, Extra> extends EvaluatorEntry {
  declaration: EvaluatorDeclaration;
  /** This cannot be called. It makes TypeScript infer the check's types after those of the cases. */
  (this: never, sample: CustomSample<Output, Expected, Input, Vars, Extra>): never;
}

/** The options of a check that is a function. */
export type FunctionOptions = CamelKeys<CheckOptions> & Pick<Code, "options" | "min" | "timeout">;

interface TypedCustom {
  <
    Output = string,
    Expected = unknown,
    Input = string,
    Vars = Record<string, unknown>,
    Extra = Record<string, unknown>,
  >(
    check: CustomFunction<Output, Expected, Input, Vars, Extra>,
    options?: FunctionOptions,
  ): CustomEntry<Output, Expected, Input, Vars, Extra>;
  <Expected = unknown, Input = string, Vars = Record<string, unknown>, Extra = Record<string, unknown>>(
    check: CustomFunction<string, Expected, Input, Vars, Extra>,
    options: FunctionOptions & { target: string },
  ): CustomEntry<unknown, Expected, Input, Vars, Extra>;
}

/**
 * Your own check: a function, a module's export or a command. A function that needs no options is a check by itself.
 *
 * @example
 * custom(({ output }) => output.length < 280, { name: "fits_a_post", weight: 2 })
 * custom({ cmd: ["python3", "check.py"] })
 */
export const custom = untypedCustom as TypedCustom & typeof untypedCustom;

/** A Definition may set the pass mark and add options; it cannot change anything else about the entry. */
function lookUp(ref: string, written: Code, { config }: Scope): Code {
  if (!Object.hasOwn(config.evaluators, ref)) {
    const names = Object.keys(config.evaluators);
    const hint = names.length > 0 ? suggest(ref, names) : "Declare it there, under evaluators.";
    throw new ProofmarkError("custom_unusable", `proofmark.yaml has no evaluator "${ref}"`, { hint });
  }
  if ([written.export, written.timeout, written.python, written.persistent].some((value) => value !== undefined)) {
    const hint = "Set them on the entry in proofmark.yaml.";
    throw new ProofmarkError("invalid_value", "python, persistent, export and timeout cannot stand beside ref", {
      hint,
    });
  }
  const where = { label: `the evaluator "${ref}"`, at: locate(config.evaluators, ref) };
  const entry = validate(entrySchema, config.evaluators[ref], where);
  return { ...entry, min: written.min ?? entry.min, options: { ...written.options, ...entry.options } };
}

/**
 * Paths to the code are relative to `home`, which may be the operator's trusted scope. A declared evaluator still runs
 * with the Definition's own `setup`, because the Definition chose its options.
 */
async function load(code: Code, home: Scope, setup: EvaluatorSetup, hasTarget: boolean): Promise<Grader> {
  const { options = {} } = code;
  const timeoutMs = toMs(code.timeout);
  const isPython = isPythonFile(code.module);
  if (code.python && !isPython)
    throw new ProofmarkError("unknown_key", 'Only a module in Python has a use for "python"');
  if (code.persistent !== undefined && !code.cmd) {
    throw new ProofmarkError("unknown_key", 'Only a cmd has a use for "persistent"');
  }
  // A row may hold a function, so this runs often. A function's suite has been masked by its plan.
  if (!code.run) maskEnvironment();
  if (isPython || code.persistent) {
    return (await import("./custom-worker.ts")).workerGrader(code, { options, timeoutMs, hasTarget }, home);
  }
  if (code.cmd) return commandGrader(code.cmd, options, timeoutMs, home);
  const [exported, source] = code.module ? await loadExport(code.module, code.export ?? "default", home) : [code.run];
  const { declaration } = exported as { declaration?: EvaluatorDeclaration };
  const grader = declaration
    ? await declaredGrader(declaration, options, setup)
    : await functionGrader(exported as UntypedFunction, options, hasTarget);
  return { ...grader, identity: [source, grader.identity], grade: withTimeout(grader.grade, timeoutMs) };
}
