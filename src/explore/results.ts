import type { CaseResult } from "../core/model/result.ts";
import { textTranscript } from "../core/model/transcript.ts";
import { UNFINISHED_SCORE } from "../engine/index.ts";
import { historyBlocks, type PromptBlock } from "../evaluators/judges/prompt-blocks.ts";
import type { Behaviour, CheckedConversation, ConversationResult } from "./exploration.ts";

/**
 * Groups the engine's scores by behaviour. An unfinished answer fails `own`, the behaviour that the case was written
 * for.
 */
export function toConversationResult({ transcript, scores, error }: CaseResult, own: Behaviour): ConversationResult {
  const checks: ConversationResult["checks"] = {};
  for (const { name, passed = false, value, comment } of scores) {
    const id = name === UNFINISHED_SCORE ? own.id : name.replace(/\/\d+$/, "");
    if (checks[id]?.passed !== false) checks[id] = { passed, value: Number(value), comment };
  }
  return { transcript, checks, error };
}

export function fails(outcome: ConversationResult | undefined, behaviour: string): boolean {
  return outcome?.checks[behaviour]?.passed === false;
}

export function passes(outcome: ConversationResult | undefined): boolean {
  return outcome !== undefined && !outcome.error && Object.values(outcome.checks).every(({ passed }) => passed);
}

/** The names of the tools that were called, without duplicates. */
export function toolsCalledIn(outcome: ConversationResult | undefined): string[] {
  return [...new Set(outcome?.transcript?.toolCalls.map(({ name }) => name))];
}

/** The messages and tool calls of a conversation, in order, each with its speaker. */
export function transcriptLinesOf({ turns: [input = ""], outcome }: CheckedConversation): PromptBlock[] {
  const transcript = outcome.transcript ?? textTranscript("");
  const history = historyBlocks(transcript, { id: "", input, vars: {}, tags: [] });
  return [...history, ["assistant", transcript.finalText]];
}
