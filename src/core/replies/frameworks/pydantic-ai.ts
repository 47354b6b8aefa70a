import { isRecord } from "../../config/validate.ts";
import { asText } from "../../model/case.ts";
import { deepEqual, type Fields, fieldsOf } from "../../util/collections.ts";
import { emptyParts } from "../parts.ts";
import {
  AWAITS_APPROVAL,
  DENIED,
  type FrameworkReply,
  failure,
  type Outcome,
  RunLog,
  recordsIn,
  type TokenCounts,
  type Turn,
} from "./run-log.ts";

/** The stop reasons for the states of a reply that is not whole. */
const UNFINISHED: Fields = { incomplete: "interrupted", interrupted: "interrupted", suspended: "pause_turn" };

/** Reads a run of Pydantic AI, in the form in which Pydantic serialises an `AgentRunResult`. */
export function readRun(result: Fields, turn?: Turn): FrameworkReply {
  const { output, messages, new_message_index, output_tool_name, usage: counted, ...beside } = result;
  const all = recordsIn(messages);
  const own = all.slice(Number(new_message_index));
  const responses = own.filter(isResponse);
  const isAnswerTool = answerToolTest(own, output_tool_name, output);
  const log = new RunLog(turn?.toolRuns);
  log.earlierCalls.push(...all.flatMap(partsOf).filter(isCall).map(toCall));
  for (const message of own) {
    const parts = partsOf(message).filter((part) => !isAnswerTool(part));
    if (isResponse(message)) addReply(parts, log);
    for (const part of parts.filter(isOutcome)) log.settle(part.tool_call_id, part.tool_name, outcomeOf(part));
  }
  // A run that stops for approvals, or for tools that run elsewhere, gives those calls as its output.
  const { approvals, calls } = fieldsOf(output);
  const isPaused = Array.isArray(approvals) && Array.isArray(calls) && log.openCalls().length > 0;
  if (isPaused) for (const call of recordsIn(approvals)) log.settle(call.tool_call_id, undefined, AWAITS_APPROVAL);

  // The run's count includes any agent that a tool passed its usage to, and earlier runs if theirs was passed in.
  const total = fieldsOf(counted);
  const latest = all.filter(isResponse).slice(-Number(total.requests));
  const inputOfLatest = latest.reduce((sum, { usage }) => sum + Number(fieldsOf(usage).input_tokens ?? 0), 0);
  const isCarriedOver = total.requests === latest.length && total.input_tokens === inputOfLatest;
  const requests = Math.max(responses.length, isCarriedOver ? 0 : Number(total.requests ?? 0));
  log.mayLackRuns = requests > responses.length;
  const usage = responses.map((response) => countsOf(response.usage));
  const last = responses.at(-1) ?? {};
  return log.end({
    answer: isPaused ? undefined : output,
    stopReason: (UNFINISHED[String(last.state)] ?? last.finish_reason ?? undefined) as string | undefined,
    modelCalls: requests,
    usage: requests > responses.length && usage.every(({ input }) => input) ? [countsOf(total)] : usage,
    beside,
  });
}

/** Reads `all_messages()` or `new_messages()`, which say neither where the turn begins nor what its output was. */
export function readMessages(messages: Fields[], turn?: Turn): FrameworkReply {
  const asked = messages.findLastIndex((message) =>
    partsOf(message).some(({ part_kind, content }) => part_kind === "user-prompt" && content === turn?.question),
  );
  const keys = messages.map((message) => asText(message));
  const start = Math.max(asked, keys.findLastIndex((key) => turn?.seen.has(key)) + 1);
  for (const key of keys) turn?.seen.add(key);
  const own = messages.slice(start);
  const calls = partsOf(own.findLast(isResponse) ?? {}).filter(({ part_kind }) => part_kind === "tool-call");
  const carrier = calls.find(
    ({ tool_kind, tool_name }) => tool_kind === "output" || String(tool_name).startsWith("final_result"),
  );
  const run = { messages, new_message_index: start, output_tool_name: carrier?.tool_name };
  if (carrier) {
    // An output that is no object is wrapped in one.
    const given = argumentsOf(carrier.args);
    return readRun({ ...run, output: Object.keys(given).join() === "response" ? given.response : given }, turn);
  }
  const settled = own.flatMap(partsOf).filter(isOutcome);
  const approvals = calls.filter((call) => !settled.some(({ tool_call_id }) => tool_call_id === call.tool_call_id));
  return readRun({ ...run, output: approvals.length > 0 ? { approvals, calls: [] } : undefined }, turn);
}

/**
 * A call that only carries the answer is no act of the agent's. An output tool that its author named, and that gave
 * something other than its arguments, ran a function.
 */
function answerToolTest(messages: Fields[], chosen: unknown, output: unknown): (part: Fields) => boolean {
  const parts = messages.flatMap(partsOf);
  const given = argumentsOf(parts.findLast((part) => isCall(part) && part.tool_name === chosen)?.args);
  const isCarried =
    deepEqual(given, { response: output }) || (isRecord(output) && Object.keys(given).every((key) => key in output));
  return ({ tool_name, tool_kind }) =>
    tool_name != null &&
    (tool_name === chosen || tool_kind === "output") &&
    (isCarried || String(tool_name).startsWith("final_result"));
}

function argumentsOf(args: unknown): Fields {
  try {
    return fieldsOf(typeof args === "string" ? JSON.parse(args) : args);
  } catch {
    return { args };
  }
}

function addReply(parts: Fields[], log: RunLog): void {
  const reply = emptyParts();
  for (const part of parts) {
    const kind = String(part.part_kind);
    if (kind === "text") reply.texts.push(asText(part.content));
    else if (kind === "thinking") reply.reasoning.push(asText(part.content));
    else if (isCall(part)) {
      // The model goes on after a tool of its provider's. Around any other call, a stream may split one text.
      if (kind !== "tool-call") reply.messageStarts.push(reply.texts.length);
      reply.calls.push(toCall(part));
    } else if (!isOutcome(part) && kind !== "file" && kind !== "compaction") reply.unknownTypes.push(kind);
  }
  log.reply(reply);
}

function outcomeOf({ part_kind, outcome = "success", content }: Fields): Outcome {
  if (outcome === "denied") return DENIED;
  return outcome === "success" && part_kind !== "retry-prompt" ? { result: content } : failure(asText(content));
}

function toCall({ tool_call_id, tool_name, args }: Fields): Fields {
  return { id: tool_call_id, name: tool_name, arguments: args ?? {} };
}

function isResponse({ kind }: Fields): boolean {
  return kind === "response";
}

function partsOf({ parts }: Fields): Fields[] {
  return recordsIn(parts);
}

function isCall({ part_kind }: Fields): boolean {
  return String(part_kind).endsWith("tool-call");
}

/** A retry without a tool's name rejects a text. */
function isOutcome({ part_kind, tool_name }: Fields): boolean {
  return String(part_kind).endsWith("tool-return") || (part_kind === "retry-prompt" && tool_name != null);
}

function countsOf(usage: unknown): TokenCounts {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, unmeasured_requests } = fieldsOf(usage);
  const input = unmeasured_requests ? undefined : input_tokens;
  return { input, output: output_tokens, cached: cache_read_tokens, cacheWrites: cache_write_tokens };
}
