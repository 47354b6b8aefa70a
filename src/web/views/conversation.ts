import { html } from "hono/html";
import { asText } from "../../core/model/case.ts";
import type { Message, ToolCall, Transcript } from "../../core/model/transcript.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { clip } from "../../core/util/text.ts";
import { badge, type Content, code, counted, fold, type Html, prose, visible } from "../parts.ts";

/** What happened, in order, with each tool call at the reply that made it. */
export function conversation({ messages = [], toolCalls, finalText, reasoning, context = [] }: Transcript): Html {
  const calls = placeCalls(messages, toolCalls);
  const shownResults = new Set(toolCalls.map(({ result }) => asText(result)));
  const entries = messages.map((message, at) => {
    if (message.role === "tool") return !shownResults.has(message.content) && toolResult(message);
    const [before, after] = ["before", "after"].map((side) => calls.get(`${side} ${at}`)?.map(toolCall));
    return [before, (message.content !== "" || !after) && said(message), after];
  });
  const answered = messages.some(({ role, content }) => role === "assistant" && content === finalText);
  const passages = context.map(({ id, text }, index) => [html`<h4>${id ?? index + 1}</h4>`, prose(text)]);
  return html`<ol class="conversation">${[
    passages.length > 0 && html`<li>${fold(`Retrieved ${counted(passages.length, "passage")}`, passages)}</li>`,
    reasoning !== undefined && html`<li>${fold("Reasoning", prose(reasoning))}</li>`,
    entries,
    calls.get("end")?.map(toolCall),
    !answered && said({ role: "assistant", content: finalText }),
  ]}</ol>`;
}

/** A call follows the reply that made it. When no reply claims it, it precedes its turn's answer. */
function placeCalls(messages: Message[], toolCalls: ToolCall[]): Map<string, ToolCall[]> {
  const places = new Map<string, string>();
  for (const [at, { role, turn, step }] of messages.entries()) {
    if (role !== "assistant") continue;
    places.set(`${turn}`, `before ${at}`);
    if (step !== undefined && !places.has(`${turn} ${step}`)) places.set(`${turn} ${step}`, `after ${at}`);
  }
  return Map.groupBy(
    toolCalls,
    ({ turn = 0, step }) => places.get(`${turn} ${step}`) ?? places.get(`${turn}`) ?? "end",
  );
}

function said({ role, content }: Pick<Message, "role" | "content">): Html {
  if (role === "system") return html`<li>${fold("System prompt", prose(content))}</li>`;
  return html`<li class="${role === "user" ? "user" : "assistant"}"><h4>${role}</h4>${prose(content)}</li>`;
}

function toolCall({ name, arguments: given, result, error }: ToolCall): Html {
  const summary = html`<code><b>${visible(name)}</b> ${visible(clip(asText(given), 90))}</code>${error !== undefined && badge("warn", "error")}`;
  const parts = Object.entries({ arguments: given, result, error }).map(
    ([label, value]) => value !== undefined && [html`<h4>${label}</h4>`, structured(value)],
  );
  return html`<li class="call">${fold(summary, parts, error !== undefined)}</li>`;
}

function toolResult({ name = "a tool", content }: Message): Html {
  return html`<li class="call">${fold(html`Result of <code>${visible(name)}</code>`, structured(content))}</li>`;
}

/** JSON is indented, unless that could change it, as it would round a fraction with many digits. */
export function structured(value: unknown): Content {
  if (typeof value !== "string") return code(toJson(value, 2));
  const parsed = /\.\d{15}|\d{15}\./.test(value) ? undefined : readJson(value, true)?.value;
  return code(typeof parsed === "object" ? toJson(parsed, 2) : value);
}
