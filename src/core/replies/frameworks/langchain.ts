import { isRecord } from "../../config/validate.ts";
import { ProofmarkError } from "../../errors.ts";
import { asText } from "../../model/case.ts";
import { deepEqual, type Fields, fieldsOf, valueAt } from "../../util/collections.ts";
import { quote } from "../../util/text.ts";
import { normalizeToolCall } from "../chat-log.ts";
import { type ContentParts, readParts } from "../parts.ts";
import { earlyEndOf, findStopReason } from "../stop-reason.ts";
import { isLangChainMessage } from "./langchain-message.ts";
import {
  AWAITS_APPROVAL,
  type FrameworkReply,
  failure,
  isWireKey,
  RunLog,
  recordsIn,
  type TokenCounts,
  type Turn,
} from "./run-log.ts";

type Message = Fields & { role: "user" | "system" | "assistant" | "tool" };

const ROLES: [RegExp, Message["role"]][] = [
  [/^(?:ai|assistant)/i, "assistant"],
  [/^(?:human|user)/i, "user"],
  [/^(?:tool|function)/i, "tool"],
  [/^(?:system|developer)/i, "system"],
];

/** An agent that gets its structured answer through a tool of its own adds a message that starts so. */
const STRUCTURED_NOTE = "Returning structured response";

/** Reads a LangChain message, a list of them, or the state of an agent or graph. */
export function readResult(
  result: unknown,
  { question, seen = new Set(), toolRuns }: Partial<Turn> = {},
): FrameworkReply {
  const { messages, structuredResponse, structured_response, __interrupt__, ...state } = stateOf(result);
  const structured = structuredResponse ?? structured_response;
  const all = recordsIn(messages).map(toMessage);
  const start = startOfTurn(all, question);
  // A thread that is resumed after an interrupt gets no new message from the user.
  const earlier = new Set(seen.has(all[start]?.id) ? all.filter(({ id }) => seen.has(id)) : []);
  // A stream of updates has no such sign, and may repeat the reply at which the thread paused.
  for (const message of all) if (seen.delete(pauseKeyOf(message))) earlier.add(message);
  const isState = isRecord(result) && "messages" in result;
  const isPartial =
    (isState && start < 0 && all.length > 0) || lacksCall(all, start) || mayStartEarlier(all, start, seen);
  for (const { id } of all) if (id != null) seen.add(id);
  const turn = withoutAnswerTool(
    all.slice(start + 1).filter((message) => !earlier.has(message)),
    structured,
  );
  const log = new RunLog(toolRuns);
  log.mayLackRuns = isPartial;
  log.earlierCalls.push(...all.flatMap(({ tool_calls }) => recordsIn(tool_calls).map(normalizeToolCall)));
  // A summary has replaced the user's message, and perhaps some of this turn's replies.
  const isSummarised = valueAt(all[start], "additional_kwargs", "lc_source") === "summarization";
  log.mayLackCalls = isSummarised;
  if (all[start]) log.say("user", question ?? textOf(all[start]));
  for (const message of turn) add(message, log);

  const interrupts = Array.isArray(__interrupt__) ? recordsIn(__interrupt__).map(({ value }) => value) : undefined;
  const [last, pending] = [turn.at(-1), log.openCalls()];
  if (interrupts) for (const { id } of pending) log.settle(id, undefined, AWAITS_APPROVAL);
  const paused = interrupts && pending.length > 0 && turn.findLast(isFromModel);
  if (paused) seen.add(pauseKeyOf(paused));
  const answer = interrupts
    ? questionIn(interrupts, pending.length > 0)
    : answerOf(last, structured, pending.length > 0);
  const endsOnResult = last?.role === "tool" && pending.length === 0;

  const replies = turn.filter(isFromModel);
  const stopReason = stopReasonOf(replies.at(-1));
  const others = Object.entries(state).filter(([key]) => !isWireKey(key));
  return log.end({
    answer,
    stopReason,
    modelCalls: replies.length || undefined,
    usage: isSummarised || isPartial ? [] : replies.map(countsOf),
    beside: endsOnResult && answer === undefined ? { completed: false, ...state } : state,
    extra: { ...Object.fromEntries(others), ...(interrupts && { interrupts }) },
  });
}

function pauseKeyOf(message: Message): string {
  return asText(["paused", message.id, callsIn(message).map(({ id }) => id)]);
}

/** What a pause asks the user. Beside pending calls, an object only describes those calls. */
function questionIn(interrupts: unknown[], hasPendingCalls: boolean): string | undefined {
  const asked = interrupts.filter((value) => typeof value === "string" || !hasPendingCalls);
  return asked.map(asText).join("\n") || undefined;
}

/** The answer of a turn that was not paused, where that is not the last reply's text. */
function answerOf(last: Message | undefined, structured: unknown, hasPendingCalls: boolean): unknown {
  // A thread keeps the structured answer of an earlier turn until this one has its own.
  if (!last || hasPendingCalls) return undefined;
  // A tool with `returnDirect` gives the answer itself.
  return structured ?? (last.role === "tool" && last.status !== "error" ? textOf(last) : undefined);
}

function stateOf(result: unknown): Fields {
  if (!isRecord(result)) return { messages: result };
  if (isLangChainMessage(result)) {
    const { context, completed, finalText, extra } = result;
    return { messages: [result], context, completed, finalText, extra };
  }
  if ("messages" in result || !("parsed" in result)) return result;
  const { raw, parsed, ...rest } = result;
  // With `includeRaw`, an answer that does not fit its schema is `null` and not an error.
  return { ...rest, messages: [raw], structuredResponse: parsed, ...(parsed == null && { completed: false }) };
}

function toMessage(written: Fields): Message {
  const fields = fieldsOf(written.kwargs ?? written.data ?? written);
  const className = Array.isArray(written.id) ? written.id.at(-1) : undefined;
  const kind = String(fields.role ?? className ?? written.type ?? valueAt(written, "lc_id", 2));
  const role = ROLES.find(([pattern]) => pattern.test(kind))?.[1];
  if (role) return { ...fields, role };
  throw new ProofmarkError("invalid_transcript", `A message has the unknown type ${quote(kind)}`, { hint: "" });
}

/**
 * The index of the message that began this turn, or -1. A state holds the whole thread, and a graph's nodes may write
 * in the user's role too, so the last such message counts only if none has the question.
 */
function startOfTurn(messages: Message[], question?: string): number {
  const wanted = question?.trim();
  const tests = [
    (message: Message) => textOf(message).trim() === wanted,
    (message: Message) => !!wanted && !message.name && textOf(message).includes(wanted),
    (message: Message) => !message.name,
  ];
  const found = tests.map((test) => messages.findLastIndex((message) => message.role === "user" && test(message)));
  return found.find((index) => index >= 0) ?? -1;
}

/** A result of this turn's without its call shows that the graph removed messages. */
function lacksCall(messages: Message[], start: number): boolean {
  const ids = new Set(messages.flatMap(callsIn).map(({ id }) => id));
  return messages.slice(start + 1).some(({ tool_call_id }) => tool_call_id != null && !ids.has(tool_call_id));
}

/** A node may ask the user's question again, and then the calls before it look like those of an earlier turn. */
function mayStartEarlier(messages: Message[], start: number, seen: Turn["seen"]): boolean {
  const opening = messages[start];
  if (!opening) return false;
  const first = messages.findIndex(
    (message) => message.role === "user" && !seen.has(message.id) && textOf(message) === textOf(opening),
  );
  return first >= 0 && messages.slice(first, start).flatMap(callsIn).length > 0;
}

function callsIn({ tool_calls, invalid_tool_calls }: Message): Fields[] {
  return [...recordsIn(tool_calls), ...recordsIn(invalid_tool_calls)];
}

/** The call that carries a structured answer is the framework's way to get one, and no act of the agent's. */
function withoutAnswerTool(turn: Message[], structured: unknown): Message[] {
  const isNote = (message: Message): boolean => !isFromModel(message) && textOf(message).startsWith(STRUCTURED_NOTE);
  if (structured === undefined || !turn.some(isNote)) return turn;
  const calls = turn.flatMap(({ tool_calls }) => recordsIn(tool_calls));
  // Python's note answers the call, whose arguments may lack the answer's defaults.
  const noted = turn.findLast((message) => message.role === "tool" && isNote(message))?.tool_call_id;
  const carrier = calls.findLast(({ id, args }) => id === noted || deepEqual(args, structured));
  if (!carrier) return turn;
  const attempts = calls.filter(({ name }) => name === carrier.name);
  const answersAttempt = ({ role, tool_call_id, name }: Message): boolean =>
    role === "tool" && (name ?? carrier.name) === carrier.name && attempts.some(({ id }) => id === tool_call_id);
  return turn
    .filter((message) => !isNote(message) && !answersAttempt(message))
    .map((message) => {
      const own = recordsIn(message.tool_calls);
      const content = own.includes(carrier) ? textOf(message) || asText(structured) : message.content;
      return { ...message, content, tool_calls: own.filter((call) => !attempts.includes(call)) };
    });
}

function add(message: Message, log: RunLog): void {
  const { role, name, content, status, tool_call_id } = message;
  if (role === "tool")
    log.settle(tool_call_id, name, status === "error" ? failure(textOf(message)) : { result: content });
  else if (role === "assistant") addReply(message, log);
  // In a graph of several agents, each one's words are a user's message under its name.
  else log.say(role === "user" && name ? "assistant" : "system", textOf(message));
}

function addReply({ content, tool_calls, invalid_tool_calls, additional_kwargs }: Message, log: RunLog): void {
  const parts = readParts(content);
  const { reasoning_content, reasoning, refusal, tool_outputs } = fieldsOf(additional_kwargs);
  const invalid = recordsIn(invalid_tool_calls).map((call) => ({ ...call, name: call.name || "unknown" }) as Fields);
  const listed = [...recordsIn(tool_calls), ...invalid].map(normalizeToolCall);
  // The calls of the provider's own tools are only in the content, or among its outputs. The others may be there too.
  const hosted = [...parts.calls, ...readParts(tool_outputs).calls].filter(
    ({ id }) => !listed.some((call) => call.id === id),
  );
  const reply: ContentParts = {
    ...parts,
    texts: typeof refusal === "string" && parts.texts.join("") === "" ? [refusal] : parts.texts,
    calls: [...hosted, ...listed],
    // A streamed reply keeps the fragments from which its calls were joined.
    unknownTypes: parts.unknownTypes.filter((type) => !/_(?:delta|chunk)$/.test(type)),
  };
  if (parts.reasoning.length === 0) readParts({ type: "reasoning", text: reasoning_content ?? reasoning }, reply);
  log.reply(reply);
  for (const { id, error } of invalid) log.settle(id, undefined, failure(error));
}

function textOf({ content }: Message): string {
  return readParts(content).texts.join("");
}

/** A node or a middleware can write a reply too. Only a model's has metadata, or in Python the id of its run. */
function isFromModel({ role, id, usage_metadata, response_metadata }: Message): boolean {
  const hasMetadata = usage_metadata != null || Object.keys(fieldsOf(response_metadata)).length > 0;
  return role === "assistant" && (hasMetadata || String(id).startsWith("lc_run-"));
}

function stopReasonOf(reply?: Message): string | undefined {
  return [reply?.response_metadata, reply?.additional_kwargs].map((each) => findStopReason(each)).find(earlyEndOf);
}

function countsOf({ usage_metadata }: Message): TokenCounts {
  const { input_tokens, output_tokens, input_token_details } = fieldsOf(usage_metadata);
  const { cache_read, cache_creation } = fieldsOf(input_token_details);
  return { input: input_tokens, output: output_tokens, cached: cache_read, cacheWrites: cache_creation };
}
