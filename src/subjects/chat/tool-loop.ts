import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import type { Message, ToolCall, ToolDefinition, Transcript } from "../../core/model/transcript.ts";
import { normalizeTranscript } from "../../core/replies/answer.ts";
import { joinReasoning } from "../../core/replies/reasoning.ts";
import { readJson } from "../../core/util/json.ts";
import { firstTokenOfTurn } from "../../gateway/first-token.ts";
import type { ChatReply, ChatRequest, ChatToolCall } from "../../gateway/gateway.ts";
import { totalsOf } from "../conversation.ts";
import type { ToolOutcome } from "./tool-script.ts";

export interface ToolLoop {
  /** The user's message, as the transcript has it. */
  question: string;
  /** Whether the transcript lists the turn's messages even if no tool was called. */
  keepsMessages: boolean;
  /** All the tools that the model has; absent when the gateway may add some of its own. */
  knownTools?: ToolDefinition[];
  /** The tools whose call ends the turn as its answer, and gets no result. */
  finalTools: ToolDefinition[];
  /** Its messages end with the user's, or with a tool's result. The loop appends the replies and tool results to them, for the next turn. */
  request: ChatRequest;
  chat(request: ChatRequest): Promise<ChatReply>;
  execute(name: string, args: Record<string, unknown>): ToolOutcome | Promise<ToolOutcome>;
  maxSteps: number;
}

/** One turn: calls the model, and answers its tool calls until it makes none or runs out of steps. */
export async function runToolLoop(loop: ToolLoop): Promise<Transcript> {
  const { messages: history, tools } = loop.request;
  const replies: ChatReply[] = [];
  const toolCalls: ToolCall[] = [];
  const messages: Message[] = [{ role: "user", content: loop.question, turn: 0 }];
  for (let step = 0; ; step++) {
    const reply = await loop.chat({ ...loop.request, messages: [...history] });
    const calling = reply.toolCalls.length > 0;
    replies.push(reply);
    history.push({
      role: "assistant",
      content: reply.text,
      providerState: reply.providerState,
      ...(calling && { toolCalls: reply.toolCalls.map(withValidArguments) }),
    });
    messages.push({ role: "assistant", content: reply.text, turn: 0, ...(calling && { step }) });
    const isFinal = ({ name }: ChatToolCall): boolean => loop.finalTools.some((tool) => tool.name === name);
    const awaitsResults = calling && !reply.toolCalls.some(isFinal);
    for (const request of reply.toolCalls) {
      if (isFinal(request)) {
        toolCalls.push({ name: request.name, arguments: argumentsOf(request), turn: 0, step });
        continue;
      }
      const call = await runToolCall(request, loop);
      const content = call.error === undefined ? asText(call.result) : `Error: ${call.error}`;
      toolCalls.push({ ...call, turn: 0, step });
      history.push({ role: "tool", toolCallId: request.id, content });
      messages.push({ role: "tool", name: call.name, content, turn: 0 });
    }
    if (awaitsResults && tools && !reply.truncated && replies.length < loop.maxSteps) continue;
    return normalizeTranscript({
      finalText: reply.text,
      reasoning: joinReasoning(replies.map(({ reasoning }) => reasoning)),
      toolCalls,
      ...((loop.keepsMessages || calling) && { messages }),
      tools: loop.knownTools,
      ...totalsOf(replies),
      firstTokenMs: firstTokenOfTurn(replies),
      steps: replies.length,
      completed: !awaitsResults && !reply.truncated && !reply.withheld,
      stopReason: reply.stopReason,
      error: null,
    });
  }
}

/** Runs a tool call. One that a real agent would reject gets an error, which the model can recover from. */
async function runToolCall(request: ChatToolCall, loop: ToolLoop): Promise<ToolCall> {
  const [{ name }, args] = [request, argumentsOf(request)];
  const call = { name, arguments: args };
  if (!loop.request.tools?.some((tool) => tool.name === name)) return { ...call, error: `There is no tool ${name}.` };
  if (!isRecord(args)) return { ...call, error: "The arguments are not a JSON object." };
  return { ...call, ...(await loop.execute(name, args)) };
}

function argumentsOf({ arguments: written }: ChatToolCall): unknown {
  return written.trim() === "" ? {} : (readJson(written, true)?.value ?? written);
}

/**
 * Replaces invalid arguments before a call is sent back in the history. Servers parse them, so the model's mistake
 * would otherwise fail the next request.
 */
function withValidArguments(call: ChatToolCall): ChatToolCall {
  return isRecord(readJson(call.arguments, true)?.value) ? call : { ...call, arguments: "{}" };
}
