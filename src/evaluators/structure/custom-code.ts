import { resolve } from "node:path";
import { types } from "node:util";
import { readText } from "../../core/config/files.ts";
import type { Scope } from "../../core/config/scope.ts";
import { validateInPlace } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { type Passage, repliesOf, type Transcript } from "../../core/model/transcript.ts";
import { createTimeLimit } from "../../core/sandbox/time-limit.ts";
import { importUserModule } from "../../core/user-code/modules.ts";
import { watchThread } from "../../core/user-code/thread-watchdog.ts";
import { abortAfter, abortable } from "../../core/util/abortable.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { CodeFile } from "../../core/util/hash.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { suggest } from "../../core/util/nearest.ts";
import { runCommand } from "../../subjects/external/process.ts";
import type { EvaluatorDeclaration, EvaluatorSetup, Grade, Grader, Sample } from "../define.ts";
import { guardToolCalls } from "../trajectory/visible-calls.ts";
import { filesOfCommand } from "./custom-files.ts";
import { type CustomReply, readReply } from "./custom-reply.ts";

type Options = Record<string, unknown>;

/** What your own check is called with. A command reads the same as JSON. */
export interface CustomSample<Output = string, Expected = unknown, Input = string, Vars = Record<string, unknown>> {
  /** The case's id. */
  id: string;
  input: Input;
  /** The final text, or the value that the agent returned as `output`, or the text that the check's `target` selects. */
  output: Output;
  /** Everything that the subject said, in order, ending with the final text. */
  replies: string[];
  /** What the subject thought before it answered, where it shows that. */
  reasoning?: string;
  expected: Expected;
  context?: Passage[];
  vars: Vars;
  tags: string[];
  transcript: Transcript;
  /** The check's `options` parameter. */
  options: Options;
}

/** Your own check, as a function. */
export type CustomFunction<Output = string, Expected = unknown, Input = string, Vars = Record<string, unknown>> = (
  sample: CustomSample<Output, Expected, Input, Vars>,
) => CustomReply | Promise<CustomReply>;

/** A sample whose types only the suite's author knows. */
export type UntypedSample = CustomSample<unknown, unknown, unknown>;
export type UntypedFunction = CustomFunction<unknown, unknown, unknown>;

function textSample({ text, transcript, testCase }: Sample, options: Options): CustomSample {
  const { id, input, expected, context, vars, tags } = testCase;
  const [replies, reasoning] = [repliesOf(transcript), transcript.reasoning];
  return { id, input, output: text, replies, reasoning, expected, context, vars, tags, transcript, options };
}

/**
 * The sample for a function, with the input and the output as values where they are not text. It is a copy, so that a
 * function which sorts or edits it changes nothing for the other checks.
 */
export function functionSample(sample: Sample, options: Options = {}, hasTarget = false): UntypedSample {
  const { text, transcript, testCase } = sample;
  const json = transcript.structuredOutput && !hasTarget ? readJson(text, true) : undefined;
  const values = { input: testCase.inputValue ?? testCase.input, output: json ? json.value : text };
  const copy = deepCopy({ ...textSample(sample, options), ...values });
  guardToolCalls(copy.transcript, transcript);
  return copy;
}

export function functionGrader(run: UntypedFunction, options: Options, hasTarget: boolean): Grader {
  return {
    grade(sample) {
      const reply = run(functionSample(sample, options, hasTarget));
      // In a vm context, as in some test runners, the promise of `fetch` is not an instance of our Promise.
      return types.isPromise(reply) ? Promise.resolve(reply).then((settled) => readReply(settled)) : readReply(reply);
    },
  };
}

export async function commandGrader(
  cmd: string[],
  options: Options,
  timeoutMs: number,
  { files }: Scope,
): Promise<Grader> {
  return {
    identity: await filesOfCommand(cmd, files),
    async grade(sample) {
      // Tool calls that could not be seen are left out, since an empty list would pass "never calls".
      const transcript = guardToolCalls({ ...sample.transcript }, sample.transcript);
      const stdin = `${toJson({ ...textSample(sample, options), transcript })}\n`;
      const output = await runCommand({ cmd, cwd: files.directory, stdin, timeoutMs, signal: sample.call.signal });
      return readReply((readJson(output.lastLine, true) ?? { value: output.lastLine }).value, output.stderrNote);
    },
  };
}

/** Loads a module's export. The `CodeFile` identifies its source in the check's hash. */
export async function loadExport(path: string, name: string, { files }: Scope): Promise<[unknown, CodeFile]> {
  const source = await readText(files, path);
  const file = resolve(files.directory ?? ".", path);
  const exports: Record<string, unknown> = await importUserModule(file).catch((error) => {
    const reason = `${files.label(path)} does not load: ${messageOf(error)}`;
    throw new ProofmarkError("custom_unusable", reason, { hint: "Run it by hand to see why." });
  });
  if (typeof exports[name] === "function") {
    const { hashOfExport } = await import("../../core/source/file-hash.ts");
    return [exports[name], new CodeFile(hashOfExport(file, name), source)];
  }
  const names = Object.keys(exports).filter((each) => typeof exports[each] === "function");
  const hint = names.length > 0 ? `Name one with export. ${suggest(name, names)}` : undefined;
  throw new ProofmarkError("custom_unusable", `${files.label(path)} exports no function as "${name}"`, { hint });
}

/** Runs what `defineEvaluator` declared, with `options` as its parameters. */
export async function declaredGrader(
  declaration: EvaluatorDeclaration,
  options: Options,
  setup: EvaluatorSetup,
): Promise<Grader> {
  const params = validateInPlace(declaration.params, options, { label: `${declaration.kind} options` });
  const { needs = [] } = declaration.traits?.(params) ?? {};
  const unmet = needs.find((need) => need !== "expected");
  if (unmet) {
    const hint = "Import it in a TypeScript eval file instead.";
    throw new ProofmarkError("custom_unusable", `${declaration.kind} needs the ${unmet}, which custom cannot ask for`, {
      hint,
    });
  }
  const created = await declaration.create(params, setup);
  const grader = typeof created === "function" ? { grade: created } : created;
  return {
    ...grader,
    check(testCase) {
      if (needs.length > 0 && testCase.expected === undefined) {
        throw new ProofmarkError("expected_missing", `${declaration.kind} needs "expected", and the row has none`);
      }
      grader.check?.(testCase);
    },
  };
}

/** Stops waiting for a function that loops, or whose promise never settles. */
export function withTimeout(grade: Grade, timeoutMs: number): Grade {
  const tooSlow = (): Error =>
    new ProofmarkError("evaluator_failed", `The custom evaluator timed out after ${timeoutMs} ms`);
  const limited = createTimeLimit(timeoutMs, tooSlow);
  const inTime = async <T>(graded: Promise<T>, signal: AbortSignal): Promise<T> => {
    using deadline = abortAfter(timeoutMs, tooSlow, signal);
    using _watch = watchThread(timeoutMs);
    return await abortable(graded, deadline.signal);
  };
  return (sample) => {
    const graded = limited(() => grade(sample));
    return graded instanceof Promise ? inTime(graded, sample.call.signal) : graded;
  };
}
