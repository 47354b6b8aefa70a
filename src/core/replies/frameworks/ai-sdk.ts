import { isRecord } from "../../config/validate.ts";
import { type Fields, fieldsOf, valueAt } from "../../util/collections.ts";
import { errorText } from "../chat-log.ts";
import { readParts } from "../parts.ts";
import { earlyEndOf } from "../stop-reason.ts";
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

const OUTCOME = /^tool-(?:result|error|output-denied|approval-(?:request|response))$/;

/**
 * Reads the result of `generateText`, or of an agent's `generate`, from its steps. Each step is one model call, and
 * holds none of the history. Only the result's own fields are read, since JSON has none of its getters.
 */
export function readAiSdkResult(result: Fields, turn?: Turn): FrameworkReply {
  const beside = { ...result };
  const steps = Array.isArray(beside.steps) ? recordsIn(beside.steps) : [{ ...beside, content: [] }];
  const log = new RunLog(turn?.toolRuns);
  for (const part of toolPartsIn(beside.initialResponseMessages)) {
    log.settle(part.toolCallId, part.toolName, outcomeSentBack(part));
  }
  for (const step of steps) addStep(step, log);
  const last: Fields = steps.at(-1) ?? {};
  const reported = [last.finishReason, last.rawFinishReason].find(earlyEndOf) as string | undefined;
  const wasStopped = steps.length > 1 && beside.completed !== true && endsOnResults(last, log);
  return log.end({
    answer: beside._output ?? beside.resolvedOutput ?? beside.object,
    stopReason: reported ?? (wasStopped ? "max_steps" : undefined),
    modelCalls: steps.length,
    usage: (isRecord(beside.totalUsage) && !steps.some(({ usage }) => usage)
      ? [beside.totalUsage]
      : steps.map(({ usage }) => usage)
    ).map(countsOf),
    beside,
  });
}

function addStep(step: Fields, log: RunLog): void {
  const content = contentOf(step);
  log.reply(readParts(content.filter(({ type }) => !OUTCOME.test(String(type)) && type !== "custom")));
  const idOf = (part: Fields): unknown => part.toolCallId ?? valueAt(part.toolCall, "toolCallId");
  for (const part of content) {
    const { type, toolName } = part;
    if (type === "tool-result") log.settle(idOf(part), toolName, { result: part.output ?? part.result });
    log.mayLackRuns ||= showsInnerCalls(part.output);
    if (type === "tool-error") log.settle(idOf(part), toolName, failure(errorOf(part, step)));
    if (type === "tool-output-denied" || part.approved === false) log.settle(idOf(part), undefined, DENIED);
  }
  for (const part of content.filter(awaitsApproval)) log.settle(idOf(part), undefined, AWAITS_APPROVAL);
}

/** A tool that runs another agent may give that agent's result, or its UI message. */
function showsInnerCalls(output: unknown): boolean {
  const { steps, parts } = fieldsOf(output);
  return [...recordsIn(steps).flatMap(contentOf), ...recordsIn(parts)].some((part) => "toolCallId" in part);
}

/** Before version 5, a step had a field for each kind of content. */
function contentOf({ content, text, toolCalls, toolResults }: Fields): Fields[] {
  return recordsIn(content ?? [{ type: "text", text }, toolCalls ?? [], toolResults ?? []].flat());
}

function awaitsApproval({ type, isAutomatic }: Fields): boolean {
  return type === "tool-approval-request" && !isAutomatic;
}

/** An `Error` is `{}` in JSON, but the message that was sent to the model has its text. */
function errorOf({ error, toolCallId }: Fields, { response }: Fields): unknown {
  const sent = toolPartsIn(valueAt(response, "messages")).findLast((part) => part.toolCallId === toolCallId);
  return errorText(error) ?? valueAt(sent, "output", "value");
}

function toolPartsIn(messages: unknown): Fields[] {
  const parts = recordsIn(messages).flatMap(({ content }) => recordsIn(content));
  return parts.filter(({ type }) => type === "tool-result");
}

function outcomeSentBack({ output }: Fields): Outcome {
  const { type, value } = fieldsOf(output);
  if (type === "execution-denied") return DENIED;
  return String(type).startsWith("error") ? failure(value) : { result: value };
}

/** Whether the model was owed another reply: its tools had all run, and a stop condition ended the loop. */
function endsOnResults(step: Fields, log: RunLog): boolean {
  const content = contentOf(step);
  const calledOwnTool = content.some(({ type, providerExecuted }) => type === "tool-call" && !providerExecuted);
  const lastOf = (type: RegExp): number => content.findLastIndex((part) => type.test(String(part.type)));
  // A route may write an answer of its own after the results.
  const isUnanswered = lastOf(/^text$/) < lastOf(OUTCOME);
  return calledOwnTool && isUnanswered && log.openCalls().length === 0 && !content.some(awaitsApproval);
}

function countsOf(usage: unknown): TokenCounts {
  const { inputTokens, outputTokens, promptTokens, completionTokens, ...details } = fieldsOf(usage);
  return {
    input: inputTokens ?? promptTokens,
    output: outputTokens ?? completionTokens,
    cached: valueAt(details.inputTokenDetails, "cacheReadTokens") ?? details.cachedInputTokens,
    cacheWrites: valueAt(details.inputTokenDetails, "cacheWriteTokens"),
  };
}
