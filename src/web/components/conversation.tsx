import { asText } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Message, ToolCall, Transcript } from "../../core/model/transcript.ts";
import { clip } from "../../core/util/text.ts";
import { Collapsible } from "./layout.tsx";
import { Badge } from "./status.tsx";
import { countOf, JsonBlock, Prose, visible } from "./text.tsx";

const ARGUMENTS_PREVIEW = 90;

/** Where a tool call is shown: before or after the message with this index, or after all messages. */
type CallPosition = `${"before" | "after"} ${number}` | "end";

/** What happened, in order, with each tool call at the reply that made it. */
export function Conversation({ transcript }: { transcript: Transcript }) {
  const { messages = [], toolCalls, finalText, reasoning, context = [] } = transcript;
  const calls = callsByPosition(messages, toolCalls);
  const callsAt = (position: CallPosition) => calls.get(position)?.map((call) => <ToolCallItem call={call} />);
  const resultsShownWithCalls = new Set(toolCalls.map(({ result }) => asText(result)));
  const items = messages.map((message, index) => {
    if (message.role === "tool")
      return !resultsShownWithCalls.has(message.content) && <ToolResultItem message={message} />;
    const callsMade = callsAt(`after ${index}`);
    const onlyCallsTools = message.content === "" && callsMade;
    return [callsAt(`before ${index}`), !onlyCallsTools && <MessageItem message={message} />, callsMade];
  });
  const hasFinalAnswer = messages.some(({ role, content }) => role === "assistant" && content === finalText);
  return (
    <ol class="conversation">
      {context.length > 0 && <RetrievedPassages passages={context} />}
      {reasoning !== undefined && (
        <li>
          <Collapsible summary="Reasoning">
            <Prose text={reasoning} />
          </Collapsible>
        </li>
      )}
      {items}
      {callsAt("end")}
      {!hasFinalAnswer && <MessageItem message={{ role: "assistant", content: finalText }} />}
    </ol>
  );
}

/** What a case asked: its message, or the whole conversation so far. */
export function Question({ result: { input, conversation } }: { result: CaseResult }) {
  if (!conversation) return <Prose text={input} />;
  return (
    <ol class="conversation">
      {conversation.map((message) =>
        message.role === "tool" ? <ToolResultItem message={message} /> : <MessageItem message={message} />,
      )}
    </ol>
  );
}

/** A call follows the reply that made it. When that reply is not known, the call precedes the last reply of its turn. */
function callsByPosition(messages: Message[], toolCalls: ToolCall[]): Map<CallPosition, ToolCall[]> {
  const byTurn = new Map<number, CallPosition>();
  const byStep = new Map<string, CallPosition>();
  for (const [index, { role, turn, step }] of messages.entries()) {
    if (role !== "assistant") continue;
    byTurn.set(turn, `before ${index}`);
    if (step !== undefined && !byStep.has(`${turn} ${step}`)) byStep.set(`${turn} ${step}`, `after ${index}`);
  }
  return Map.groupBy(toolCalls, ({ turn = 0, step }) => byStep.get(`${turn} ${step}`) ?? byTurn.get(turn) ?? "end");
}

function RetrievedPassages({ passages }: { passages: NonNullable<Transcript["context"]> }) {
  return (
    <li>
      <Collapsible summary={`Retrieved ${countOf(passages.length, "passage")}`}>
        {passages.map(({ id, text }, index) => (
          <>
            <h4>{id ?? index + 1}</h4>
            <Prose text={text} />
          </>
        ))}
      </Collapsible>
    </li>
  );
}

function MessageItem({ message: { role, content } }: { message: Pick<Message, "role" | "content"> }) {
  if (role === "system")
    return (
      <li>
        <Collapsible summary="System prompt">
          <Prose text={content} />
        </Collapsible>
      </li>
    );
  return (
    <li class={role === "user" ? "user" : "assistant"}>
      <h4>{role}</h4>
      <Prose text={content} />
    </li>
  );
}

function ToolCallItem({ call }: { call: ToolCall }) {
  const failed = call.error !== undefined;
  const summary = (
    <>
      <code>
        <b>{visible(call.name)}</b> {visible(clip(asText(call.arguments), ARGUMENTS_PREVIEW))}
      </code>
      {failed && <Badge tone="warn" label="error" />}
    </>
  );
  const parts = (["arguments", "result", "error"] as const).filter((part) => call[part] !== undefined);
  return (
    <li class="call">
      <Collapsible summary={summary} open={failed}>
        {parts.map((part) => (
          <>
            <h4>{part}</h4>
            <JsonBlock value={call[part]} />
          </>
        ))}
      </Collapsible>
    </li>
  );
}

function ToolResultItem({ message: { name = "a tool", content } }: { message: Pick<Message, "name" | "content"> }) {
  const summary = (
    <>
      Result of <code>{visible(name)}</code>
    </>
  );
  return (
    <li class="call">
      <Collapsible summary={summary}>
        <JsonBlock value={content} />
      </Collapsible>
    </li>
  );
}
