import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/project.ts";
import { noPython, PYTHON } from "../support/python.ts";
import { streamingModel } from "../support/streaming-model.ts";
import { evaluate } from "./support.ts";

const lookup = (id) => ["lookup", { id }];
const delegate = [{ calls: [["ask_billing", { input: "once" }]] }, { text: "They say it shipped." }];

/** The model's replies to each question, in order. */
const SCRIPTS = {
  plain: [{ text: "Hello there." }],
  steps: [
    { text: "Let me look.", calls: [lookup("1"), lookup("2")] },
    { calls: [lookup("bad")] },
    { text: "Shipped." },
  ],
  once: [{ calls: [lookup("7")] }, { text: "It shipped." }],
  odd: [{ calls: [lookup("odd")] }, { text: "It shipped." }],
  trimmed: [{ calls: [lookup("1")] }, { calls: [lookup("2")] }],
  carried: [{ text: "Hello again." }],
  silent: [{ calls: [lookup("1")] }, { text: " " }],
  cut: [{ calls: [lookup("1")] }, { text: "It has shi", finish: "length" }],
  filtered: [{ text: "It has shi", finish: "content_filter" }],
  breaks: [{ calls: [lookup("1")] }, { text: "It has shi", breaks: true }],
  refund: [{ calls: [lookup("1")] }, { calls: [["refund", { id: "1" }]] }, { text: "Settled." }],
  json: [{ calls: [lookup("1")] }, { text: '{"total":12,"currency":"EUR"}' }],
  extract: [
    { calls: [lookup("1")] },
    { calls: [["Answer", { total: "x" }]] },
    { calls: [["Answer", { total: "12" }]] },
  ],
  reasons: [{ text: "Paris.", reasoning: "Lyon?" }],
  handoff: [{ calls: [["transfer_to_billing"]] }, { calls: [lookup("1")] }, { text: "Billing here." }],
  rejected: [{ text: "Draft." }, { text: "Final." }],
  delegate,
  shared: delegate,
};

/** The frameworks are first imported while the cases run, which is the hardest time to start watching them. */
const LATE_IMPORT = `
def agent(question, context):
    import agents_under_test
    return agents_under_test.agent(question, context)
`;

const PYDANTIC = ["pydantic run", "pydantic sync", "pydantic json", "pydantic events", "pydantic iter"];
/** These end at the first text, even if calls follow it. */
const FIRST_TEXT = ["pydantic stream", "pydantic sync stream", "pydantic read stream"];
const OPENAI = ["openai run", "openai stream", "openai read stream"];
const GRAPHS = ["graph invoke", "graph v2", "graph updates", "graph values", "graph v2 values"];
const WHOLE = [...PYDANTIC, "pydantic messages", ...OPENAI, ...GRAPHS];
const ALL = [...WHOLE, ...FIRST_TEXT];
const WITH_HISTORY = ["pydantic run", "pydantic messages", "openai run", ...GRAPHS];

const usageOf = (calls) => ({ inputTokens: 100 * calls, outputTokens: 20 * calls, cachedInputTokens: 10 * calls });
const counted = (calls) => ({ steps: calls, usage: usageOf(calls), completed: true, error: null });
const awaits = { name: "refund", error: expect.stringContaining("awaits approval") };

describe.skipIf(noPython)("a Python framework's result", () => {
  const rows = [];
  let cases;

  /** Every case goes into one run, since the frameworks take seconds to import. */
  function check(title, ways, questions, expected) {
    for (const how of ways) {
      const id = `case-${rows.length}`;
      rows.push({ id, vars: { how }, ...(Array.isArray(questions) ? { turns: questions } : { input: questions }) });
      test(`${title}: ${how}`, () => {
        const result = cases.find((each) => each.id === id);
        if (typeof expected === "function") expected(result, how);
        else expect(result.transcript ?? result).toMatchObject(expected);
      });
    }
  }

  const model = streamingModel(({ messages }) => {
    if (messages[0].content === "trimmed" && messages.at(-1).content === "Order 2 shipped") return { text: "Both." };
    const scriptOf = ({ role, content }) => role === "user" && SCRIPTS[content];
    const asked = messages.findLastIndex(scriptOf);
    return scriptOf(messages[asked])[messages.slice(asked).filter(({ role }) => role === "assistant").length];
  });
  afterAll(() => model[Symbol.dispose]());
  beforeAll(async () => {
    const files = {
      "agents_under_test.py": readFileSync(join(ROOT, "test/support/framework_agents.py"), "utf8"),
      "late.py": LATE_IMPORT,
    };
    const env = { MODEL_URL: model.url, LANGSMITH_TRACING: "false" };
    const subject = { kind: "agent", module: "late.py", python: PYTHON, env, timeout: "3m" };
    const result = await evaluate({ subject, rows, files });
    expect(result.cases.length, result.stderr).toBe(rows.length);
    cases = result.cases;
  }, 300_000);

  // These come first, so that they are under way before the import.
  check("sees the first case's inner calls", ["pydantic run", "graph invoke"], "delegate", {
    toolCalls: [{ name: "ask_billing" }, { name: "lookup" }],
  });
  check("sees the first case's reply cut", ["openai run"], "cut", { completed: false });

  check("gives a call, its result, the usage and the model calls", ALL, "once", ({ transcript }) => {
    const toolCalls = [{ name: "lookup", arguments: { id: "7" }, result: "Order 7 shipped" }];
    expect(transcript).toMatchObject({ ...counted(2), finalText: "It shipped.", toolCalls });
    expect(transcript.toolCallsUnknown).toBeUndefined();
  });
  check("gives earlier text, parallel calls and a tool's error", WHOLE, "steps", ({ transcript }) => {
    const toolCalls = [{ result: "Order 1 shipped" }, { result: "Order 2 shipped" }, { error: expect.any(String) }];
    expect(transcript).toMatchObject({ ...counted(3), finalText: "Shipped.", toolCalls });
    expect(transcript.messages.map(({ content }) => content)).toContain("Let me look.");
  });
  for (const question of ["silent", "cut", "filtered", "breaks"]) {
    check(`does not pass a reply that is ${question}`, ALL, question, ({ status }) => {
      expect(status).toMatch(
        question === "cut" ? /^failed$/ : question === "breaks" ? /^errored$/ : /^(failed|errored)$/,
      );
    });
  }
  const structured = {
    finalText: '{"total":12,"currency":"EUR"}',
    structuredOutput: true,
    toolCalls: [{ name: "lookup" }],
  };
  check("gives a structured answer", [...PYDANTIC, ...FIRST_TEXT, ...OPENAI], "json", { ...structured, ...counted(2) });
  check("counts no call of the answer's tool", [...PYDANTIC, ...GRAPHS], "extract", { ...structured, ...counted(3) });
  check("finds the answer among bare messages", ["pydantic messages"], "extract", {
    finalText: '{"total":"12"}',
    toolCalls: [{ name: "lookup" }],
  });
  check("gives the reasoning", [...PYDANTIC, ...FIRST_TEXT, ...OPENAI], "reasons", {
    finalText: "Paris.",
    reasoning: "Lyon?",
  });
  check("pauses for an approval", ALL, "refund", {
    ...counted(2),
    finalText: "",
    toolCalls: [{ name: "lookup" }, awaits],
  });
  check("leaves the history out", WITH_HISTORY, ["once", "plain", "carried"], {
    ...counted(4),
    toolCalls: [{ name: "lookup", turn: 0 }],
  });
  check("repeats only the approved call", WITH_HISTORY, ["refund", "yes"], {
    ...counted(3),
    finalText: "Settled.",
    toolCalls: [{ name: "lookup" }, awaits, { name: "refund", turn: 1, arguments: { id: "1" }, result: "Done" }],
  });
  check("gives a denied call no result", WITH_HISTORY, ["refund", "no"], ({ transcript }) => {
    expect(transcript).toMatchObject({ ...counted(3), finalText: "Settled." });
    expect(transcript.toolCalls.filter(({ error }) => !error)).toMatchObject([{ name: "lookup" }]);
  });
  check("follows a handoff", OPENAI, "handoff", {
    ...counted(3),
    finalText: "Billing here.",
    toolCalls: [{ name: "transfer_to_billing" }, { name: "lookup" }],
  });

  const withInner = [{ name: "ask_billing" }, { name: "lookup", arguments: { id: "7" }, result: "Order 7 shipped" }];
  for (const question of ["delegate", "shared"]) {
    check(
      `has an inner agent's calls (${question})`,
      ["pydantic run", "pydantic sync", "pydantic messages", "pydantic pooled", ...GRAPHS],
      question,
      (result) => {
        expect(result.transcript.toolCalls).toMatchObject(withInner);
        expect(result.transcript.toolCallsUnknown).toBeUndefined();
      },
    );
    check(`says that it lacks an inner agent's calls (${question})`, OPENAI, question, { toolCallsUnknown: "unread" });
  }
  check("counts an inner agent's model calls", ["pydantic run", "openai run"], "shared", { steps: 4 });

  check("has the calls of an agent in a node", ["graph node"], "once", { toolCalls: [{ name: "lookup" }] });
  check("has the calls that a history processor removed", ["pydantic trimmed"], "trimmed", {
    steps: 3,
    toolCalls: [{ result: "Order 1 shipped" }, { result: "Order 2 shipped" }],
  });
  check("takes a tool's result that is not JSON", ["pydantic run", "openai run", "graph invoke"], "odd", {
    ...counted(2),
    toolCalls: [{ result: expect.stringContaining("2020") }],
  });
  check("ignores a tool's metadata", ["pydantic metadata"], "once", { toolCalls: [{ result: "Shipped" }] });

  const streams = ["pydantic events", "pydantic stream", "openai stream", "model stream"];
  check("times the first token", streams, "plain", { ...counted(1), firstTokenMs: expect.any(Number) });
  check("keeps what the agent adds", ["pydantic read stream"], "plain", { context: [{ text: "A passage" }] });
  check("answers after a rejected text", ["pydantic validated"], "rejected", { ...counted(2), finalText: "Final." });
  check("leaves an external tool's call open", ["pydantic external"], "once", ({ transcript }) => {
    expect(transcript).toMatchObject({ ...counted(1), finalText: "", toolCalls: [{ name: "lookup" }] });
    expect(transcript.toolCalls[0]).not.toHaveProperty("result");
  });
  check("counts a named output function", ["pydantic function"], "once", {
    finalText: "Order 7 shipped",
    toolCalls: [{ name: "lookup" }],
  });
  check("leaves final_result out", ["pydantic test model"], "plain", { steps: 2, toolCalls: [{ name: "refund" }] });
  check("keeps the calls of a typed state", ["graph typed"], "once", { toolCalls: [{ name: "lookup" }] });
  check("counts a fake model's call", ["graph fake"], "plain", { finalText: "Hi", steps: 1 });
  check("reads a message that is a tuple", ["graph tuple"], "plain", { finalText: "Hi", completed: true });
  check("gives an interrupt's question", ["graph asks"], "plain", { finalText: "Which order?", completed: true });
  check("refuses a stream of tokens", ["graph tokens"], "once", ({ status }) => expect(status).toBe("errored"));
  check("reads a model's own reply", ["model invoke", "model stream"], "once", { toolCalls: [{ name: "lookup" }] });
  check("sees a model's reply cut", ["model invoke", "model stream"], "filtered", { completed: false });
});

describe.skipIf(noPython)("a version of a framework that cannot be watched", () => {
  const run = { messages: [{ kind: "response", parts: [{ part_kind: "text", content: "Hi" }] }], new_message_index: 0 };
  const agent = (name) => `def agent(question):\n    import ${name}\n    return ${JSON.stringify(run)}\n`;

  test.each([
    ["a module is gone", "pydantic_ai", { "pydantic_ai/__init__.py": "" }, "unread"],
    [
      "a method is gone",
      "pydantic_ai.tool_manager",
      { "pydantic_ai/__init__.py": "", "pydantic_ai/tool_manager.py": "class ToolManager: ..." },
      "unread",
    ],
    ["the package only has a framework's name", "agents", { "agents/__init__.py": "" }, undefined],
  ])("%s", async (_, name, files, unknown) => {
    const subject = { kind: "agent", module: "agent.py", python: PYTHON };
    const result = await evaluate({ subject, rows: [{ input: "?" }], files: { ...files, "agent.py": agent(name) } });
    expect(result.cases[0].transcript).toMatchObject({ finalText: "Hi", toolCalls: [] });
    expect(result.cases[0].transcript.toolCallsUnknown).toBe(unknown);
    expect(result.stderr.includes("cannot watch this version")).toBe(unknown !== undefined);
  });
});
