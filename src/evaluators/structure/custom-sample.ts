import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { type Passage, repliesOf, type Transcript } from "../../core/model/transcript.ts";
import type * as OutputFields from "../../core/source/output-fields.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { readJson } from "../../core/util/json.ts";
import type { Sample } from "../define.ts";
import { guardToolCalls } from "../trajectory/visible-calls.ts";
import type { CustomReply } from "./custom-reply.ts";

export type CustomOptions = Record<string, unknown>;

/** What your own check is called with. A command reads the same as JSON. */
export interface CustomSample<
  Output = string,
  Expected = unknown,
  Input = string,
  Vars = Record<string, unknown>,
  Extra = Record<string, unknown>,
> {
  /** The case's id. */
  id: string;
  input: Input;
  /** The final text, or the value that the agent returned as `output`, or the text that the check's `target` selects. */
  output: Output;
  /** Everything that the subject said, in order, ending with the final text. */
  replies: string[];
  /** What the subject thought before it answered, where it shows that. */
  reasoning?: string;
  /** The fields of the reply or the recorded output beside the known ones, such as a `confidence`. */
  extra: Extra;
  /** The conversation so far, if the row gives one. */
  messages?: Case["messages"];
  expected: Expected;
  context?: Passage[];
  vars: Vars;
  tags: string[];
  transcript: Transcript;
  /** The check's `options` parameter. */
  options: CustomOptions;
}

/** Your own check, as a function. */
export type CustomFunction<
  Output = string,
  Expected = unknown,
  Input = string,
  Vars = Record<string, unknown>,
  Extra = Record<string, unknown>,
> = (sample: CustomSample<Output, Expected, Input, Vars, Extra>) => CustomReply | Promise<CustomReply>;

/** A sample whose types only the suite's author knows. */
type UntypedSample = CustomSample<unknown, unknown, unknown>;
export type UntypedFunction = CustomFunction<unknown, unknown, unknown>;

/** The sample for a command. Tool calls that could not be seen are left out, since `[]` would pass "never calls". */
export function commandSample(sample: Sample, options: CustomOptions): CustomSample {
  return { ...textSample(sample, options), transcript: guardToolCalls({ ...sample.transcript }, sample.transcript) };
}

/** A sample in which the input and the output are always text. */
function textSample({ text, transcript, testCase }: Sample, options: CustomOptions): CustomSample {
  const { id, input, messages, expected, context, vars, tags } = testCase;
  const [replies, { reasoning, extra = {} }] = [repliesOf(transcript), transcript];
  return {
    id,
    input,
    messages,
    output: text,
    replies,
    reasoning,
    extra,
    expected,
    context,
    vars,
    tags,
    transcript,
    options,
  };
}

let sourceReader: Promise<typeof OutputFields> | undefined;
/** Many rows may each have a function with the same text. */
const valueFields = new Map<string, string | undefined>();

/**
 * A field that the check reads from its `output`, and that text does not have. Types are gone at run time, so this is
 * the only sign that the check expects a value. `index` is that of the sample among its parameters.
 */
export async function findValueField(check: CallableFunction, index: number): Promise<string | undefined> {
  const text = String(check);
  if (!text.includes("output")) return undefined;
  sourceReader ??= import("../../core/source/output-fields.ts");
  const { fieldsReadFromOutput } = await sourceReader;
  return getOrCreate(valueFields, `${index} ${text}`, () =>
    fieldsReadFromOutput(check, index).find((field) => !(field in String.prototype) && !/^\d+$/.test(field)),
  );
}

interface FunctionFacts {
  options?: CustomOptions;
  hasTarget?: boolean;
  /** What `findValueField` gave for it. */
  valueField?: string;
}

/**
 * The sample for a function, with the input and the output as values where they are not text. It is a copy, so that a
 * function which sorts or edits it changes nothing for the other checks.
 */
export function functionSample(sample: Sample, { options = {}, hasTarget, valueField }: FunctionFacts): UntypedSample {
  const { text, transcript, testCase } = sample;
  const json = transcript.structuredOutput && !hasTarget ? readJson(text, true) : undefined;
  const { inputValue = testCase.input, expectedValue = testCase.expected, varsValue = testCase.vars } = testCase;
  const values = { input: inputValue, expected: expectedValue, vars: varsValue, output: json ? json.value : text };
  const copy = deepCopy({ ...textSample(sample, options), ...values });
  guardToolCalls(copy.transcript, transcript);
  if (transcript.extraLost) {
    copy.extra = guardedExtra(copy.extra, transcript.extraLost);
    copy.transcript.extra = copy.extra;
  }
  if (json && transcript.structuredOutput === "unknown")
    Object.defineProperty(copy, "output", { get: refuseUnclearOutput });
  else if (!json && valueField) Object.defineProperty(copy, "output", { get: () => refuseText(valueField) });
  return copy;
}

/** A field that was lost would read as `undefined`, and a check such as `!extra.flags` would pass on that. */
function guardedExtra(extra: Record<string, unknown>, lost: string[] | true): Record<string, unknown> {
  const refuseIfLost = (key: string | symbol): void => {
    if (typeof key === "symbol" || key === "toJSON" || (lost !== true && !lost.includes(key))) return;
    const [why, hint] =
      lost === true
        ? ["was not stored by the release that made that run", "Run the subject again."]
        : ["holds something that is not JSON, such as a Map or a function", "Return plain data."];
    throw new ProofmarkError("subject_bad_reply", `The extra field "${key}" ${why}`, { hint });
  };
  return new Proxy(extra, {
    get(target, key) {
      refuseIfLost(key);
      return Reflect.get(target, key);
    },
    has(target, key) {
      refuseIfLost(key);
      return Reflect.has(target, key);
    },
  });
}

/** On text, `output.refund !== true` would pass whatever the answer says. */
function refuseText(field: string): never {
  const hint = "Return or record the value as { output: ... }, or parse the text in the check.";
  throw new ProofmarkError("invalid_row", `The answer is text, and a check reads its field "${field}"`, { hint });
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
