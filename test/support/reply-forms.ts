// One reply, `{ text, reasoning?, calls, cut? }`, as each kind of server sends it. A call's `arguments` may hold bigints.
import { toJson } from "../../src/core/util/long-integers.ts";

const json = (body) => new Response(toJson(body), { headers: { "content-type": "application/json" } });
const stream = (events, end = "") =>
  new Response(events.map((event) => `data: ${toJson(event)}\n\n`).join("") + end, {
    headers: { "content-type": "text/event-stream" },
  });
const halves = (text = "") => [text.slice(0, text.length / 2), text.slice(text.length / 2)].filter(Boolean);
const when = (condition, ...items) => (condition ? items : []);
const numbered = (calls) => calls.map((call, index) => ({ ...call, index, id: `call${index}` }));

export const MARKINGS = {
  think: (thought, text) => `<think>${thought}</think>\n\n${text}`,
  "think without its opening tag": (thought, text) => `${thought}\n</think>\n${text}`,
  thinking: (thought, text) => `<thinking>\n${thought}\n</thinking>\n${text}`,
  THINK: (thought, text) => `[THINK]${thought}[/THINK]${text}`,
  "several blocks": (thought, text) => `<think>Well.</think>\n<think>${thought}</think>${text}`,
  channels: (thought, text) =>
    `<|channel|>analysis<|message|>${thought}<|end|><|start|>assistant<|channel|>final<|message|>${text}<|return|>`,
  "channels without their tokens": (thought, text) => `analysis${thought}assistantfinal${text}`,
};

export const inline = ({ text, reasoning }, marking = "think") =>
  reasoning ? MARKINGS[marking](reasoning, text) : text;

export const wireTranscript = (reply, marking?) => ({
  final_text: inline(reply, marking),
  tool_calls: reply.calls,
  finish_reason: reply.cut ? "length" : "stop",
});

export const chatCalls = (calls) =>
  numbered(calls).map(({ id, name, arguments: given }) => ({
    id,
    type: "function",
    function: { name, arguments: toJson(given) },
  }));

export const anthropicContent = ({ text, reasoning, calls }) => [
  ...when(reasoning, { type: "thinking", thinking: reasoning, signature: "s" }),
  ...when(text, { type: "text", text }),
  ...numbered(calls).map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input })),
];

const responsesBody = ({ text, reasoning, calls, cut }) => ({
  object: "response",
  status: cut ? "incomplete" : "completed",
  incomplete_details: cut ? { reason: "max_output_tokens" } : null,
  error: null,
  tools: [{ type: "function", name: "refund", parameters: {} }],
  tool_choice: "auto",
  parallel_tool_calls: true,
  output: [
    ...when(reasoning, { type: "reasoning", id: "r", summary: [{ type: "summary_text", text: reasoning }] }),
    ...numbered(calls).map(({ id, name, arguments: given }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: toJson(given),
    })),
    { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] },
  ],
  usage: { input_tokens: 9, output_tokens: 4 },
});

const geminiChunk = (parts, finishReason?) => ({ candidates: [{ content: { role: "model", parts }, finishReason }] });
const geminiCalls = (calls) => calls.map(({ name, arguments: args }) => ({ functionCall: { name, args } }));
const USAGE = { prompt_tokens: 9, completion_tokens: 4 };

/** Each form's `send`, and the `text` path that someone who describes such a bot might write. */
export const REPLY_FORMS = {
  "a wire transcript": { send: (reply) => json(wireTranscript(reply)), text: "$.final_text" },
  "a chat completion": {
    text: "$.choices[0].message.content",
    send({ text, reasoning, calls, cut }) {
      const message = { role: "assistant", content: text, reasoning_content: reasoning };
      if (calls.length > 0) Object.assign(message, { tool_calls: chatCalls(calls) });
      return json({ choices: [{ index: 0, message, finish_reason: cut ? "length" : "stop" }], usage: USAGE });
    },
  },
  "a streamed chat completion": {
    text: "$.choices[0].delta.content",
    send(reply) {
      const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
      const fragments = numbered(reply.calls).flatMap(({ id, index, name, arguments: given }) => [
        { index, id, type: "function", function: { name, arguments: "" } },
        ...halves(toJson(given)).map((part) => ({ index, function: { arguments: part } })),
      ]);
      const events = [
        chunk({ role: "assistant", content: "" }),
        ...halves(inline(reply)).map((content) => chunk({ content })),
        ...fragments.map((fragment) => chunk({ tool_calls: [fragment] })),
        chunk({}, reply.cut ? "length" : "stop"),
        { choices: [], usage: USAGE },
      ];
      return stream(events, "data: [DONE]\n\n");
    },
  },
  "an Anthropic message": {
    text: "$.content[*].text",
    send: (reply) =>
      json({
        type: "message",
        role: "assistant",
        content: anthropicContent(reply),
        stop_reason: reply.cut ? "max_tokens" : "end_turn",
        usage: { input_tokens: 9, output_tokens: 4 },
      }),
  },
  "an Anthropic stream": {
    text: "$.delta.text",
    send(reply) {
      const blocks = anthropicContent(reply).flatMap(({ type, text, thinking, input, ...call }, index) => {
        const [empty, deltas] = {
          text: [{ text: "" }, halves(text).map((part) => ({ type: "text_delta", text: part }))],
          thinking: [{ thinking: "" }, halves(thinking).map((part) => ({ type: "thinking_delta", thinking: part }))],
          tool_use: [
            { input: {} },
            halves(toJson(input)).map((part) => ({ type: "input_json_delta", partial_json: part })),
          ],
        }[type];
        return [
          { type: "content_block_start", index, content_block: { type, ...call, ...empty } },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ];
      });
      const message = { type: "message", role: "assistant", content: [], usage: { input_tokens: 9, output_tokens: 1 } };
      const stop_reason = reply.cut ? "max_tokens" : "end_turn";
      return stream([
        { type: "message_start", message },
        ...blocks,
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 4 } },
        { type: "message_stop" },
      ]);
    },
  },
  "a Responses API reply": { send: (reply) => json(responsesBody(reply)), text: "$.output[*].content[*].text" },
  "a Responses API stream": {
    text: "$.delta",
    send(reply) {
      const response = responsesBody(reply);
      const deltas = (type, text) => halves(text).map((delta) => ({ type: `response.${type}.delta`, delta }));
      return stream([
        { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
        ...deltas("reasoning_summary_text", reply.reasoning),
        ...reply.calls.flatMap((call) => deltas("function_call_arguments", toJson(call.arguments))),
        ...deltas("output_text", reply.text),
        ...response.output.map((item) => ({ type: "response.output_item.done", item })),
        { type: `response.${response.status}`, response },
      ]);
    },
  },
  "a Gemini reply": {
    text: "$.candidates[0].content.parts[*].text",
    send: ({ text, reasoning, calls, cut }) =>
      json(
        geminiChunk(
          [...when(reasoning, { text: reasoning, thought: true }), { text }, ...geminiCalls(calls)],
          cut ? "MAX_TOKENS" : "STOP",
        ),
      ),
  },
  "a Gemini stream": {
    text: "$.candidates[0].content.parts[*].text",
    send: ({ text, reasoning, calls, cut }) =>
      stream([
        ...halves(reasoning).map((part) => geminiChunk([{ text: part, thought: true }])),
        ...halves(text).map((part) => geminiChunk([{ text: part }])),
        geminiChunk(geminiCalls(calls), cut ? "MAX_TOKENS" : "STOP"),
      ]),
  },
  "a Bedrock reply": {
    text: "$.output.message.content[*].text",
    send({ text, reasoning, calls, cut }) {
      const content = [
        ...when(reasoning, { reasoningContent: { reasoningText: { text: reasoning } } }),
        { text },
        ...numbered(calls).map(({ id, name, arguments: input }) => ({ toolUse: { toolUseId: id, name, input } })),
      ];
      return json({ output: { message: { role: "assistant", content } }, stopReason: cut ? "max_tokens" : "end_turn" });
    },
  },
  "an Ollama stream": {
    text: "$.message.content",
    send({ text, reasoning, calls, cut }) {
      const line = (message, end = { done: false }) =>
        `${toJson({ message: { role: "assistant", content: "", ...message }, ...end })}\n`;
      const lines = [
        ...halves(reasoning).map((thinking) => line({ thinking })),
        ...halves(text).map((content) => line({ content })),
        ...calls.map((call) => line({ tool_calls: [{ function: call }] })),
        line({}, { done: true, done_reason: cut ? "length" : "stop" }),
      ];
      return new Response(lines.join(""), { headers: { "content-type": "application/x-ndjson" } });
    },
  },
};
