import { types } from "node:util";
import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import type { ToolCall, Transcript } from "../../core/model/transcript.ts";
import { currentOrigin } from "../../core/user-code/modules.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { plural } from "../../core/util/text.ts";
import { claim } from "../../engine/plan/checklist.ts";
import { defineEvaluator, type Outcome } from "../../evaluators/define.ts";
import { listCalls } from "../../evaluators/trajectory/format.ts";
import { guardToolCalls, visibleCalls } from "../../evaluators/trajectory/visible-calls.ts";
import { describeFailure, isAssertionError } from "./assertion-errors.ts";

// biome-ignore lint/suspicious/noExplicitAny: so that `(args) => args.amount <= 100` compiles without a cast
type Arguments = Record<string, any>;

export interface ToolAssertions {
  toBeCalled(): void;
  toNotBeCalled(): void;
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
  tool(name: string): ToolAssertions;
  expect(condition: unknown, label: string): void;
  raw: Omit<Transcript, "toolCalls"> & { toolCalls: (ToolCall & { arguments: Arguments })[] };
}

export type Assert = (run: Run) => unknown;

type Note = (name: string, passed: boolean, comment: string) => void;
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
  create:
    ({ run }) =>
    ({ transcript }) =>
      grade(run, transcript),
});

async function grade(assert: Assert, transcript: Transcript): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const names = new Set(["overall_score", "pass_rate"]);
  const origin = currentOrigin()?.forAssertions();
  let returned = false;
  let misuse: unknown;
  const note: Note = (name, value, comment) => outcomes.push({ name: claim(name, names), value, comment });
  const guard: Guard =
    (assertion) =>
    (...args) => {
      if (returned) {
        const error = new ProofmarkError("assertion_too_late", "An assertion was made after assert had returned");
        if (origin?.fail(error)) return;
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
    const result = assert(runOf(transcript, note, guard));
    const value = isThenable(result) ? await result : result;
    // As from `items.map(async ...)`.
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

/** What the value that `assert` returned says about the case, if anything. An arrow function may return any value. */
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
  // Own values only, since reading a property of one of chai's assertions makes an assertion.
  const own = (key: string): unknown => Object.getOwnPropertyDescriptor(Object(value), key)?.value;
  const key = VERDICT_KEYS.find((each) => own(each) === false);
  if (key) return `{ ${key}: false }`;
  return own("score") === 0 ? "{ score: 0 }" : undefined;
}

function misused(reason: string, hint: string): ProofmarkError {
  return new ProofmarkError("assertion_misused", reason, { hint });
}

function runOf(transcript: Transcript, note: Note, guard: Guard): Run {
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
      const holds = settled(condition);
      note(label ?? "expect", holds, `${holds ? "holds" : "does not hold"}: ${label ?? "the condition"}`);
    }),
    tool: (name) => toolAssertions(name, transcript, note, guard),
  };
}

function toolAssertions(name: string, transcript: Transcript, note: Note, guard: Guard): ToolAssertions {
  const check = (wish: string, holds: (own: ToolCall[], all: ToolCall[]) => boolean, ...others: string[]): void => {
    const calls = visibleCalls(transcript, [name, ...others]);
    const own = calls.filter((call) => call.name === name);
    note(wish, holds(own, calls), `the agent ${listCalls(calls)}`);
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
      check(`calls ${name} with ${label}`, (own) => own.map(answerFor).some(settled));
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
function settled(condition: unknown): boolean {
  if (isThenable(condition) || typeof condition === "function") {
    throw misused("A condition is a promise or a function", "Await or call it first.");
  }
  return Boolean(condition);
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof Object(value).then === "function";
}
