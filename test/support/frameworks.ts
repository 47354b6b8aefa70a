// The same agent in each framework, on a scripted model. `lookup` fails for the order "bad", and `refund` needs approval.
import { createOpenAI } from "@ai-sdk/openai";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import * as agents from "@openai/agents";
import * as ai from "ai";
import * as langchain from "langchain";
import OpenAI from "openai";
import { z } from "zod";

agents.setTracingDisabled(true);
// A model that is named by mistake must not reach the AI SDK's own gateway.
globalThis.AI_SDK_DEFAULT_PROVIDER = ai.customProvider({});
globalThis.AI_SDK_LOG_WARNINGS = false;

const order = z.object({ id: z.string() });
export const answerSchema = z.object({ total: z.number() });

async function execute({ id }) {
  if (id === "bad") throw new Error("No such order");
  return `Order ${id} has shipped`;
}

export function aiSdkSettings(url, { structured = false } = {}) {
  return {
    model: createOpenAI({ baseURL: url, apiKey: "unused" }).chat("m"),
    tools: {
      lookup: ai.tool({ inputSchema: order, execute }),
      refund: ai.tool({ inputSchema: order, execute, needsApproval: true }),
    },
    stopWhen: ai.stepCountIs(3),
    maxRetries: 0,
    onError() {},
    ...(structured && { output: ai.Output.object({ schema: answerSchema }) }),
  };
}

export function openAiAgent(url, { structured = false, ...settings } = {}) {
  const client = new OpenAI({ baseURL: url, apiKey: "unused", maxRetries: 0 });
  return new agents.Agent({
    name: "support",
    model: new agents.OpenAIChatCompletionsModel(client, "m"),
    tools: [
      agents.tool({ name: "lookup", description: "", parameters: order, execute }),
      agents.tool({ name: "refund", description: "", parameters: order, execute, needsApproval: true }),
    ],
    ...(structured && { outputType: answerSchema }),
    ...settings,
  });
}

export const chatModel = (url) =>
  new ChatOpenAI({ model: "m", apiKey: "unused", maxRetries: 0, configuration: { baseURL: url } });

export function langChainAgent(url, { structured = false, ...settings } = {}) {
  return langchain.createAgent({
    model: chatModel(url),
    tools: ["lookup", "refund"].map((name) => langchain.tool(execute, { name, schema: order })),
    middleware: [langchain.humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
    checkpointer: new MemorySaver(),
    ...(structured && { responseFormat: langchain.providerStrategy(answerSchema) }),
    ...settings,
  });
}

const toItems = (messages) =>
  messages.map(({ role, content }) => (role === "user" ? agents.user(content) : agents.assistant(content)));

/** The thread keeps the history, so only the new message is sent. */
function onThread(method, options = {}) {
  return (url, settings) => {
    const agent = langChainAgent(url, settings);
    return (input, { session }) =>
      agent[method]({ messages: input }, { configurable: { thread_id: session }, ...options });
  };
}

/** Each makes an agent function that returns its framework's result as it is. */
export const FRAMEWORKS = {
  generateText:
    (url, settings) =>
    (_, { messages }) =>
      ai.generateText({ ...aiSdkSettings(url, settings), messages }),
  streamText:
    (url, settings) =>
    (_, { messages }) =>
      ai.streamText({ ...aiSdkSettings(url, settings), messages }),
  "ToolLoopAgent.stream":
    (url, settings) =>
    (_, { messages }) =>
      new ai.ToolLoopAgent(aiSdkSettings(url, settings)).stream({ messages }),
  "an OpenAI agent":
    (url, settings) =>
    (_, { messages }) =>
      agents.run(openAiAgent(url, settings), toItems(messages)),
  "a streamed OpenAI agent":
    (url, settings) =>
    (_, { messages }) =>
      agents.run(openAiAgent(url, settings), toItems(messages), { stream: true }),
  "a LangChain agent": onThread("invoke"),
  "a LangChain agent that streams updates": onThread("stream"),
  "a LangChain agent that streams values": onThread("stream", { streamMode: "values" }),
};
