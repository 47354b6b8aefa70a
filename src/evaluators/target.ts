import { z } from "zod";
import { ProofmarkError } from "../core/errors.ts";
import { asText, type Case } from "../core/model/case.ts";
import { repliesOf, type Transcript, turnCount } from "../core/model/transcript.ts";
import { compileJsonPath } from "../core/sandbox/json-path.ts";
import { codeBlocks } from "../core/util/code-blocks.ts";
import { findJson, readJson } from "../core/util/json.ts";
import { stringsIn } from "../core/util/json-value.ts";
import { withGivenMessages } from "../subjects/given-messages.ts";
import { visibleCalls } from "./trajectory/visible-calls.ts";

export const targetSchema = z
  .string()
  .regex(
    /^(output|replies|input|tool_results|reasoning|\$.*)$/s,
    "Use output, replies, input, tool_results, reasoning, or a JSONPath that starts with $.",
  )
  .describe(
    "What to read: `output` (the final text), `replies` (all that the subject said), `input`, `tool_results`, `reasoning`, or a JSONPath into a JSON answer. A check for something forbidden defaults to `replies`, and any other to `output`.",
  );

/** The texts that a check reads, in order. There are none when the answer has nothing at the target. */
export type ReadTarget = (transcript: Transcript, testCase: Case) => string[];

/** Gives the function that reads a check's target. A check for something `forbidden` reads every reply by default. */
export async function targetReader(
  written: string | undefined,
  forbidden: boolean,
  trusted: boolean,
): Promise<ReadTarget> {
  const target = written ?? (forbidden ? "replies" : "output");
  if (target === "output") return ({ finalText }) => [finalText];
  if (target === "replies") return everyReply;
  if (target === "input") return userMessages;
  if (target === "reasoning")
    return ({ reasoning }) => (reasoning === undefined && !forbidden ? [] : [reasoning ?? ""]);
  if (target === "tool_results") return (transcript) => [toolResults(transcript)];
  const select = await compileJsonPath(target, trusted);
  const valuesIn = (text: string): string[] => {
    const answer = findJson(text);
    const found = answer ? select(answer.value) : [];
    return found.length > 0 ? [found.map(asText).join("\n")] : [];
  };
  return (transcript, testCase) => {
    const last = valuesIn(transcript.finalText);
    return forbidden && last.length > 0 ? everyReply(transcript, testCase).flatMap(valuesIn) : last;
  };
}

/**
 * The strings in a JSON text that a search for something forbidden also reads by themselves: all of a structured
 * output's, and of any other text those in which JSON may have escaped a character.
 */
export function stringsInside(text: string, { structuredOutput }: Transcript): string[] {
  if (structuredOutput !== true && !text.includes("\\")) return [];
  const whole = readJson(text);
  const strings = stringsIn(whole ? whole.value : codeBlocks(text).map(({ code }) => readJson(code, true)?.value));
  return strings.filter((each) => /\S/.test(each) && (structuredOutput === true || /["\\\p{Cc}\P{ASCII}]/u.test(each)));
}

function everyReply(transcript: Transcript, { id, turns }: Case): string[] {
  if (turns && transcript.completed && turnCount(transcript) < turns.length) {
    const hint = "Record the whole conversation as { messages }, or set target: output to read only the final text.";
    const reason = `Case ${id} has ${turns.length} turns, and its output holds the replies to ${turnCount(transcript)}`;
    throw new ProofmarkError("turns_missing", reason, { hint });
  }
  return repliesOf(transcript);
}

/**
 * All that the user said. Both sources are needed: a transcript may omit the row's messages, or add a simulated
 * user's.
 */
function userMessages(transcript: Transcript, testCase: Case): string[] {
  const { messages = [] } = withGivenMessages(transcript, testCase);
  const { input, turns = [] } = testCase;
  const sent = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  const unsent = [input, ...turns.slice(1).map((turn) => turn.input)].filter((text) => !sent.includes(text));
  return [...unsent, ...sent];
}

/** All that the tools returned, including logged results that belong to no recorded call. */
function toolResults(transcript: Transcript): string {
  const calls = visibleCalls(transcript);
  const logged = transcript.messages?.filter(({ role }) => role === "tool").map(({ content }) => content) ?? [];
  if (calls.length > 0 && logged.length === 0 && calls.every(({ result, error }) => (result ?? error) === undefined)) {
    const hint = "Give each of its tool_calls a result.";
    throw new ProofmarkError("tool_calls_unknown", "The answer does not show what its tools returned", { hint });
  }
  const answered = calls.map((call) => asText(call.result ?? call.error ?? ""));
  const known = new Set([...answered, ...answered.map((text) => `Error: ${text}`)]);
  return [...answered, ...logged.filter((text) => !known.has(text))].join("\n");
}
