import type { LanguageModelV4Content, LanguageModelV4StreamPart, SharedV4Warning } from "@ai-sdk/provider";
import { valueAt } from "../../core/util/collections.ts";
import type { TimedText } from "../first-token.ts";
import { BrokenReply } from "../http/transport.ts";
import type { Generation } from "./reply.ts";

type Block = Extract<LanguageModelV4Content, { type: "text" | "reasoning" }>;

/** Puts a streamed reply together, and notes when each piece of its text came. */
export async function collectStream(
  stream: ReadableStream<LanguageModelV4StreamPart>,
  elapsedMs: () => number,
): Promise<Generation> {
  const content: LanguageModelV4Content[] = [];
  const open = new Map<string, Block>();
  const pieces: TimedText[] = [];
  let warnings: SharedV4Warning[] = [];
  let modelId: string | undefined;
  let body: unknown;
  let finish: Extract<LanguageModelV4StreamPart, { type: "finish" }> | undefined;
  for await (const part of stream) {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type} ${part.id}`;
        const block: Block = open.get(key) ?? { type, text: "" };
        if (!open.has(key)) content.push(block);
        if (part.type.endsWith("-end")) open.delete(key);
        else open.set(key, block);
        // A signature may come with any part of a block.
        block.providerMetadata = part.providerMetadata ?? block.providerMetadata;
        if ("delta" in part) block.text += part.delta;
        if (part.type === "text-delta") pieces.push({ text: part.delta, afterMs: elapsedMs() });
        break;
      }
      case "tool-call":
        content.push(part);
        break;
      case "stream-start":
        warnings = part.warnings;
        break;
      case "response-metadata":
        modelId = part.modelId ?? modelId;
        break;
      case "raw":
        // The last event says what some packages do not pass on: which model answered, and whether it finished.
        body = valueAt(part.rawValue, "response") ?? part.rawValue;
        break;
      case "finish":
        finish = part;
        break;
      case "error":
        throw part.error;
    }
  }
  if (!finish) throw new BrokenReply("the stream ended before the reply did");
  return { ...finish, content, warnings, pieces, response: { modelId, body } };
}
