import { createHash } from "node:crypto";
import type { z } from "zod";
import { ProofmarkError } from "../core/errors.ts";
import { type CallContext, noSpend } from "../core/model/spend.ts";
import { abortable } from "../core/util/abortable.ts";
import { valueAt } from "../core/util/collections.ts";
import { toJson } from "../core/util/long-integers.ts";
import { redact, redactFragments, secretsIn } from "../core/util/redact.ts";
import { quote } from "../core/util/text.ts";
import type { ChatMessage, ChatReply, ChatRequest, Question } from "./gateway.ts";
import { settingsIn } from "./headers.ts";
import type { ModelCallContext, ModelClient } from "./http/client.ts";
import { type Workaround, Workarounds, withParams } from "./http/workarounds.ts";
import type { JudgeCache } from "./judge-cache.ts";
import { chatBody } from "./openai/chat-request.ts";
import { FORMAT_WORKAROUNDS, responseFormat, withSchemaInPrompt } from "./openai/response-format.ts";
import { type ParsedAnswer, readAnswer } from "./read-answer.ts";

const NO_TEMPERATURE: Workaround = {
  name: "no temperature",
  refusal: /temperature/i,
  apply: (request) => withParams(request, { temperature: null }),
};

/** Asks a model for one JSON object that fits a schema, and uses the judge cache where it can. */
export class JsonAsker {
  /** The models that ran without the temperature asked for. */
  readonly withoutTemperature = new Set<string>();
  readonly workarounds = new Workarounds([NO_TEMPERATURE, ...FORMAT_WORKAROUNDS]);
  /** The questions being asked now, by their cache key. */
  private readonly inFlight = new Map<string, Promise<void>>();
  /**
   * For each model, a cached question that is being asked again to learn whether the model has changed. Other questions
   * wait for it.
   */
  private readonly rechecks = new Map<string, Promise<void>>();

  constructor(
    private readonly client: ModelClient,
    private readonly judgeCache?: JudgeCache,
  ) {}

  async ask<Answer>(question: Question<Answer>, call: ModelCallContext): Promise<Answer> {
    const { judgeCache } = this;
    const { model, schema } = question;
    const request = this.requestFor(question);
    const route = this.client.route(model);
    // An AI SDK model's settings and middleware are hidden, so a change in them could not be noticed.
    if (!judgeCache || question.temperature !== undefined || route.object)
      return (await this.askModel(request, schema, call)).answer;

    const key = createHash("sha256")
      .update(toJson([route.baseUrl, chatBody(route.remoteModel, request), ...settingsIn(route.headers)]))
      .digest("hex");
    // Wait for the same question if it is in flight, so that both get one answer, as they will from the cache next
    // time.
    if (judgeCache.reuse && this.inFlight.has(key)) await this.inFlight.get(key);
    for (let recheck = this.rechecks.get(model); recheck; recheck = this.rechecks.get(model)) {
      await abortable(recheck, call.signal);
    }
    call.signal.throwIfAborted();
    const entry = judgeCache.find(route, key);
    const cached = entry && schema.safeParse(entry.json);
    if (cached?.success && judgeCache.isConfirmed(route)) {
      if (entry?.withoutTemperature) this.withoutTemperature.add(model);
      const answeredBy = judgeCache.modelOf(route);
      if (answeredBy !== undefined) call.noteModel?.(model, answeredBy);
      call.record({ ...noSpend(), cachedCalls: 1 });
      return cached.data;
    }
    const asking = this.askModel(request, schema, call).then(({ answer, json }) => {
      const text = toJson(json);
      const quotesSecret = redactFragments(text, secretsIn(request.messages)) !== text;
      if (!quotesSecret) judgeCache.add(route, key, { json, withoutTemperature: this.withoutTemperature.has(model) });
      return answer;
    });
    trackUntilSettled(this.inFlight, key, asking);
    if (cached?.success) trackUntilSettled(this.rechecks, model, asking);
    return asking;
  }

  private requestFor({ model, messages, params, name, schema, temperature = 0 }: Question<unknown>): ChatRequest {
    const { response_format: format, ...configured } = { ...this.client.paramsOf(model), ...params };
    // How proofmark.yaml has this model sample and answer as a subject must not apply when it is a judge.
    if (configured.temperature === null) this.withoutTemperature.add(model);
    else configured.temperature = temperature;
    if (configured.temperature === 0 && Number(configured.top_p) < 1) configured.top_p = null;
    const request = { model, messages, params: { response_format: responseFormat(name, schema), ...configured } };
    return format === undefined || valueAt(format, "type") === "json_schema"
      ? request
      : withSchemaInPrompt(request, format);
  }

  private async askModel<Answer>(
    request: ChatRequest,
    schema: z.ZodType<Answer>,
    call: CallContext,
  ): Promise<{ answer: Answer; json: unknown }> {
    const firstReply = await this.send(request, call);
    const first = parseReply(firstReply, schema, request);
    if ("answer" in first) return first;
    const reply = await this.send({ ...request, messages: withReminder(request.messages, first.problem) }, call);
    const second = parseReply(reply, schema, request);
    if ("answer" in second) return second;
    // If only one of the replies was cut off, the token cap is not to blame and a later run may succeed.
    if (firstReply.truncated && reply.truncated) throw cutOffError(request, reply);
    const reason = `"${request.model}" twice gave no usable answer (${second.problem}): ${quote(redact(reply.text), 200)}`;
    throw new ProofmarkError("reply_unreadable", reason);
  }

  private async send(request: ChatRequest, call: CallContext): Promise<ChatReply> {
    const reply = await this.workarounds.send(request, (sent) => this.client.chat(sent, call));
    if (this.workarounds.neededBy(request.model).has(NO_TEMPERATURE)) this.withoutTemperature.add(request.model);
    return reply;
  }
}

/** Stores a promise under `key` until `work` settles. That promise never rejects. */
function trackUntilSettled(pending: Map<string, Promise<void>>, key: string, work: Promise<unknown>): void {
  const forget = (): void => void pending.delete(key);
  pending.set(key, work.then(forget, forget));
}

function parseReply<Answer>(
  reply: ChatReply,
  schema: z.ZodType<Answer>,
  { messages }: ChatRequest,
): ParsedAnswer<Answer> {
  if (reply.truncated) return { problem: "it was too long" };
  // What a server could not parse may be the model's reasoning, with a verdict that it was only weighing.
  if (reply.withheld && reply.stopReason) return { problem: `it ended with ${reply.stopReason}` };
  const parts = messages.flatMap(({ content }) =>
    typeof content === "string" ? content : content.flatMap((part) => (part.type === "text" ? part.text : [])),
  );
  return readAnswer(reply.text, schema, parts.join("\n"));
}

/** At temperature 0 the same request would get the same reply, so the second one says what was wrong. */
function withReminder(messages: ChatMessage[], problem: string): ChatMessage[] {
  const reminder = `An earlier reply could not be used (${problem}). Reply with only the JSON object, and keep it short.`;
  const last = messages.at(-1);
  return last?.role === "user" && typeof last.content === "string"
    ? messages.with(-1, { role: "user", content: `${last.content}\n\n${reminder}` })
    : [...messages, { role: "user", content: reminder }];
}

function cutOffError({ model, params }: ChatRequest, { usage }: ChatReply): ProofmarkError {
  const field = ["max_completion_tokens", "max_tokens"].find((name) => params?.[name] != null);
  const cap = field ? `${field}: ${params?.[field]}` : "the server's own";
  const after = usage ? ` after ${usage.outputTokens} tokens` : "";
  return new ProofmarkError("reply_cut_off", `The reply of "${model}" was cut off${after} by the token cap (${cap})`);
}
