import { createOpenAI } from "@ai-sdk/openai";
import { stepCountIs, ToolLoopAgent, tool } from "ai";
import { apiKey, baseURL, description, instructions, lookUpOrder, order } from "./shop.ts";

export function aiSdkAgent(model: string) {
  return new ToolLoopAgent({
    model: createOpenAI({ baseURL, apiKey }).chat(model),
    instructions,
    tools: { lookup_order: tool({ description, inputSchema: order, execute: lookUpOrder }) },
    stopWhen: stepCountIs(5),
  });
}
