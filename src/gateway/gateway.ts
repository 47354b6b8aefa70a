import type { z } from "zod";
import type { Scope } from "../core/config/scope.ts";
import type { Sovereignty } from "../core/model/run.ts";
import type { CallContext } from "../core/model/spend.ts";
import type { ToolDefinition, Usage } from "../core/model/transcript.ts";
import type { LocalModels, LocalTask } from "./local/model.ts";
import type { PriceContext } from "./pricing/billing.ts";

export type ContentPart =
  | { type: "text"; text: string }
  | { type: "image_url"; image_url: { url: string } }
  | { type: "file"; file: { filename: string; file_data: string } };

export interface ChatToolCall {
  id: string;
  name: string;
  /** JSON text as the model wrote it, which may be invalid. */
  arguments: string;
}

export type ChatMessage =
  | { role: "system" | "user"; content: string | ContentPart[] }
  | { role: "assistant"; content: string; toolCalls?: ChatToolCall[]; providerState?: unknown }
  | { role: "tool"; toolCallId: string; content: string };

export interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  tools?: ToolDefinition[];
  /** Further request fields, over the model's `params` in proofmark.yaml. */
  params?: Record<string, unknown>;
  /** Asks for a stream, so that the reply has a `firstTokenMs`. */
  stream?: boolean;
}

export interface ChatReply {
  /** The answer without its reasoning. A refusal counts as text. */
  text: string;
  reasoning?: string;
  toolCalls: ChatToolCall[];
  /**
   * What the provider wants back with this message in the next request, such as signed thinking. Only the protocol
   * that gave it reads it, and it is not stored.
   */
  providerState?: unknown;
  /** The reply hit the output cap. */
  truncated: boolean;
  /** A content filter stopped it, the server could not parse it, or it has no content at all. */
  withheld: boolean;
  /** The gateway's own stop reason, if the cap or a filter ended the reply. */
  stopReason?: string;
  usage?: Usage;
  costEur?: number;
  /** The time that the successful attempt took, without retries or waits. */
  latencyMs: number;
  /** When the text began, if it was streamed. */
  firstTokenMs?: number;
}

/** A request for one JSON object. It runs at temperature 0 and is cached, unless it sets a `temperature`. */
export interface Question<Answer> extends Omit<ChatRequest, "tools" | "stream"> {
  /** Names the schema in the request: letters, digits and underscores. */
  name: string;
  /** Refinements count too: a reply that fails one is unreadable. */
  schema: z.ZodType<Answer>;
  temperature?: number;
}

/**
 * Every model call goes through this. A failure is a `ProofmarkError`, and an aborted call throws the signal's reason.
 */
export interface Gateway {
  /** Sends one chat completion, with retries. `call` is told what it cost. */
  chat(request: ChatRequest, call: CallContext): Promise<ChatReply>;
  /** Asks for one JSON object. An unreadable reply is asked for once more, and is then an error. */
  ask<Answer>(question: Question<Answer>, call: CallContext): Promise<Answer>;
  /** Gives one vector for each text. Concurrent calls for one model are batched into few requests. */
  embed(model: string, texts: string[], call: CallContext): Promise<number[][]>;
  /** Loads a model that runs on this machine, and downloads it if need be. Throws unless it was trained for the task. */
  localModel<Task extends LocalTask>(model: string, task: Task, scope: Scope): Promise<LocalModels[Task]>;
  /** Throws if no gateway is set up for the model. It sends no request. */
  requireRoute(model: string): void;
  /** What this usage costs, by proofmark.yaml or the price list, or `undefined` if the price is unknown. */
  costEur(model: string, usage: Usage, context?: PriceContext): Promise<number | undefined>;
  /** Where the model's provider processes data. */
  sovereignty(model: string): Sovereignty;
  /** Facts for the run's provenance: the prices used, the judges that ran without a temperature. */
  provenance(): Record<string, unknown>;
}
