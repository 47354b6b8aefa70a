import { ProofmarkError } from "../../core/errors.ts";
import { type Passage, repliesOf, type Transcript } from "../../core/model/transcript.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { readJson } from "../../core/util/json.ts";
import type { Sample } from "../define.ts";
import { guardToolCalls } from "../trajectory/visible-calls.ts";
import type { CustomReply } from "./custom-reply.ts";

export type CustomOptions = Record<string, unknown>;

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
  options: CustomOptions;
}

/** Your own check, as a function. */
export type CustomFunction<Output = string, Expected = unknown, Input = string, Vars = Record<string, unknown>> = (
  sample: CustomSample<Output, Expected, Input, Vars>,
) => CustomReply | Promise<CustomReply>;

/** A sample whose types only the suite's author knows. */
type UntypedSample = CustomSample<unknown, unknown, unknown>;
export type UntypedFunction = CustomFunction<unknown, unknown, unknown>;

/** The sample for a command, in which the input and the output are always text. */
export function textSample({ text, transcript, testCase }: Sample, options: CustomOptions): CustomSample {
  const { id, input, expected, context, vars, tags } = testCase;
  const [replies, reasoning] = [repliesOf(transcript), transcript.reasoning];
  return { id, input, output: text, replies, reasoning, expected, context, vars, tags, transcript, options };
}

/**
 * The sample for a function, with the input and the output as values where they are not text. It is a copy, so that a
 * function which sorts or edits it changes nothing for the other checks.
 */
export function functionSample(sample: Sample, options: CustomOptions = {}, hasTarget = false): UntypedSample {
  const { text, transcript, testCase } = sample;
  const json = transcript.structuredOutput && !hasTarget ? readJson(text, true) : undefined;
  const { inputValue = testCase.input, expectedValue = testCase.expected } = testCase;
  const values = { input: inputValue, expected: expectedValue, output: json ? json.value : text };
  const copy = deepCopy({ ...textSample(sample, options), ...values });
  guardToolCalls(copy.transcript, transcript);
  if (json && transcript.structuredOutput === "unknown")
    Object.defineProperty(copy, "output", { get: refuseUnclearOutput });
  return copy;
}

/** Types are gone at run time, and a check that is given the wrong one of the two may pass without a sign. */
function refuseUnclearOutput(): never {
  const hint =
    'Write the answer as { output: ... }, around the value or the text. Or give the check target: "output", which is always text.';
  throw new ProofmarkError(
    "invalid_row",
    "The answer is JSON text, and a check could expect either that text or its value",
    { hint },
  );
}
