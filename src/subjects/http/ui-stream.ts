// The AI SDK's UI message stream, which a route for `useChat` sends.

import { asText } from "../../core/model/case.ts";
import { readAiSdkResult } from "../../core/replies/frameworks/ai-sdk.ts";
import { findStopReason } from "../../core/replies/stop-reason.ts";
import type { Fields } from "../../core/util/collections.ts";
import { mergeRecords } from "./provider-stream.ts";

/** Puts the events together as the steps that they came from, and gives the fields of a wire transcript. */
export function readUiStream(events: Fields[]): Fields {
  const steps: Fields[][] = [[]];
  for (const event of events) {
    if (event.type === "start-step") steps.push([]);
    else if (event.type === "reset-step") steps[steps.length - 1] = whatRan(steps.at(-1) as Fields[]);
    else addEvent(event, steps.at(-1) as Fields[]);
  }
  const hasSteps = steps.length > 1;
  // What comes before the first step is the route's own, and no model call.
  const contents = hasSteps ? [[...(steps[0] as Fields[]), ...(steps[1] as Fields[])], ...steps.slice(2)] : steps;
  const finishReason = findStopReason(events.filter(({ type }) => type === "finish"));
  const { usage, totalUsage = usage, completed, ...extra } = mergeRecords(events.map((event) => event.messageMetadata));
  const { fields } = readAiSdkResult({
    steps: contents.map((content) => ({ content, finishReason })),
    // The earlier data stream has the usage in its last event.
    totalUsage: totalUsage ?? events.at(-1)?.usage,
    completed: typeof completed === "boolean" ? completed : undefined,
    extra,
  });
  return fields;
}

function addEvent(event: Fields, content: Fields[]): void {
  const type = String(event.type);
  const kind = /^(text|reasoning)-delta$/.exec(type)?.[1];
  if (kind) {
    const text = asText(event.delta ?? event.text ?? "");
    const open = content.at(-1);
    if (open?.type === kind) open.text += text;
    else content.push({ type: kind, text });
    return;
  }
  if (!("toolCallId" in event) || event.preliminary) return;
  if (/^tool-(?:call|input-available|input-error)$/.test(type)) content.push({ ...event, type: "tool-call" });
  else if (/^tool-(?:result|output-available)$/.test(type)) content.push({ ...event, type: "tool-result" });
  else if (/^tool-(?:approval-request|output-denied)$/.test(type)) content.push(event);
  if (/^tool-(?:input|output)-error$/.test(type)) {
    content.push({ type: "tool-error", toolCallId: event.toolCallId, error: event.errorText });
  }
}

/** A step that is tried again takes back its text. A tool that has run cannot be taken back. */
function whatRan(content: Fields[]): Fields[] {
  const outcomes = content.filter(({ type }) => type === "tool-result" || type === "tool-error");
  const ran = new Set(outcomes.map(({ toolCallId }) => toolCallId));
  return content.filter(({ toolCallId }) => ran.has(toolCallId));
}
