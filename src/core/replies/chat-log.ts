import { z } from "zod";
import { isRecord, validate } from "../config/validate.ts";
import { ProofmarkError } from "../errors.ts";
import { asText } from "../model/case.ts";
import type { Message, ToolCall } from "../model/transcript.ts";
import { readJson } from "../util/json.ts";
import { quote } from "../util/text.ts";
import { type ContentParts, readParts, type ToolResult } from "./parts.ts";
import { joinReasoning } from "./reasoning.ts";
import { earlyEndOf, findStopReason } from "./stop-reason.ts";
import { ARGUMENT_KEYS, toolNameIn } from "./unread-calls.ts";

const position = z.int().nonnegative().optional();

const KEYS_OF_ARGUMENTS = [...ARGUMENT_KEYS, "input", "input_parameters", "parameters", "params"];

/**
 * Gives a tool call the keys `name` and `arguments`, whatever its framework calls them. Arguments that we missed could
 * hide a call from a check.
 */
export function normalizeToolCall(written: Record<string, unknown>): Record<string, unknown> {
  const inner = [written.function, written.custom].find(isRecord);
  const call = inner ? { ...written, ...inner } : written;
  const name = toolNameIn(call);
  const key = KEYS_OF_ARGUMENTS.find((each) => call[each] != null);
  if (name === call.name && key === "arguments") return call;
  return { ...call, name, arguments: key && call[key] };
}

/** `{ name, arguments }`, bare or under `function` as chat completions have it. */
export const toolCallSchema = z.preprocess(
  (written) => (isRecord(written) ? normalizeToolCall(written) : written),
  z.object({
    id: z.unknown().optional(),
    name: z.string().min(1),
    arguments: z.unknown().optional(),
    result: z.unknown().optional(),
    error: z.unknown().optional(),
    turn: position,
    step: position,
  }),
);

const contentSchema = z.union([z.string(), z.array(z.unknown())]).nullish();

export const messageSchema = z.discriminatedUnion("role", [
  z.looseObject({
    role: z.enum(["system", "developer", "user", "assistant"]),
    content: contentSchema,
    parts: contentSchema,
    refusal: z.string().nullish(),
    tool_calls: z.array(toolCallSchema).nullish(),
    toolCalls: z.array(toolCallSchema).nullish(),
    function_call: toolCallSchema.nullish(),
    turn: position,
    step: position,
  }),
  z.object({
    role: z.enum(["tool", "function"]),
    content: z.unknown().optional(),
    name: z.string().nullish(),
    tool_call_id: z.unknown().optional(),
    toolCallId: z.unknown().optional(),
    is_error: z.unknown().optional(),
    turn: position,
  }),
]);

type LoggedMessage = z.output<typeof messageSchema>;
type LoggedResult = Extract<LoggedMessage, { role: "tool" | "function" }>;
type UnansweredCall = { id: unknown; call: ToolCall };

export function toToolCall(logged: z.output<typeof toolCallSchema>): ToolCall {
  const { name, result, error, turn, step } = logged;
  const given = logged.arguments ?? {};
  const parsed = typeof given === "string" ? readJson(given.trim() || "{}", true) : undefined;
  const argumentsUnknown = logged.arguments === undefined || undefined;
  return {
    name,
    arguments: parsed ? parsed.value : given,
    argumentsUnknown,
    result,
    error: errorText(error),
    turn,
    step,
  };
}

/** The message of an `error` field, which is text or an object. `undefined` for the many ways to write "no error". */
export function errorText(error: unknown): string | undefined {
  if (error instanceof Error) return error.message || error.name;
  const text = error ? asText((isRecord(error) && error.message) || error) : undefined;
  return text === "{}" || text === "[]" ? undefined : text;
}

export interface ChatLog {
  messages: Message[];
  toolCalls: ToolCall[];
  steps: number;
  reasoning: string[];
  /** The fields of the assistant's messages that were not read. */
  unread: object[];
  /** The stop reason of the first turn whose last reply ended early. */
  stopReason?: string;
}

/** Numbers the turns and steps of a log, and gives each tool call its result. */
export function readChatLog(log: LoggedMessage[]): ChatLog {
  const read: ChatLog = { messages: [], toolCalls: [], steps: 0, reasoning: [], unread: [] };
  const { messages, toolCalls } = read;
  const stopReasons = new Map<number, string | undefined>();
  let open: UnansweredCall[] = [];
  let turn = 0;
  let asked = false;
  const addResult = (result: ToolResult): void => {
    const content = resultText(result.content);
    const call = takeCall(open, result);
    if (call) call[result.isError ? "error" : "result"] = content;
    // A result shows that a tool was called, even where the log lacks the call.
    else if (result.name)
      toolCalls.push({ name: result.name, arguments: {}, argumentsUnknown: true, result: content, turn });
    else read.unread.push({ tool_result: content || "?" });
    messages.push({ role: "tool", content, turn, name: call?.name ?? result.name });
  };
  for (const logged of log) {
    if (isResult(logged)) {
      turn = logged.turn ?? turn;
      resultsIn(logged).forEach(addResult);
      continue;
    }
    const {
      role,
      content: written,
      parts: listed,
      refusal,
      tool_calls,
      toolCalls: camel,
      function_call,
      ...rest
    } = logged;
    const parts = readKnownParts(listed?.length ? listed : written);
    const content = parts.texts.join("\n") || (typeof written === "string" && written) || (refusal ?? "");
    if (role !== "assistant") {
      // Anthropic sends tools' results in the user's role, and those start no turn.
      parts.results.forEach(addResult);
      if (parts.results.length > 0 && content === "") continue;
      // Several user messages in a row are one turn, and a greeting belongs to the first.
      if (role === "user" && asked && messages.at(-1)?.role !== "user") turn++;
      asked ||= role === "user";
      turn = logged.turn ?? turn;
      messages.push({ role: role === "user" ? "user" : "system", content, turn });
      continue;
    }
    turn = logged.turn ?? turn;
    const step = logged.step ?? read.steps;
    read.steps++;
    const beside = tool_calls ?? camel ?? (function_call ? [function_call] : []);
    const within = parts.calls.map((call) => validate(toolCallSchema, call, { label: "a tool call" }));
    // LangChain lists an Anthropic reply's calls both beside its content and within it.
    const calls = beside.length > 0 ? beside : within;
    if (calls.length > 0) {
      open = calls.map((each) => ({ id: each.id, call: { ...toToolCall(each), turn, step } }));
      for (const { call } of open) toolCalls.push(call);
    }
    messages.push({ role: "assistant", content, turn, step: calls.length > 0 ? step : logged.step });
    parts.results.forEach(addResult);
    const reasoning = joinReasoning([...parts.reasoning, asText(rest.reasoning_content ?? rest.reasoning ?? "")]);
    if (reasoning) read.reasoning.push(reasoning);
    read.unread.push(rest);
    stopReasons.set(turn, findStopReason(rest));
  }
  read.stopReason = stopReasons.values().find(earlyEndOf);
  return read;
}

function isResult(logged: LoggedMessage): logged is LoggedResult {
  return logged.role === "tool" || logged.role === "function";
}

/** A part of an unknown type may hold text or a call that no check would then see. */
function readKnownParts(content: unknown): ContentParts {
  const parts = readParts(content);
  const [type] = parts.unknownTypes;
  if (type === undefined) return parts;
  throw new ProofmarkError("invalid_transcript", `A message has a part of the unknown type ${quote(type)}`, {
    hint: "",
  });
}

/** The AI SDK puts several results in one message. */
function resultsIn({ content, name, tool_call_id, toolCallId, is_error }: LoggedResult): ToolResult[] {
  const results = Array.isArray(content) ? readParts(content).results : [];
  if (results.length > 0) return results;
  return [{ id: tool_call_id ?? toolCallId, name: name ?? undefined, content, isError: is_error === true }];
}

/** Ids repeat in real logs, so a result can only answer an unanswered call of the latest reply that made any. */
function takeCall(open: UnansweredCall[], { id, name }: ToolResult): ToolCall | undefined {
  const byId = id == null ? -1 : open.findIndex((each) => each.id === id);
  const index = byId >= 0 ? byId : open.findIndex((each) => !name || each.call.name === name);
  return index >= 0 ? open.splice(index, 1)[0]?.call : undefined;
}

function resultText(content: unknown): string {
  const isParts = Array.isArray(content) && content.length > 0 && content.every((part) => part?.type === "text");
  return isParts ? readParts(content).texts.join("\n") : asText(content ?? "");
}
