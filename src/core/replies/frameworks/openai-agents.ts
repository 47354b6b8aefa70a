import { asText } from "../../model/case.ts";
import { snakeCase } from "../../model/declaration.ts";
import { type Fields, fieldsOf, valueAt } from "../../util/collections.ts";
import { type ContentParts, emptyParts, readParts } from "../parts.ts";
import { earlyEndOf, findStopReason } from "../stop-reason.ts";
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

const RESULT = /_(?:result|output)$/;
/** The SDK marks neither an error nor a denial, except by what it tells the model. */
const TOOL_FAILED = "An error occurred while running the tool.";
const NOT_APPROVED = "Tool execution was not approved.";

/**
 * Reads a run of the OpenAI Agents SDK. Its model responses give the replies, since they hold none of the history, and
 * keep what a handoff's filter removes from the run's items. A handoff is the call of its `transfer_to_` tool.
 */
export function readRun(result: Fields, { seen = new Set() }: Partial<Turn> = {}): FrameworkReply {
  const run = "newItems" in result || "raw_responses" in result ? fromResult(result) : fromState(result.state);
  const all = recordsIn(run.responses).map(inSnakeCase);
  // A run that is resumed from its state still holds the responses up to the one at which an earlier turn paused.
  const start = 1 + all.findLastIndex(({ output }) => recordsIn(output).some((item) => seen.has(keyOf(item))));
  const responses = all.slice(start);
  const earlier = all.slice(0, start).flatMap(({ output }) => recordsIn(output));
  const log = new RunLog();
  log.earlierCalls.push(...partsOf(earlier).calls);
  for (const { output } of responses) log.reply(partsOf(recordsIn(output)));
  for (const item of recordsIn(run.items).map(rawItemOf)) {
    if (!RESULT.test(String(item.type))) continue;
    const call = earlier.find((each) => idOf(each) === idOf(item) && "arguments" in each);
    // Of the earlier calls, only one that was paused can have run in this turn.
    if (!call || seen.delete(keyOf(call))) log.settle(idOf(item), item.name ?? call?.name, outcomeOf(item));
  }
  for (const item of recordsIn(run.interruptions).map(rawItemOf)) {
    // An agent that is another's tool has its responses in a run of its own.
    if (!log.openCalls().some(({ id }) => id === idOf(item))) log.reply(partsOf([item]));
    log.settle(idOf(item), undefined, AWAITS_APPROVAL);
    seen.add(keyOf(item));
  }
  // A run keeps nothing of an agent that one of its tools ran, except that it counts the requests.
  const ownRequests = all.reduce((sum, { usage }) => sum + (Number(valueAt(usage, "requests")) || 1), 0);
  log.mayLackRuns = Number(valueAt(run.usage, "requests")) > ownRequests;
  const { provider_data, output } = responses.at(-1) ?? {};
  const reasons = [result.finishReason, findStopReason(provider_data), ...recordsIn(output).map(statusOfReply)];
  // The run's own count includes the agents that were called as tools.
  const requests = Math.max(responses.length, start > 0 ? 0 : Number(valueAt(run.usage, "requests") ?? 0));
  const usage = responses.map((response) => countsOf(response.usage));
  const isCounted = usage.every(({ input }) => input);
  return log.end({
    answer: run.answer,
    stopReason: reasons.find(earlyEndOf) as string | undefined,
    modelCalls: requests,
    usage: isCounted && requests > responses.length ? [countsOf(run.usage)] : usage,
    // The state of a run that threw, or that is still under way, has neither an answer nor a pause.
    beside: { ...(run.answer == null && recordsIn(run.interruptions).length === 0 && { completed: false }), ...result },
  });
}

type Run = Record<"responses" | "items" | "interruptions" | "answer" | "usage", unknown>;

function fromResult(result: Fields): Run {
  const { interruptions } = result;
  return {
    responses: result.rawResponses ?? result.raw_responses,
    items: result.newItems ?? result.new_items,
    interruptions,
    // The SDK prints a warning if the output of a paused run is read.
    answer: recordsIn(interruptions).length > 0 ? undefined : (result.finalOutput ?? result.final_output),
    usage: valueAt(result.runContext ?? result.context_wrapper, "usage"),
  };
}

/** The JSON of a result is that of its state. */
function fromState(state: unknown): Run {
  const { modelResponses, generatedItems, currentStep, context } = fieldsOf(state);
  return {
    responses: modelResponses,
    items: generatedItems,
    interruptions: valueAt(currentStep, "data", "interruptions"),
    answer: valueAt(currentStep, "output"),
    usage: valueAt(context, "usage"),
  };
}

function partsOf(items: Fields[]): ContentParts {
  const parts = emptyParts();
  for (const item of items) {
    if (RESULT.test(String(item.type))) continue;
    // Chat completions' reasoning is kept only among the provider's fields of the text.
    const thought = valueAt(item.content, 0, "providerData", "reasoning_content");
    if (typeof thought === "string") parts.reasoning.push(thought);
    readParts(asPart(item), parts);
  }
  return parts;
}

/** An item in the form of the Responses API. The SDK wraps the call of a hosted tool, whose own name may be within. */
function asPart(item: Fields): Fields {
  if (item.type === "reasoning") return { ...item, summary: item.rawContent ?? item.summary };
  const hosted = item.type === "hosted_tool_call" ? fieldsOf(item.providerData) : {};
  const name = hosted.name ?? (item.type === "hosted_tool_call" ? String(item.name).replace(/_call$/, "") : item.name);
  return {
    ...item,
    type: item.type ?? "message",
    call_id: idOf(item),
    name,
    arguments: item.arguments ?? item.operation ?? item.actions ?? hosted.arguments ?? hosted.action,
  };
}

function outcomeOf({ output, status }: Fields): Outcome {
  const { type, text } = fieldsOf(output);
  const result = type === "text" ? text : output;
  if (result === NOT_APPROVED) return DENIED;
  return earlyEndOf(status) || asText(result).startsWith(TOOL_FAILED) ? failure(asText(result)) : { result };
}

function statusOfReply({ role, status }: Fields): unknown {
  return role === "assistant" && status === "incomplete" ? status : undefined;
}

function rawItemOf({ rawItem, raw_item }: Fields): Fields {
  return fieldsOf(rawItem ?? raw_item);
}

function idOf({ callId, call_id, id }: Fields): unknown {
  return callId ?? call_id ?? id;
}

/** A call's id alone will not do, since some servers give every call the same. */
function keyOf(item: Fields): string {
  return asText([idOf(item), item.name, item.arguments]);
}

function countsOf(usage: unknown): TokenCounts {
  const { input_tokens, output_tokens, input_tokens_details } = inSnakeCase(fieldsOf(usage));
  const details = recordsIn([input_tokens_details].flat());
  const sum = (key: string): number => details.reduce((total, each) => total + Number(each[key] ?? 0), 0);
  return {
    input: input_tokens,
    output: output_tokens,
    cached: sum("cached_tokens"),
    cacheWrites: sum("cache_write_tokens"),
  };
}

function inSnakeCase(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [snakeCase(key), value]));
}
