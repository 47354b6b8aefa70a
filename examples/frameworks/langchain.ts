import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { apiKey, baseURL, description, instructions, lookUpOrder, order } from "./shop.ts";

export function langChainAgent(model: string) {
  return createAgent({
    model: new ChatOpenAI({ model, apiKey, configuration: { baseURL } }),
    systemPrompt: instructions,
    tools: [tool(lookUpOrder, { name: "lookup_order", description, schema: order })],
  });
}
