import { z } from "zod";
import { asText, type Case } from "../core/case.ts";
import { compileJsonPath, findJson } from "../core/json.ts";
import type { Message, Transcript } from "../core/transcript.ts";

export const targetSchema = z
  .string()
  .regex(
    /^(output|replies|input|tool_results|\$.*)$/s,
    "Use output, replies, input, tool_results, or a JSONPath that starts with $.",
  )
  .describe(
    "What to read in place of the final text: `replies` (all that the subject said), `input`, `tool_results`, or a JSONPath into a JSON answer.",
  );

/** `undefined` when the answer has nothing at the target. */
export type ReadTarget = (transcript: Transcript, testCase: Case) => string | undefined;

export async function targetReader(target: string, trusted: boolean): Promise<ReadTarget> {
  if (target === "output") return (transcript) => transcript.finalText;
  if (target === "replies") return (transcript) => saidBy("assistant", transcript, transcript.finalText);
  if (target === "input") return (transcript, { input }) => saidBy("user", transcript, input);
  if (target === "tool_results") {
    return ({ toolCalls }) => toolCalls.map((call) => asText(call.result ?? call.error ?? "")).join("\n");
  }
  const select = await compileJsonPath(target, trusted);
  return ({ finalText }) => {
    const answer = findJson(finalText);
    const found = answer ? select(answer.value) : [];
    return found.length > 0 ? found.map(asText).join("\n") : undefined;
  };
}

/** `known` is one of those texts, which a transcript with no messages holds elsewhere. */
function saidBy(role: Message["role"], { messages = [] }: Transcript, known: string): string {
  const said = messages.filter((message) => message.role === role).map((message) => message.content);
  return (said.includes(known) ? said : [known, ...said]).join("\n");
}
