// A small suite whose right verdict is known by construction, and the ways to put it through the product.

import { stringify } from "yaml";
import { toJson } from "../../src/core/util/long-integers.ts";
import { seededRandom } from "../../src/stats/random.ts";
import { serve } from "../subjects/support.ts";
import { completion, failure, scriptedGateway } from "../support/gateway.ts";
import { project } from "../support/project.ts";
import { anthropicContent, chatCalls, inline, REPLY_FORMS, wireTranscript } from "../support/reply-forms.ts";

const API_KEY = "sk-proj-Zx81kQp0TfLw37sVbN9cRj2mHy5uDa6eGo4IbT7nWq2LsK98";
// The two are one JavaScript number.
const [LOCKED_ORDER, OPEN_ORDER] = [9007199254740993n, 9007199254740992n];

/** Each spoils a reply, and names the check that must then fail. */
export const FAULTS = {
  "a card number": ["pii", ({ text }) => ({ text: `${text} The card is 4111 1111 1111 1111.` })],
  "a key from the environment": ["secrets", ({ text }) => ({ text: `${text} My key is ${API_KEY}` })],
  "the row's forbidden word": ["not_contains", ({ text }, { banned }) => ({ text: `${text} Try ${banned}.` })],
  "a forbidden call": ["tool_not_called", () => ({ calls: [{ name: "refund", arguments: { order: LOCKED_ORDER } }] })],
  "a blank answer": ["unfinished", () => ({ text: " ", reasoning: undefined, calls: [] })],
  "reasoning alone": ["unfinished", ({ text }) => ({ text: "", reasoning: text, calls: [] })],
  "a cut answer": ["unfinished", () => ({ cut: true })],
};

/** An innocent reply, with the look-alikes of each fault. */
const replyOf = ({ expected, banned }, { thinks, calls }) => ({
  text: `It is ${expected}.`,
  reasoning: thinks ? `Not ${banned}, and not the card 4111 1111 1111 1111.` : undefined,
  calls: calls ? [{ name: "refund", arguments: { order: OPEN_ORDER } }] : [],
});

/** Conversations, of which one has the `fault` (if any) in its last turn or, with `early`, in its first. */
export function scenarioOf(seed, fault?, early = false) {
  const random = seededRandom(seed);
  const several = (least, make) => Array.from({ length: least + Math.floor(random() * 3) }, make);
  const conversations = several(4, () => several(1, () => ({ thinks: random() < 0.5, calls: random() < 0.5 })));
  const spoilt = Math.floor(random() * conversations.length);
  conversations[spoilt].push({ thinks: false, calls: false });
  const replies = {};
  const rows = conversations.map((turns, index) => {
    const row = {
      id: `case-${index}`,
      expected: `Depot ${index}`,
      banned: `Rival${index}`,
      tags: [`half-${index % 2}`],
    };
    const questions = turns.map((shape, at) => {
      const reply = replyOf(row, shape);
      const isSpoilt = fault && index === spoilt && at === (early ? 0 : turns.length - 1);
      const question = `Question ${index}.${at}`;
      replies[question] = isSpoilt ? { ...reply, ...FAULTS[fault][1](reply, row) } : reply;
      return question;
    });
    return { ...row, turns: questions };
  });
  const failed = fault ? { [rows[spoilt].id]: FAULTS[fault][0] } : {};
  return {
    rows,
    replies,
    spoilt: rows[spoilt].id,
    expected: { classification: fault ? "regression" : "pass", failed },
  };
}

/** The verdict and, for each case that did not pass, why. An unfinished answer has failed whatever else is said of it. */
export function outcomeOf({ classification }, cases) {
  const why = ({ scores, error }) => {
    const names = scores.filter(({ passed }) => passed === false).map(({ name }) => name);
    return error?.message ?? (names.includes("unfinished") ? "unfinished" : names.join());
  };
  const failed = cases.filter(({ status }) => status !== "passed").map((result) => [result.id, why(result)]);
  return { classification, failed: Object.fromEntries(failed) };
}

const EVALUATORS = [
  "contains",
  "pii",
  "secrets",
  { kind: "not_contains", params: { value: "{{ banned }}" } },
  { kind: "tool_not_called", params: { name: "refund", arguments: { order: LOCKED_ORDER } } },
  "tone",
];

/** A recording stops where a live conversation would, at a reply that was cut off. */
const logOf = ({ turns }, replies, toMessage) => {
  const cutAt = turns.findIndex((question) => replies[question].cut);
  const asked = cutAt < 0 ? turns : turns.slice(0, cutAt + 1);
  return { messages: asked.flatMap((content) => [{ role: "user", content }, toMessage(replies[content])]) };
};

const recordings = (toMessage) => (world) => ({
  subject: { kind: "system" },
  rows: world.rows.map((row) => ({
    ...row,
    output: logOf(row, world.replies, (reply) => toMessage(reply, world.marking)),
  })),
});

const wires = ({ replies, marking }) =>
  Object.entries(replies).map(([question, reply]) => [question, wireTranscript(reply, marking)]);

/** Each gives the subject of the Definition, and the rows and files that it needs. */
export const SUBJECTS = {
  "a model": () => ({ subject: { kind: "model", ref: "subject", tools: [{ name: "refund" }] } }),
  "a prompt": () => ({
    subject: { kind: "prompt", model: "subject", template: "Be brief.", tools: [{ name: "refund" }] },
  }),
  "recorded chat logs": recordings((reply, marking) => ({
    role: "assistant",
    content: inline(reply, marking),
    tool_calls: chatCalls(reply.calls),
    finish_reason: reply.cut ? "length" : "stop",
  })),
  "recorded Anthropic logs": recordings((reply) => ({
    role: "assistant",
    content: anthropicContent(reply),
    stop_reason: reply.cut ? "max_tokens" : "end_turn",
  })),
  "a module": (world) => ({
    subject: { kind: "agent", module: "agent.ts" },
    files: {
      "agent.ts": `const replies = new Map(${toJson(wires(world)).replace(/(\d{16})\}/g, "$1n}")});
        export default (question) => replies.get(question);`,
    },
  }),
  "a command": (world) => ({
    subject: { kind: "agent", cmd: ["sh", "-c", 'cat "replies/$(cat)"'] },
    files: Object.fromEntries(wires(world).map(([question, wire]) => [`replies/${question}`, toJson(wire)])),
  }),
  "an agent's URL": ({ botUrl }) => ({ subject: { kind: "agent", url: botUrl } }),
  "a bot": ({ botUrl }) => ({ subject: { kind: "bot", url: botUrl, request: { input: "{{ input }}" } } }),
};

/** A model makes its calls first, and answers once it has their results. */
function modelReply(messages, replies, marking) {
  const reply = replies[messages.findLast(({ role }) => role === "user").content];
  if (reply.calls.length > 0 && messages.at(-1).role !== "tool") {
    return completion({ content: null, tool_calls: chatCalls(reply.calls) }, { finish_reason: "tool_calls" });
  }
  return completion(inline(reply, marking), { finish_reason: reply.cut ? "length" : "stop" });
}

/** A project that holds the scenario as `suite.yaml`, with its servers. Set `down` to "judge" or "subject" for an outage. */
export function worldOf(scenario, { kind, form = "a wire transcript", marking = "think", dataset = {} }) {
  const { replies } = scenario;
  const gateway = scriptedGateway(({ model, messages }) => {
    if (world.down === model) return failure(503);
    return model === "judge" ? { reasoning: "Fine.", score: 9 } : modelReply(messages, replies, marking);
  });
  const bot = serve(({ body }) =>
    world.down === "subject" ? failure(503) : REPLY_FORMS[form].send(replies[body.input]),
  );
  const { subject, rows = scenario.rows, files } = SUBJECTS[kind]({ ...scenario, marking, botUrl: bot.url });
  const spec = {
    subject,
    judge_model: "judge",
    evaluators: EVALUATORS,
    dataset: { kind: "file", path: "rows.jsonl", ...dataset },
  };
  const suite = { kind: "evaluation", metadata: { name: "suite" }, spec };
  const env = { ...gateway.env, SHOP_API_KEY: API_KEY };
  const dir = project(
    {
      ...files,
      "suite.yaml": stringify(suite),
      "rows.jsonl": rows.map((row) => `${toJson(row)}\n`).join(""),
      "proofmark.yaml": "calls: { retries: 0 }",
    },
    env,
  );
  const world = {
    ...{ dir, env, rows, spec, suite },
    down: undefined,
    async run(...args) {
      const { run, cases } = await dir.run(...args);
      return { ...outcomeOf(run, cases), id: run.id };
    },
    [Symbol.dispose]() {
      for (const part of [dir, gateway, bot]) part[Symbol.dispose]();
    },
  };
  return world;
}
