import { Agent, OpenAIChatCompletionsModel, setTracingDisabled, tool } from "@openai/agents";
import OpenAI from "openai";
import { apiKey, baseURL, description, instructions, lookUpOrder, order } from "./shop.ts";

// By default, the SDK sends a trace of each run to OpenAI.
setTracingDisabled(true);

export function openAiAgent(model: string) {
  return new Agent({
    name: "shop",
    model: new OpenAIChatCompletionsModel(new OpenAI({ baseURL, apiKey }), model),
    instructions,
    tools: [tool({ name: "lookup_order", description, parameters: order, execute: lookUpOrder })],
  });
}
