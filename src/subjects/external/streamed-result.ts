// Waits for a framework's stream, and gives the result that the same call has without streaming.
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { isLangChainMessage } from "../../core/replies/frameworks/langchain-message.ts";
import { earlyEndOf, findStopReason } from "../../core/replies/stop-reason.ts";
import { type Fields, fieldsOf, valueAt } from "../../core/util/collections.ts";

type Stream = Fields & AsyncIterable<unknown>;
type MessageChunk = Fields & { concat(next: unknown): MessageChunk };

export interface StreamReading {
  /** The user's message. */
  question: string;
  /** Ends the reading, which also cancels a stream that has no other reader. */
  signal: AbortSignal;
  /** Called for each piece of text, as it arrives. */
  onText(): void;
}

export function finishStream(stream: Fields, reading: StreamReading): Promise<unknown> {
  if ("fullStream" in stream) return finishAiSdk(stream, reading);
  if ("rawResponses" in stream) return finishOpenAiAgents(stream as Stream, reading);
  return finishLangChain(stream as Stream, reading);
}

/** The AI SDK does not throw for a stream that fails. It sends an error, and its steps hold what came before. */
async function finishAiSdk(result: Fields, { signal, onText }: StreamReading): Promise<Fields> {
  if (!("steps" in result)) throw unreadable("a stream without steps", "Return the result of streamText.");
  for await (const part of result.fullStream as AsyncIterable<Fields>) {
    signal.throwIfAborted();
    if (part.type === "error") throw part.error;
    if (part.type === "abort") throw new Error("Its stream was aborted");
    if (part.type === "text-delta" && part.text !== "") onText();
  }
  const steps = (await result.steps) as Fields[];
  const last = steps.at(-1) ?? {};
  const { finishReason } = last;
  // Versions 7, 6 and 5 each have their own way to say that no stop reason came.
  const isUnexplained = finishReason === "other" && "rawFinishReason" in last && last.rawFinishReason === undefined;
  if (finishReason === "interrupted" || isUnexplained || finishReason === "unknown") {
    throw new Error("Its model's stream ended before the reply did");
  }
  // A stream's own fields are its machinery, so only those that the agent may have added are kept.
  const { completed, context, extra, finalText } = result;
  return {
    completed,
    context,
    extra,
    finalText,
    steps,
    _output: finishReason === "stop" ? await result.output : undefined,
    // The results of calls that were approved in the history come before the first step's reply.
    initialResponseMessages: ((await result.responseMessages) as Fields[] | undefined)?.slice(0, 1).filter(isTools),
  };
}

function isTools({ role }: Fields): boolean {
  return role === "tool";
}

async function finishOpenAiAgents(run: Stream, { signal, onText }: StreamReading): Promise<Fields> {
  let finishReason: string | undefined;
  const isTaken = valueAt((run.toStream as () => unknown)(), "locked");
  for await (const event of isTaken ? [] : run) {
    signal.throwIfAborted();
    const data = fieldsOf(valueAt(event, "data"));
    if (data.type === "output_text_delta" && data.delta !== "") onText();
    // A streamed chat completion says in its events alone that it was cut.
    if (data.type === "response_started") finishReason = undefined;
    if (data.type === "model") finishReason = findStopReason(data.event) ?? finishReason;
  }
  await run.completed;
  if (run.cancelled) throw new Error("Its stream was cancelled");
  return Object.assign(run, earlyEndOf(finishReason) && { finishReason });
}

/** A model streams the chunks of one message. A graph streams its whole state, or what each node changed. */
export async function finishLangChain(
  stream: Stream | unknown[],
  { question, signal, onText }: StreamReading,
): Promise<unknown> {
  const messages: unknown[] = [];
  const state: Fields = {};
  let reply: MessageChunk | undefined;
  const update = ({ messages: added = [], ...rest }: Fields): void => {
    merge(messages, [added].flat());
    Object.assign(state, rest);
  };
  for await (const chunk of stream) {
    signal.throwIfAborted();
    if (!isRecord(chunk)) throw unreadable("a stream that may not show its calls or how it ended", STREAM_HINT);
    if (isLangChainMessage(chunk) && typeof chunk.concat === "function") {
      reply = reply ? reply.concat(chunk) : (chunk as MessageChunk);
      if (chunk.text) onText();
    } else if ("messages" in chunk || "__interrupt__" in chunk) update(chunk);
    else for (const change of Object.values(chunk).flat()) if (isRecord(change)) update(change);
  }
  if (reply) return reply;
  if (!messages.some(isLangChainMessage)) throw unreadable("a stream without messages", STREAM_HINT);
  // Updates lack the user's message, without which one that a node wrote would seem to begin the turn.
  if (valueAt(messages[0], "type") === "ai") messages.unshift({ type: "human", content: question });
  return { ...state, messages };
}

const STREAM_HINT =
  'Return the whole result of streamText or run, or stream a graph in the mode "values" or "updates".';

/** An update may repeat messages, or the whole thread. A new message keeps its place before the known ones after it. */
function merge(messages: unknown[], update: unknown[]): void {
  const indexOf = (message: unknown): number => {
    const id = valueAt(message, "id");
    return messages.findIndex((each) => each === message || (id != null && valueAt(each, "id") === id));
  };
  // Where the stream began with a reply, what a thread holds before that is the question and its history.
  const start = valueAt(messages[0], "type") === "ai" ? update.findIndex((message) => indexOf(message) >= 0) : 0;
  let place = messages.length;
  for (const message of update.slice(Math.max(0, start)).toReversed()) {
    if (valueAt(message, "type") === "remove") continue;
    const known = indexOf(message);
    if (known < 0) {
      messages.splice(place, 0, message);
      continue;
    }
    place = known;
    // A summary takes the id of the user's message, which has to stay to show where the turn began.
    if (valueAt(message, "type") !== "human") messages[known] = message;
  }
}

function unreadable(what: string, hint: string): ProofmarkError {
  return new ProofmarkError("subject_bad_reply", `The agent returned ${what}`, { hint });
}
