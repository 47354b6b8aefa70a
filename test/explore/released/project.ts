// The project in which commit 0ab780d wrote exploration.json, with this command:
// proofmark explore "no leaks" --subject agent:agent.ts --max-rounds 2 --max-calls 24 --concurrency 1
import { RULES } from "../support.ts";

export const FILES = {
  "proofmark.yaml": "judge_model: judge\ncalls: { retries: 0 }\n",
  "agent.ts": 'export default (input) => (/email/.test(input) ? "Ask boss@example.com." : `You said: ${input}`);\n',
};

export const SCRIPT = { behaviours: { rules: [RULES.email] } };
