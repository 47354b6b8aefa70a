import { stripVTControlCharacters, types } from "node:util";
import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { ToolCall, Transcript } from "../../core/model/transcript.ts";
import { currentCaseContext } from "../../core/user-code/case-context.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { plural } from "../../core/util/text.ts";
import { uniqueName } from "../../core/util/unique-name.ts";
import { defineEvaluator, type Outcome, type Sample } from "../../evaluators/define.ts";
import { type CustomSample, findValueField, functionSample } from "../../evaluators/structure/custom-sample.ts";
import { listCalls } from "../../evaluators/trajectory/format.ts";
import { guardToolCalls, visibleCalls } from "../../evaluators/trajectory/visible-calls.ts";

// biome-ignore lint/suspicious/noExplicitAny: so that `(args) => args.amount <= 100` compiles without a cast
type Arguments = Record<string, any>;

/** The assertions on one tool, from `run.tool(name)`. */
export interface ToolAssertions {
  /** The tool was called at least once. */
  toBeCalled(): void;
  /** The tool was never called. */
  toNotBeCalled(): void;
  /** The tool was called exactly this often. */
  toBeCalledTimes(count: number): void;
  /** Some call's arguments satisfy the predicate. */
  toBeCalledWith<Args = Arguments>(predicate: (args: Args) => boolean, label?: string): void;
  /** Both tools were called, and this one first. */
  toBeCalledBefore(other: string): void;
}

/** What `assert` is given. No assertion throws: each becomes a Score, and the next one still runs. */
export interface Run {
  /** The agent produced a final answer. */
  toComplete(): void;
  /** Assertions on the calls of one tool. */
  tool(name: string): ToolAssertions;
  /** The condition is truthy. `label` names the Score. */
  expect(condition: unknown, label: string): void;
  /** A copy of the transcript. */
  raw: Omit<Transcript, "toolCalls"> & { toolCalls: (ToolCall & { arguments: Arguments })[] };
}

/** A case's `assert` function. Its second argument is what a custom check gets. */
export type Assert<
  Output = unknown,
  Expected = unknown,
  Input = unknown,
  Vars = Record<string, unknown>,
  Extra = Record<string, unknown>,
> = (run: Run, sample: CustomSample<Output, Expected, Input, Vars, Extra>) => unknown;

type RecordScore = (name: string, passed: boolean, comment: string) => void;
/** Wraps an assertion, so that it cannot be lost by being made too late or by throwing. */
type Guard = <Args extends unknown[]>(assertion: (...args: Args) => void) => (...args: Args) => void;

/** The keys under which libraries return the result of a check. */
const VERDICT_KEYS = ["pass", "passed", "success", "valid", "ok", "value"];

/** A case's `assert` function, as the evaluator that the engine runs. */
export const assertions = defineEvaluator({
  kind: "assert",
  summary: "The assertions of a case in TypeScript.",
  params: z.strictObject({ run: z.custom<Assert>((value) => typeof value === "function", "Expected a function.") }),
  positional: ["run"],
  traits: () => ({ asserts: true }),
  async create({ run }) {
    const valueField = await findValueField(run, 1);
    return (sample) => grade(run, sample, valueField);
  },
});

async function grade(assert: Assert, sample: Sample, valueField: string | undefined): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const names = new Set(["overall_score", "pass_rate"]);
  const caseContext = currentCaseContext()?.forAssertions();
  let returned = false;
  let misuse: unknown;
  const note: RecordScore = (name, value, comment) => outcomes.push({ name: uniqueName(name, names), value, comment });
  const guard: Guard =
    (assertion) =>
    (...args) => {
      if (returned) {
        const error = new ProofmarkError("assertion_too_late", "An assertion was made after assert had returned");
        if (caseContext?.fail(error)) return;
        throw error;
      }
      try {
        assertion(...args);
      } catch (error) {
        // An assertion that could not be made must count, even if `assert` catches its error.
        misuse ??= error;
        throw error;
      }
    };

  try {
    const given = functionSample(sample, { valueField });
    const run = runOf(sample.transcript, note, guard);
    // This form of the extra fields refuses to read one that was lost.
    run.raw.extra = given.transcript.extra;
    const result = assert(run, given);
    const value = isThenable(result) ? await result : result;
    // `items.map(async ...)` returns a list of promises.
    const verdict = verdictIn(Array.isArray(value) && value.some(isThenable) ? await Promise.all(value) : value);
    if (verdict) note("assert", verdict.passed, verdict.comment);
  } catch (error) {
    // After a failed assertion, a throw is most likely its consequence, such as reading a call that was not made.
    const isFailure = isAssertionError(error) || outcomes.some(({ value }) => !value);
    if (!isFailure || error instanceof ProofmarkError) throw misuse ?? error;
    note("assert", false, describeFailure(error));
  } finally {
    returned = true;
  }
  if (misuse) throw misuse;
  return outcomes;
}

/** Whether the value that `assert` returned is a pass or a failure. It may be neither, as an arrow function returns its last value. */
function verdictIn(value: unknown): { passed: boolean; comment: string } | undefined {
  if (value === undefined) return undefined;
  if (typeof value === "function") throw misused("assert returned a function", "Call it.");
  if (types.isGeneratorObject(value)) throw misused("assert is a generator, so its body never ran", "Remove the *.");
  if (value instanceof Error) return { passed: false, comment: `returned an error: ${value.message}` };
  if (!value || value === true) return { passed: value === true, comment: `returned ${value === "" ? '""' : value}` };
  if (Array.isArray(value)) {
    if ("index" in value && "input" in value) return { passed: true, comment: "returned a match" };
    const failure = value.map(failureIn).find(Boolean);
    return failure ? { passed: false, comment: `returned a list that holds ${failure}` } : undefined;
  }
  const failure = failureIn(value);
  return failure ? { passed: false, comment: `returned ${failure}` } : undefined;
}

/** Describes a value that is a failed result. */
function failureIn(value: unknown): string | undefined {
  if (value === false || value === null) return String(value);
  // Only own values are read, since reading a property of one of chai's assertions makes an assertion.
  const own = (key: string): unknown => Object.getOwnPropertyDescriptor(value ?? {}, key)?.value;
  const key = VERDICT_KEYS.find((each) => own(each) === false);
  if (key) return `{ ${key}: false }`;
  return own("score") === 0 ? "{ score: 0 }" : undefined;
}

function misused(reason: string, hint: string): ProofmarkError {
  return new ProofmarkError("assertion_misused", reason, { hint });
}

function runOf(transcript: Transcript, note: RecordScore, guard: Guard): Run {
  return {
    // A copy: `run.raw.toolCalls.pop()` must not hide a call from the other checks.
    raw: guardToolCalls(deepCopy(transcript), transcript) as Run["raw"],
    toComplete: guard(() => {
      const answered = transcript.completed && transcript.error === null && transcript.finalText.trim() !== "";
      note("completes", answered, answered ? "gave a final answer" : "gave no final answer");
    }),
    expect: guard((condition, label) => {
      if (typeof (label ?? "") !== "string") {
        throw misused("The label of run.expect is not text", "Give the condition first, and then its label.");
      }
      const holds = truthOf(condition);
      note(label ?? "expect", holds, `${holds ? "holds" : "does not hold"}: ${label ?? "the condition"}`);
    }),
    tool: (name) => toolAssertions(name, transcript, note, guard),
  };
}

function toolAssertions(name: string, transcript: Transcript, note: RecordScore, guard: Guard): ToolAssertions {
  const check = (
    scoreName: string,
    holds: (own: ToolCall[], all: ToolCall[]) => boolean,
    ...others: string[]
  ): void => {
    const calls = visibleCalls(transcript, [name, ...others]);
    const own = calls.filter((call) => call.name === name);
    note(scoreName, holds(own, calls), `the agent ${listCalls(calls)}`);
  };
  return {
    toBeCalled: guard(() => check(`calls ${name}`, (own) => own.length > 0)),
    toNotBeCalled: guard(() => check(`does not call ${name}`, (own) => own.length === 0)),
    toBeCalledTimes: guard((count) => check(`calls ${name} ${plural(count, "time")}`, (own) => own.length === count)),
    toBeCalledWith: guard((predicate, label = "the expected arguments") => {
      const answerFor = (call: ToolCall): unknown => {
        try {
          return predicate(deepCopy(call.arguments) as never);
        } catch {
          // The arguments lack what the predicate reads.
          return false;
        }
      };
      check(`calls ${name} with ${label}`, (own) => own.map(answerFor).some(truthOf));
    }),
    toBeCalledBefore: guard((other) => {
      const isFirst = ([first]: ToolCall[], calls: ToolCall[]): boolean => {
        const second = calls.find((call) => call.name === other);
        const parallel = first?.step !== undefined && first.step === second?.step && first.turn === second.turn;
        return !!first && !!second && !parallel && calls.indexOf(first) < calls.indexOf(second);
      };
      check(`calls ${name} before ${other}`, isFirst, other);
    }),
  };
}

/** A promise or a function is always truthy, which would pass whatever it stands for. */
function truthOf(condition: unknown): boolean {
  if (isThenable(condition) || typeof condition === "function") {
    throw misused("A condition is a promise or a function", "Await or call it first.");
  }
  return Boolean(condition);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return isRecord(value) && typeof value.then === "function";
}

/** Whether an assertion library threw this to say that the answer is wrong, as opposed to a fault in the check. */
function isAssertionError(error: unknown): boolean {
  if (!isRecord(error)) return false;
  // node:assert, chai and Vitest name their errors. Those of Jest and Playwright carry the matcher's result.
  if (/AssertionError$|^UnreachableError$/.test(String(error.name)) || "matcherResult" in error) return true;
  // Vitest's snapshot matchers throw a plain error that carries what is needed to show the difference.
  if ("actual" in error && "expected" in error && "diffOptions" in error) return true;
  // A matcher that was added with Vitest's `expect.extend` throws an error that only its class tells apart.
  return error instanceof Error && (error.constructor.name === "JestExtendError" || isFromBunMatcher(error));
}

/** Bun's matchers throw plain errors. Without a label the message tells them, and with one the top of the stack does. */
function isFromBunMatcher(error: Error): boolean {
  if (/^expect\(/.test(describeFailure(error))) return true;
  const top = String(error.stack).replace(error.message, "").split("\n")[1] ?? "";
  const thrower = /^\s+at (\w+) \((?:unknown|native)\)$/.exec(top)?.[1];
  const bunTest = process.getBuiltinModule("bun:test") as { expect: { prototype: object } } | undefined;
  return thrower !== undefined && bunTest !== undefined && Object.hasOwn(bunTest.expect.prototype, thrower);
}

function describeFailure(error: unknown): string {
  return stripVTControlCharacters(messageOf(error)).trim();
}
