// "proofmark/testing": a gateway that plays a script, so that a suite can be tested without a model.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { GatewayOptions } from "./authoring/typescript/config.ts";
import { messageOf } from "./core/errors.ts";

/** A request that the gateway received. */
export interface ScriptedRequest {
  model: string;
  /** The messages of a chat request. */
  messages: { role: string; content: unknown }[];
  /** All the messages, or all the texts to embed, in one string. */
  text: string;
  /** The whole JSON body. */
  body: Record<string, unknown>;
}

/** One reply of the gateway. A string is the model's answer. */
export type ScriptedReply =
  | string
  | {
      text?: string;
      toolCalls?: readonly { name: string; arguments?: unknown }[];
      /** `"length"` plays a reply that was cut off. */
      finishReason?: string;
      /** 100 tokens in and 20 out by default. */
      usage?: { inputTokens: number; outputTokens: number };
    }
  | {
      /** A judge's verdict, out of 10. */
      score: number;
      reasoning?: string;
    }
  | {
      /** Any other structured answer, such as a classifier's. */
      json: unknown;
    }
  | {
      /** One vector for each text of an embeddings request. */
      embeddings: readonly (readonly number[])[];
    }
  | {
      /** An HTTP error. */
      status: number;
      message?: string;
      code?: string;
    };

/** One reply for every request, a list of replies to play in order, or a function that chooses each reply. */
export type Script =
  | ScriptedReply
  | readonly ScriptedReply[]
  | ((request: ScriptedRequest, index: number) => ScriptedReply | Promise<ScriptedReply>);

/** Pass it as `gateway` to `runEval`, `runCheck` or `defineEval`. Your agent's own client can use `baseUrl` too. */
export interface ScriptedGateway extends GatewayOptions {
  apiKey: string;
  /** Every request so far, oldest first. */
  readonly requests: ScriptedRequest[];
  /** Stops the server. An open one does not keep the process alive. */
  close(): void;
}

interface HttpReply {
  status: number;
  body: object;
}

/**
 * Starts an OpenAI-compatible server on a loopback port. Its errors are not retried and its verdicts are not cached,
 * so each reply is played exactly once.
 *
 * @example
 * const gateway = await scriptedGateway(({ model }) => (model === "judge" ? { score: 9 } : "Within 30 days."));
 * const run = await runEval(suite, { gateway });
 * console.log(run.verdict, gateway.requests.length);
 */
export async function scriptedGateway(script: Script): Promise<ScriptedGateway> {
  const requests: ScriptedRequest[] = [];
  const answer = async (body: unknown): Promise<HttpReply> => {
    const request = toRequest(body as Record<string, unknown>);
    return toHttpReply(await replyTo(script, request, requests.push(request) - 1), request);
  };
  const server = createServer(async (incoming, response) => {
    const { status, body } = await json(incoming)
      .then(answer)
      .catch((error: unknown) => errorReply(400, `The script failed: ${messageOf(error)}`));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    apiKey: "scripted-gateway-key",
    retries: 0,
    cache: false,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function toRequest(body: Record<string, unknown>): ScriptedRequest {
  if (body.stream === true) throw new Error("it cannot stream");
  const messages: ScriptedRequest["messages"] = Array.isArray(body.messages) ? body.messages : [];
  const parts = [...messages.map(({ content }) => content ?? ""), ...[body.input ?? []].flat()];
  const text = parts.map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join("\n");
  return { model: String(body.model), messages, text, body };
}

async function replyTo(script: Script, request: ScriptedRequest, index: number): Promise<ScriptedReply> {
  const reply = typeof script === "function" ? await script(request, index) : isList(script) ? script[index] : script;
  if (reply == null) throw new Error(`it has no reply for request ${index + 1}`);
  return reply;
}

function isList(script: Script): script is readonly ScriptedReply[] {
  return Array.isArray(script);
}

function toHttpReply(reply: ScriptedReply, request: ScriptedRequest): HttpReply {
  if (typeof reply === "string") return toHttpReply({ text: reply }, request);
  if ("status" in reply) return errorReply(reply.status, reply.message ?? "A scripted error", reply.code);
  if ("score" in reply) return toHttpReply({ json: { reasoning: "A scripted verdict.", ...reply } }, request);
  if ("json" in reply) return toHttpReply(JSON.stringify(reply.json), request);
  if ("embeddings" in reply) {
    const data = reply.embeddings.map((embedding, index) => ({ object: "embedding", index, embedding }));
    return { status: 200, body: { object: "list", data, usage: { prompt_tokens: 10, total_tokens: 10 } } };
  }
  const { text, toolCalls, finishReason, usage = { inputTokens: 100, outputTokens: 20 }, ...others } = reply;
  const [unknownKey] = Object.keys(others);
  if (unknownKey) throw new Error(`a reply has the unknown key "${unknownKey}"`);
  const calls = toolCalls?.map(({ name, arguments: given = {} }) => ({
    id: crypto.randomUUID().slice(-9),
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  const choice = {
    index: 0,
    message: { role: "assistant", content: text ?? null, tool_calls: calls },
    finish_reason: finishReason ?? (calls?.length ? "tool_calls" : "stop"),
  };
  const { inputTokens, outputTokens } = usage;
  const tokens = {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  };
  return { status: 200, body: { object: "chat.completion", model: request.model, choices: [choice], usage: tokens } };
}

function errorReply(status: number, message: string, code?: string): HttpReply {
  return { status, body: { error: { message, code } } };
}
