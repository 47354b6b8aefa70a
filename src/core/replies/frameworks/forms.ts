// Tells a framework's result by its shape, so that no framework is a dependency, and JSON is read like the object.
import { isRecord } from "../../config/validate.ts";
import { valueAt } from "../../util/collections.ts";
import type * as AiSdk from "./ai-sdk.ts";
import type * as LangChain from "./langchain.ts";
import { isLangChainMessage } from "./langchain-message.ts";
import type * as OpenAiAgents from "./openai-agents.ts";
import type * as PydanticAi from "./pydantic-ai.ts";
import type { FrameworkReply, Turn } from "./run-log.ts";

/** Reads the result of an agent framework, and gives `undefined` for any other reply. */
export function readFrameworkResult(reply: unknown, turn?: Turn): FrameworkReply | undefined {
  if (isAiSdkResult(reply)) return (require("./ai-sdk.ts") as typeof AiSdk).readAiSdkResult(reply, turn);
  if (isOpenAiAgentsRun(reply)) return (require("./openai-agents.ts") as typeof OpenAiAgents).readRun(reply, turn);
  if (isPydanticAiRun(reply)) return (require("./pydantic-ai.ts") as typeof PydanticAi).readRun(reply, turn);
  if (isPydanticAiMessages(reply)) return (require("./pydantic-ai.ts") as typeof PydanticAi).readMessages(reply, turn);
  if (isLangChainResult(reply)) return (require("./langchain.ts") as typeof LangChain).readResult(reply, turn);
  return undefined;
}

export function isFrameworkResult(reply: unknown): boolean {
  return [isAiSdkResult, isOpenAiAgentsRun, isPydanticAiRun, isPydanticAiMessages, isLangChainResult].some((is) =>
    is(reply),
  );
}

/** `generateObject` has no steps, and is like a single one. */
function isAiSdkResult(reply: unknown): reply is Record<string, unknown> {
  if (!isRecord(reply)) return false;
  const step = Array.isArray(reply.steps) ? reply.steps[0] : "object" in reply && reply;
  return isRecord(step) && "finishReason" in step && "usage" in step && "response" in step;
}

function isOpenAiAgentsRun(reply: unknown): reply is Record<string, unknown> {
  if (!isRecord(reply)) return false;
  // A wire transcript may have an extra field that is named like the responses.
  const responses =
    "newItems" in reply || "new_items" in reply ? (reply.rawResponses ?? reply.raw_responses) : undefined;
  return Array.isArray(responses ?? valueAt(reply.state, "modelResponses"));
}

function isPydanticAiRun(reply: unknown): reply is Record<string, unknown> {
  return isRecord(reply) && Array.isArray(reply.messages) && typeof reply.new_message_index === "number";
}

function isPydanticAiMessages(reply: unknown): reply is Record<string, unknown>[] {
  const isMessage = (each: unknown): boolean =>
    isRecord(each) && (each.kind === "request" || each.kind === "response") && Array.isArray(each.parts);
  return Array.isArray(reply) && reply.length > 0 && reply.every(isMessage);
}

/** A message, a list of them, a graph's state, or what `withStructuredOutput` gives with `includeRaw`. */
function isLangChainResult(reply: unknown): boolean {
  // A wire transcript may have the extra fields `type` and `content`, and its messages may have LangChain's keys.
  const isWire = isRecord(reply) && ("final_text" in reply || "finalText" in reply) && !("additional_kwargs" in reply);
  if (isWire && isLangChainMessage(reply)) return false;
  const isOwn = (message: unknown): boolean => isLangChainMessage(message) && valueAt(message, "role") === undefined;
  const messages = isRecord(reply) ? (reply.messages ?? ("parsed" in reply ? reply.raw : reply)) : reply;
  if (Array.isArray(messages) ? messages.some(isOwn) : isLangChainMessage(messages)) return true;
  return isRecord(reply) && Array.isArray(reply.__interrupt__);
}
