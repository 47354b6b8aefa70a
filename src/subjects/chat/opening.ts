import { type Attachment, type GivenMessage, textOf } from "../../core/model/case.ts";
import type { ChatMessage, ContentPart } from "../../gateway/gateway.ts";
import { contentWithFiles } from "../content.ts";
import { mediaIn } from "../given-messages.ts";

/**
 * Joins the messages that a subject composes for the user's last message with the rest of the row's conversation.
 * Many models take only one system message, so the row's is added to the subject's.
 */
export function joinMessages(composed: GivenMessage[], given: GivenMessage[]): GivenMessage[] {
  if (given.length === 1 && typeof given[0]?.content === "string") return composed;
  const [asked, rendered] = [given, composed].map((list) => list.findLastIndex(({ role }) => role === "user")) as [
    number,
    number,
  ];
  const [question, worded] = [given[asked], composed[rendered]] as [GivenMessage, GivenMessage];
  const media = mediaIn([question]);
  const isReworded = worded.content !== textOf(question);
  const content = media.length > 0 ? [{ type: "text", text: worded.content }, ...media] : worded.content;
  const [ownSystem, examples] = splitOffSystem(composed.slice(0, rendered));
  const [givenSystem, history] = splitOffSystem(given.slice(0, asked));
  const system = [...new Set([...ownSystem, ...givenSystem].map(textOf))].join("\n\n");
  return [
    ...(system === "" ? [] : [{ role: "system" as const, content: system }]),
    ...examples,
    ...history,
    isReworded ? { role: "user", content } : question,
    ...given.slice(asked + 1),
    ...composed.slice(rendered + 1),
  ];
}

function splitOffSystem(messages: GivenMessage[]): [system: GivenMessage[], rest: GivenMessage[]] {
  const found = messages.findIndex(({ role }) => role !== "system");
  return found < 0 ? [messages, []] : [messages.slice(0, found), messages.slice(found)];
}

/** The messages as the gateway takes them, with the row's files in the user's last. */
export function toChatMessages(messages: GivenMessage[], files?: Attachment[]): Promise<ChatMessage[]> {
  const question = messages.findLast(({ role }) => role === "user");
  return Promise.all(
    messages.map(async (message): Promise<ChatMessage> => {
      const { role, tool_calls: calls, tool_call_id: toolCallId = "" } = message;
      const text = textOf(message);
      if (role === "tool") return { role, toolCallId, content: text };
      if (role === "assistant") {
        return {
          role,
          content: text,
          ...(calls && { toolCalls: calls.map(({ id, function: call }) => ({ id, ...call })) }),
        };
      }
      if (message !== question || !files) return { role, content: message.content as string | ContentPart[] };
      return { role, content: await contentWithFiles(text, files, mediaIn([message])) };
    }),
  );
}
