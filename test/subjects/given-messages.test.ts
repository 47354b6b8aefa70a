// A row's conversation so far, from the file to each kind of subject and to the judge.
import { describe, expect, test } from "bun:test";
import { readFile, readRows, refusal } from "../datasets/read.ts";
import { scriptedGateway, toolCalls } from "../support/gateway.ts";
import { definition, jsonl, project } from "../support/project.ts";
import { bench, evaluate, serve } from "./support.ts";

const [system, user, assistant] = ["system", "user", "assistant"].map((role) => (content, more = {}) => ({
  role,
  content,
  ...more,
}));
const SO_FAR = [system("Be brief."), user("I am Ada."), assistant("Sorry, hello Ada."), user("Who am I?")];
const LINE = { messages: [...SO_FAR, assistant("Lovelace")] };
const CALL = { id: "call12345", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } };
const TOOLS = [{ type: "function", function: { name: "weather", parameters: { type: "object" } } }];
const CALLED = [
  user("Is it cold?"),
  assistant(null, { tool_calls: [CALL] }),
  { role: "tool", tool_call_id: CALL.id, content: "-3" },
];
const IMAGE = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
const NO_APOLOGY = { kind: "not_contains", params: { value: "Sorry" } };

const run = (subject, rows, { files = {}, ...more } = {}) =>
  evaluate({
    subject,
    dataset: { kind: "file", path: "a.jsonl" },
    files: { "a.jsonl": jsonl(rows), ...files },
    evaluators: [{ kind: "contains" }, NO_APOLOGY],
    ...more,
  });

describe("a row", () => {
  test("has the same case and id however its conversation is written", async () => {
    const python = JSON.stringify(LINE.messages).replaceAll('"', "'");
    const from = { system: "system", user: "human", assistant: "gpt" };
    const forms = await Promise.all([
      readRows([LINE]),
      readRows([{ input: LINE.messages }]),
      readRows([{ input: SO_FAR, expected: [assistant("Lovelace")] }]),
      readRows([{ messages: JSON.stringify(LINE.messages), tools: null }]),
      readRows([
        { messages: LINE.messages.map(({ role, content }) => ({ content: [{ type: "text", text: content }], role })) },
      ]),
      readRows([{ messages: LINE.messages.map(({ role, content }) => ({ from: from[role], value: content })) }]),
      readRows([{ messages: [...LINE.messages, user("Sure?"), assistant("No", { weight: 0 })] }]),
      readRows([{ input: { messages: SO_FAR }, preferred_output: [assistant("Lovelace")], non_preferred_output: [] }]),
      readFile("a.csv", `Messages\n"${python}"`),
      readFile("a.csv", `chat\n"${python}"`, { columns: { input: "chat" } }),
    ]);
    // A list of plain messages has the id that its JSON has as an input, which stored baselines hold.
    const [{ id }] = await readRows([{ input: JSON.stringify(SO_FAR) }]);
    for (const [{ at, mapped, ...found }] of forms) {
      expect(found).toEqual({ id, input: "Who am I?", messages: SO_FAR, expected: "Lovelace", vars: {}, tags: [] });
    }
  });

  test("keeps its own expected value, and goes on with its input or turns", async () => {
    const earlier = SO_FAR.slice(0, -1);
    const cases = await readRows([
      { ...LINE, expected: "Ada" },
      { messages: earlier, input: "Who am I?" },
      { messages: earlier, turns: ["Who am I?", "Thanks"] },
      { ...LINE, input: "Who am I?", output: "Lovelace" },
    ]);
    expect(cases.map(({ messages, expected }) => [messages, expected])).toEqual(
      ["Ada", undefined, undefined, undefined].map((expected) => [SO_FAR, expected]),
    );
  });

  test("reads an MCP server's tools, and drops the nulls that a table pads them with", async () => {
    const city = { type: "string", default: null };
    const inputSchema = { type: "object", properties: { city: { ...city, enum: null }, day: null } };
    const [{ tools }] = await readRows([{ ...LINE, tools: [{ name: "weather", inputSchema }] }]);
    expect(tools).toEqual([{ name: "weather", parameters: { type: "object", properties: { city } } }]);
  });

  test("reads Anthropic's calls and results", async () => {
    const messages = [
      user("Is it cold?"),
      assistant([{ type: "tool_use", id: CALL.id, name: "weather", input: { city: "Oslo" } }]),
      user([{ type: "tool_result", tool_use_id: CALL.id, content: "-3" }]),
    ];
    const [found] = await readRows([{ system: "Be brief.", messages }]);
    expect(found.messages).toEqual([SO_FAR[0], ...CALLED.with(1, assistant("", { tool_calls: [CALL] }))]);
  });

  test("that only looks like a conversation is left alone, and a broken one is refused", async () => {
    const rows = [
      { input: [{ role: "user", name: "Ada" }] },
      { input: JSON.stringify(SO_FAR) },
      { input: "q", messages: 3 },
    ];
    expect((await readRows(rows)).map(({ messages }) => messages)).toEqual([undefined, undefined, undefined]);
    expect(await refusal(readRows([{ messages: [user("a"), { role: "asistant" }] }]))).toContain(
      'role cannot be "asistant"',
    );
    expect(await refusal(readRows([{ messages: [system("a")] }]))).toContain("a message from the user");
  });
});

describe("a model", () => {
  test.each([
    [{ kind: "model", ref: "m" }, SO_FAR],
    [{ kind: "model", ref: "m", system: "Be kind." }, SO_FAR.with(0, system("Be kind.\n\nBe brief."))],
    [{ kind: "prompt", model: "m", template: "Q: {{ input }}" }, SO_FAR.with(3, user("Q: Who am I?"))],
    [
      { kind: "prompt", model: "m", template: "{% for m in messages %}{{ m.content }}|{% endfor %}" },
      [user("Be brief.|I am Ada.|Sorry, hello Ada.|Who am I?|")],
    ],
  ])("%j is sent the conversation, and never the answer", async (subject, messages) => {
    using gateway = scriptedGateway(() => "Ada Lovelace");
    const { exitCode } = await run(subject, [LINE], { env: gateway.env });
    expect([exitCode, gateway.requests.map((request) => request.messages)]).toEqual([0, [messages]]);
  });

  test("is offered the row's tools, and its call is the answer", async () => {
    using gateway = scriptedGateway(({ text }) =>
      toolCalls({ name: "weather", arguments: { city: text.includes("cold") ? "Oslo" : "Rome" } }),
    );
    const rows = ["Is it cold?", "Is it warm?"].map((id) => ({ id, messages: [user(id), CALLED[1]], tools: TOOLS }));
    const { cases } = await run({ kind: "model", ref: "m" }, rows, {
      env: gateway.env,
      evaluators: [{ kind: "tool_trajectory" }],
    });
    expect(cases.map(({ id, status }) => `${id} ${status}`).sort()).toEqual([
      "Is it cold? passed",
      "Is it warm? failed",
    ]);
    expect(gateway.requests.map(({ tools }) => tools)).toEqual([TOOLS, TOOLS]);
  });

  test("goes on from a tool's result, and the given call is not its own", async () => {
    using gateway = scriptedGateway(() => "Yes");
    const rows = [{ messages: [...CALLED, assistant("Yes")], tools: TOOLS }];
    const { exitCode, transcripts } = await run({ kind: "model", ref: "m" }, rows, { env: gateway.env });
    expect([exitCode, gateway.requests[0].messages, transcripts[0].toolCalls]).toEqual([0, CALLED, []]);
  });

  test("takes further turns and images, and a linked image only from a trusted Definition", async () => {
    using subjects = bench({}, () => "Fine");
    const messages = [user([{ type: "text", text: "Look" }, IMAGE]), assistant("A cat"), user("Whose?")];
    const [row] = await readRows([{ messages, turns: ["Thanks"] }]);
    await subjects.run({ kind: "model", ref: "m" }, row);
    expect(subjects.requests.map((request) => request.messages)).toEqual([
      messages,
      [...messages, assistant("Fine"), user("Thanks")],
    ]);
    const [linked] = await readRows([
      { messages: [user([{ ...IMAGE, image_url: { url: "https://example.com/a.png" } }])] },
    ]);
    expect(await refusal(subjects.run({ kind: "model", ref: "m" }, linked, {}, { trusted: false }))).toContain(
      "choose a URL",
    );
  });
});

describe("a bot or an agent", () => {
  test("is sent the messages and tools, and may repeat them in its log", async () => {
    using bot = serve(({ body }) => ({ messages: [...body.messages, assistant("Lovelace")] }));
    const messages = [...CALLED, assistant("Sorry, yes."), user("Who am I?")];
    const { exitCode, transcripts } = await run({ kind: "agent", url: bot.url }, [
      { messages: [...messages, assistant("Lovelace")], tools: TOOLS },
    ]);
    expect(bot.requests[0].body).toMatchObject({
      input: "Who am I?",
      tools: TOOLS,
      messages: messages.with(1, assistant("", { tool_calls: [CALL] })),
    });
    expect(JSON.stringify(bot.requests[0].body)).not.toContain("Lovelace");
    expect([exitCode, transcripts[0].toolCalls, transcripts[0].messages.length]).toEqual([0, [], 2]);
  });

  test("that only repeats them has not answered", async () => {
    using bot = serve(({ body }) => ({ messages: body.messages }));
    const { cases } = await run({ kind: "agent", url: bot.url }, [{ messages: SO_FAR, expected: "Ada" }], {
      evaluators: [{ kind: "contains" }],
    });
    expect(cases).toMatchObject([{ status: "failed", transcript: { completed: false } }]);
  });

  test("in a module or a command gets them too", async () => {
    const files = { "agent.ts": "export default (input, { messages }) => `${input} ${messages.length}`;" };
    const inModule = await run({ kind: "agent", module: "agent.ts" }, [LINE], { files });
    expect(inModule.transcripts[0].finalText).toBe("Who am I? 4");
    const inCommand = await run({ kind: "agent", cmd: ["sh", "-c", `printf '{"value":%s}' "$AGENT_MESSAGES"`] }, [
      LINE,
    ]);
    expect(JSON.parse(inCommand.transcripts[0].finalText)).toEqual(SO_FAR);
  });

  test("must have a request that carries them", async () => {
    using bot = serve(() => ({ text: "Lovelace", id: "s" }));
    const subject = (request) => ({
      kind: "bot",
      url: bot.url,
      request,
      response: { text: "$.text", session: "$.id" },
    });
    expect((await run(subject({ q: "{{ input }}" }), [LINE])).reasons).toContain("which the bot's request never sends");
    const { exitCode } = await run(subject({ q: "{{ input }}", before: "{{ history }}" }), [LINE]);
    expect([exitCode, bot.requests.map(({ body }) => body)]).toEqual([
      0,
      [{ q: "Who am I?", before: SO_FAR.slice(0, -1) }],
    ]);
  });
});

test.each([
  ["text", "Yes"],
  ["a whole log", { messages: [...SO_FAR, assistant("Ada."), ...CALLED, assistant("Yes")] }],
])("a judge reads the conversation once and in order, when the output is %s", async (_, output) => {
  using gateway = scriptedGateway(() => ({ reasoning: "Fine.", score: 9 }));
  const rows = [{ messages: [...SO_FAR, assistant("Ada."), ...CALLED], output }];
  await run({ kind: "system" }, rows, {
    env: gateway.env,
    judge_model: "judge",
    evaluators: [{ kind: "rubric", params: { criteria: "Right." } }],
  });
  const blocks = [...gateway.requests[0].messages[1].content.matchAll(/<(\w+)-\w+>\n(.*)\n<\//g)];
  expect(blocks.map(([, label, text]) => `${label}: ${text}`)).toEqual([
    ...[...SO_FAR, assistant("Ada."), CALLED[0]].map(({ role, content }) => `${role}: ${content}`),
    'tool_call: weather({"city":"Oslo"})',
    "tool_result: -3",
    "answer: Yes",
  ]);
});

test("a check on the input reads each of the user's messages", async () => {
  const evaluators = [{ kind: "not_contains", params: { value: "I am Ada", target: "input" } }];
  expect((await run({ kind: "system" }, [{ messages: SO_FAR, output: "Ada" }], { evaluators })).exitCode).toBe(1);
});

test("a result and its reports show the whole conversation", async () => {
  using dir = project({
    "a.jsonl": jsonl([
      { id: "long", messages: [user("I am <Ada>."), assistant("Hello."), ...CALLED], output: "Sorry" },
      { id: "short", messages: [user("Hi")], output: "Hello" },
    ]),
    "suite.yaml": definition({
      subject: { kind: "system" },
      dataset: { kind: "file", path: "a.jsonl" },
      evaluators: [NO_APOLOGY],
    }),
  });
  const { cases } = await dir.run("suite.yaml", "--html", "report.html", "--markdown", "report.md");
  const called = [CALLED[0], assistant('weather({"city":"Oslo"})'), { role: "tool", content: "-3" }];
  expect(Object.fromEntries(cases.map(({ id, conversation }) => [id, conversation]))).toEqual({
    long: [user("I am <Ada>."), assistant("Hello."), ...called],
  });
  expect(dir.read("report.html")).toContain("I am &lt;Ada&gt;.");
  expect(dir.read("report.md")).toMatch(/before.*assistant: Hello.*input.*Is it cold.*then.*Oslo.*tool: -3/s);
});
