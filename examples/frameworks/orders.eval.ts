// Each agent returns its framework's result as it is. Start scripts/local-model.sh, then:
// proofmark run examples/frameworks
import { run } from "@openai/agents";
import { contains, defineEval, type EvalCase } from "proofmark";
import { aiSdkAgent } from "./ai-sdk.ts";
import { langChainAgent } from "./langchain.ts";
import { openAiAgent } from "./openai-agents.ts";

const cases: EvalCase[] = [
  {
    id: "looks-the-order-up",
    input: "Where is my order A-17?",
    assert: (run) => run.tool("lookup_order").toBeCalledWith(({ id }) => id === "A-17", "the customer's order"),
    evaluators: [contains("shipped")],
  },
  { id: "greets", input: "Good morning!", assert: (run) => run.tool("lookup_order").toNotBeCalled() },
];
const suite = { candidates: ["smollm2"], cases };

defineEval({
  ...suite,
  name: "ai-sdk",
  agent: (prompt, { model, signal }) => aiSdkAgent(model).stream({ prompt, abortSignal: signal }),
});

defineEval({
  ...suite,
  name: "openai-agents",
  agent: (input, { model, signal }) => run(openAiAgent(model), input, { signal }),
});

defineEval({
  ...suite,
  name: "langchain",
  agent: (_, { model, messages, signal }) => langChainAgent(model).invoke({ messages }, { signal }),
});
