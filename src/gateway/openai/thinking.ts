import type { Fields } from "../../core/util/collections.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { ChatMessage, ChatRequest } from "../gateway.ts";
import type { Workaround } from "../http/workarounds.ts";

/** The fields of a reply that hold its thinking, or a signature for it. Models that use tools want them back. */
export interface Thinking {
  message: Fields;
  /** In the order of the tool calls. */
  calls: Fields[];
}

/** DeepSeek's and Kimi's, OpenRouter's, LiteLLM's two, Gemini's, and the signature as other gateways pass it on. */
const FIELDS = [
  "reasoning_content",
  "reasoning_details",
  "thinking_blocks",
  "provider_specific_fields",
  "extra_content",
  "thought_signature",
  "thoughtSignature",
];

export function readThinking(message: Fields, calls: Fields[]): Thinking {
  return { message: thinkingIn(message), calls: calls.map(thinkingIn) };
}

function thinkingIn(fields: Fields): Fields {
  // LiteLLM adds its own field to every reply, mostly for other things.
  const holdsThinking = (name: string): boolean =>
    fields[name] != null && (name !== "provider_specific_fields" || toJson(fields[name]).includes("thought_signature"));
  return Object.fromEntries(FIELDS.filter(holdsThinking).map((name) => [name, fields[name]]));
}

/** A message that a row gave has none. */
export function thinkingOf({ providerState }: { providerState?: unknown }): Thinking {
  return (providerState as Thinking | undefined) ?? { message: {}, calls: [] };
}

/** What Google's documents say to send with a call that Gemini did not make. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } };

/** For models that want thinking where a conversation has none, and for gateways that refuse back what they gave. */
export const THINKING_WORKAROUNDS: Workaround[] = [
  {
    name: "a placeholder for thought_signature",
    refusal: /missing a .?thought_signature/i,
    apply: editThinking(({ message, calls: [first, ...rest] }) => ({
      message,
      calls: [{ ...NO_SIGNATURE, ...first }, ...rest],
    })),
  },
  {
    name: "a placeholder for reasoning_content",
    refusal: /missing .?reasoning_content|reasoning_content.{0,40}(is missing|must be passed back)/i,
    // Kimi takes an empty text for a missing one.
    apply: editThinking(({ message, calls }) => ({
      message: { ...message, reasoning_content: message.reasoning_content || " " },
      calls,
    })),
  },
  ...FIELDS.map((name) => {
    const without = ({ [name]: _, ...rest }: Fields): Fields => rest;
    return {
      name: `no ${name}`,
      refusal: new RegExp(
        `^(?=.*${name}).*(unsupported|not (permitted|allowed|supported)|unknown|unrecognized|remove)`,
        "is",
      ),
      apply: editThinking(({ message, calls }) => ({ message: without(message), calls: calls.map(without) })),
    };
  }),
];

function editThinking(edit: (thinking: Thinking) => Thinking): Workaround["apply"] {
  const edited = (message: ChatMessage): ChatMessage =>
    message.role === "assistant" ? { ...message, providerState: edit(thinkingOf(message)) } : message;
  return (request: ChatRequest) => ({ ...request, messages: request.messages.map(edited) });
}
