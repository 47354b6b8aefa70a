// A route for the AI SDK's `useChat`, with nothing in it for the evaluation's sake.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { pipeAgentUIStreamToResponse, type UIMessage } from "ai";
import { aiSdkAgent } from "../frameworks/ai-sdk.ts";

const agent = aiSdkAgent(process.env.BOT_MODEL ?? "smollm2");

const server = createServer(async (request, response) => {
  try {
    const { messages } = (await json(request)) as { messages: UIMessage[] };
    await pipeAgentUIStreamToResponse({ response, agent, uiMessages: messages });
  } catch (error) {
    console.error(error);
    if (response.headersSent) response.destroy();
    else response.writeHead(500).end();
  }
});
server.listen(Number(process.env.PORT ?? 8788), "127.0.0.1", () => {
  console.log(`The route is at http://127.0.0.1:${(server.address() as AddressInfo).port}/api/chat`);
});
