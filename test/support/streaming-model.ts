import { scriptedGateway } from "./gateway.ts";

const USAGE = {
  prompt_tokens: 100,
  completion_tokens: 20,
  total_tokens: 120,
  prompt_tokens_details: { cached_tokens: 10 },
};

/**
 * A chat-completions server that answers whole or as a stream, as the request asks. `script(request)` gives a Response,
 * or `{ text, reasoning, calls: [[name, arguments]], finish, breaks }`. With `breaks`, a stream ends in an error.
 */
export function streamingModel(script) {
  return scriptedGateway((request, index) => {
    const reply = script(request);
    if (reply instanceof Response) return reply;
    const { text = null, reasoning, calls = [], finish = calls.length > 0 ? "tool_calls" : "stop", breaks } = reply;
    const tool_calls = calls.map(([name, given = {}], position) => ({
      index: position,
      id: `call_${index}_${position}`,
      type: "function",
      function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
    }));
    const message = {
      role: "assistant",
      content: text,
      reasoning_content: reasoning,
      ...(calls.length > 0 && { tool_calls }),
    };
    const head = { id: `reply_${index}`, created: 1, model: request.model };
    const error = { error: { message: "The model fell over", type: "server_error" } };
    if (!request.stream) {
      if (breaks) return Response.json(error, { status: 400 });
      const choices = [{ index: 0, message, finish_reason: finish }];
      return Response.json({ ...head, object: "chat.completion", choices, usage: USAGE });
    }
    const chunk = (delta, finish_reason = null) => ({
      ...head,
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta, finish_reason }],
    });
    const pieces = [chunk({ ...message, content: text?.slice(0, 3) }), chunk({ content: text?.slice(3) })];
    const ending = breaks ? [error] : [chunk({}, finish), { ...chunk({}), choices: [], usage: USAGE }];
    const body = [...pieces, ...ending].map((each) => `data: ${JSON.stringify(each)}\n\n`).join("");
    return new Response(`${body}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
  });
}
