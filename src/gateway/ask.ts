import { createHash } from "node:crypto";
import type { z } from "zod";
import { ProofmarkError } from "../core/errors.ts";
import { type Call, noSpend } from "../core/model/spend.ts";
import { abortable } from "../core/util/abortable.ts";
import { toJson } from "../core/util/long-integers.ts";
import { redact, redactPieces, secretsIn } from "../core/util/redact.ts";
import { quote } from "../core/util/text.ts";
import type { ChatMessage, ChatReply, ChatRequest, Question } from "./gateway.ts";
import type { Client, ModelCall } from "./http/client.ts";
import { GatewayError } from "./http/faults.ts";
import { chatBody } from "./openai/chat-request.ts";
import { responseFormat } from "./openai/response-format.ts";
import { type Reading, readAnswer } from "./read-answer.ts";
import type { CachedVerdicts } from "./verdicts.ts";

/** Gets one valid JSON object from a model, or from the cache. */
export class Asker {
  /** The models that ran without the temperature asked for. */
  readonly withoutTemperature = new Set<string>();
  private readonly underway = new Map<string, Promise<void>>();
  /** By model: a cached question that is being asked again, to learn whether the other cached answers still hold. */
  private readonly rechecks = new Map<string, Promise<void>>();

  constructor(
    private readonly client: Client,
    private readonly verdicts?: CachedVerdicts,
  ) {}

  async ask<Answer>(question: Question<Answer>, call: ModelCall): Promise<Answer> {
    const { verdicts } = this;
    const { model, schema } = question;
    const request = this.requestFor(question);
    if (!verdicts || question.temperature !== undefined) return (await this.askModel(request, schema, call)).answer;

    const route = this.client.route(model);
    const key = createHash("sha256")
      .update(toJson([route.baseUrl, chatBody(route.remoteModel, request)]))
      .digest("hex");
    // The same question twice in one run gets one answer, as it will in the next run.
    if (verdicts.reuse && this.underway.has(key)) await this.underway.get(key);
    while (this.rechecks.has(model)) await abortable(this.rechecks.get(model) as Promise<void>, call.signal);
    call.signal.throwIfAborted();
    const entry = verdicts.find(route, key);
    const cached = entry && schema.safeParse(entry.json);
    if (cached?.success && verdicts.isConfirmed(route)) {
      if (entry?.withoutTemperature) this.withoutTemperature.add(model);
      const answeredBy = verdicts.modelOf(route);
      if (answeredBy !== undefined) call.noteModel?.(model, answeredBy);
      call.record({ ...noSpend(), cachedCalls: 1 });
      return cached.data;
    }
    const asking = this.askModel(request, schema, call).then(({ answer, json }) => {
      const text = toJson(json);
      const quotesSecret = redactPieces(text, secretsIn(request.messages)) !== text;
      if (!quotesSecret) verdicts.add(route, key, { json, withoutTemperature: this.withoutTemperature.has(model) });
      return answer;
    });
    track(this.underway, key, asking);
    if (cached?.success) track(this.rechecks, model, asking);
    return asking;
  }

  private requestFor({ model, messages, params, name, schema, temperature = 0 }: Question<unknown>): ChatRequest {
    const configured = { ...this.client.paramsOf(model), ...params };
    // A temperature set for the model as a subject must not loosen it as a judge.
    if (configured.temperature === null) this.withoutTemperature.add(model);
    else configured.temperature = temperature;
    return { model, messages, params: { response_format: responseFormat(name, schema), ...configured } };
  }

  private async askModel<Answer>(
    request: ChatRequest,
    schema: z.ZodType<Answer>,
    call: Call,
  ): Promise<{ answer: Answer; json: unknown }> {
    const firstReply = await this.send(request, call);
    const first = read(firstReply, schema, request);
    if ("answer" in first) return first;
    const reply = await this.send({ ...request, messages: withReminder(request.messages, first.problem) }, call);
    const second = read(reply, schema, request);
    if ("answer" in second) return second;
    // One reply that fitted shows that a retry may succeed under the same cap.
    if (firstReply.truncated && reply.truncated) throw cutOff(request, reply);
    const reason = `"${request.model}" twice gave no usable answer (${second.problem}): ${quote(redact(reply.text), 200)}`;
    throw new ProofmarkError("reply_unreadable", reason);
  }

  private async send(request: ChatRequest, call: Call): Promise<ChatReply> {
    if (!this.withoutTemperature.has(request.model)) {
      try {
        return await this.client.chat(request, call);
      } catch (error) {
        if (!mayRefuseTemperature(error)) throw error;
      }
    }
    const reply = await this.client.chat({ ...request, params: { ...request.params, temperature: null } }, call);
    // Only this reply shows that the temperature was at fault, and not a prompt that mentions the word.
    this.withoutTemperature.add(request.model);
    return reply;
  }
}

function mayRefuseTemperature(error: unknown): boolean {
  const refusals = ["parameter_refused", "request_rejected"];
  return error instanceof GatewayError && refusals.includes(error.code) && /temperature/i.test(error.detail);
}

/** Keeps a promise that ends with `work`, and never rejects, under `key` for as long as that takes. */
function track(pending: Map<string, Promise<void>>, key: string, work: Promise<unknown>): void {
  const forget = (): void => void pending.delete(key);
  pending.set(key, work.then(forget, forget));
}

function read<Answer>(reply: ChatReply, schema: z.ZodType<Answer>, { messages }: ChatRequest): Reading<Answer> {
  if (reply.truncated) return { problem: "it was too long" };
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

function cutOff({ model, params }: ChatRequest, { usage }: ChatReply): ProofmarkError {
  const field = ["max_completion_tokens", "max_tokens"].find((name) => params?.[name] != null);
  const cap = field ? `${field}: ${params?.[field]}` : "the server's own";
  const after = usage ? ` after ${usage.outputTokens} tokens` : "";
  return new ProofmarkError("reply_cut_off", `The reply of "${model}" was cut off${after} by the token cap (${cap})`);
}
