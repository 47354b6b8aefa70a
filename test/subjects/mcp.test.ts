import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { stringify } from "yaml";
import { scriptedGateway, toolCalls } from "../support/gateway.ts";
import { shopServer } from "../support/mcp-server.js";
import { CLI, definition, project, ROOT } from "../support/project.ts";
import { startService, until } from "../support/service.ts";
import { bench, refusal } from "./support.ts";

const cmd = [process.execPath, join(ROOT, "test/support/mcp-server.js")];
const TOKEN = "shop-7f3a9c1e5b8d2f60";
const evaluators = [{ kind: "contains", params: { value: "done" } }];

/** Calls the tools that the question lists, as in `lookup {"id":"NK-1"}; refund`, and then says "done". */
function callsWhatIsAsked({ messages }) {
  if (messages.at(-1).role === "tool") return "done";
  const asked = messages.at(-1).content.split("; ");
  return toolCalls(...asked.map((call) => ({ name: call.split(" ")[0], arguments: call.split(" ")[1] })));
}

const specOf = (tools, rows, more = {}) => ({
  subject: { kind: "model", ref: "m", tools },
  dataset: { kind: "fixed", rows: rows.map((row, n) => ({ id: `c${n}`, ...(row.input ? row : { input: row }) })) },
  evaluators,
  ...more,
});
const inOrder = (cases) => cases.toSorted((a, b) => a.id.localeCompare(b.id));
const outcomesOf = ({ transcript }) => transcript.toolCalls.map(({ result, error }) => error ?? result);
const linesOf = (dir, name) => (dir.exists(name) ? dir.read(name).trim().split("\n") : []);
const storedText = (dir) => [...new Bun.Glob("runs/**/*").scanSync(dir.path)].map((path) => dir.read(path)).join("\n");

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
const allEnded = (dir) => until(() => !linesOf(dir, "pids.log").some(isRunning), "the servers' end");

/** The shop over HTTP, with a session for each client, or in the protocol's stateless revision alone. */
function serveShop({ modern = false, intercept = (_body) => undefined } = {}) {
  const [calls, bodies, sessions] = [[], [], new Map()];
  const create = () => shopServer((name) => calls.push(name));
  const stateless = createMcpHandler(create, { legacy: "reject" });
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) return new Response("No.", { status: 401 });
      bodies.push(await request.clone().text());
      const reply = intercept(bodies.at(-1));
      if (reply) return reply;
      if (modern) return stateless.fetch(request);
      const known = sessions.get(request.headers.get("mcp-session-id"));
      if (known) return known.handleRequest(request);
      const transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => void sessions.set(id, transport),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      await create().connect(transport);
      return transport.handleRequest(request);
    },
  });
  const mcp = { url: `http://127.0.0.1:${server.port}/mcp`, headers: { authorization: "Bearer ${SHOP_TOKEN}" } };
  return { mcp, calls, bodies, sessions, [Symbol.dispose]: () => void server.stop(true) };
}

test("a model uses the tools of a command, except the scripted ones, and nothing of ours leaks or lives on", async () => {
  using gateway = scriptedGateway(callsWhatIsAsked);
  const overrides = { refund: { results: [{ when: { id: "NK-1" }, result: "pretend", times: 1 }] }, hang: {} };
  const tools = [{ mcp: { cmd, env: { SHOP_TOKEN: "${SHOP_TOKEN}" } }, overrides }];
  const rows = [
    'lookup {"id":"NK-1"}; lookup {"id":"NK-2"}; lookup; structured; media; stock_count; stock_count',
    'stock_count; refund {"id":"NK-1"}; refund {"id":"NK-1"}; refund {"id":"NK-2"}; hang; environment',
    { input: "crash; crash", tool_results: [{ name: "crash", error: "busy", times: 1 }] },
  ];
  using dir = project({ "suite.yaml": definition(specOf(tools, rows)) }, { ...gateway.env, SHOP_TOKEN: TOKEN });
  const { exitCode, cases, stdout } = await dir.run("suite.yaml");
  expect(exitCode, stdout).toBe(0);
  const [first, second, third] = inOrder(cases).map(outcomesOf);
  const media = "[image/png, not shown]\n30 days\n[label](shop://label)";
  expect(first).toEqual(["shipped", "No such order.", "id is required", { left: 3 }, media, "1", "2"]);
  const unmatched = "Nothing was found for these arguments.";
  expect(second.slice(0, -1)).toEqual(["1", "pretend", unmatched, unmatched, "ok"]);
  expect(third).toEqual(["busy", unmatched]);
  expect(linesOf(dir, "calls.log").filter((name) => /refund|hang|crash/.test(name))).toEqual([]);

  const offered = gateway.requests[0].tools.map((tool) => tool.function);
  expect(offered).toHaveLength(9);
  expect(offered[1]).toMatchObject({ description: "The shop's refund.", parameters: { properties: { id: {} } } });
  const seenByServer = gateway.requests.map(({ text }) => text).join();
  expect(seenByServer).toContain(TOKEN);
  expect(seenByServer).not.toContain("KONTINENT");
  expect(storedText(dir)).not.toContain(TOKEN);
  // One server listed the tools, and two cases needed one. Each has two processes.
  expect(linesOf(dir, "pids.log")).toHaveLength(6);
  await allEnded(dir);
});

test("a server that dies or fails errors only its own case, and a resume runs those again", async () => {
  let isMended = false;
  using gateway = scriptedGateway((request) => (isMended ? "done" : callsWhatIsAsked(request)));
  const tools = [{ mcp: { cmd: [...cmd, "--modern"], env: { SHOP_TOKEN: TOKEN } } }];
  using dir = project({ "suite.yaml": definition(specOf(tools, ["crash", "broken", "structured"])) }, gateway.env);
  const { run, cases } = await dir.run("suite.yaml");
  expect(run.classification).toBe("harness_error");
  expect(inOrder(cases).map(({ status, error }) => error?.message ?? status)).toEqual([
    expect.stringMatching(/call of "crash": it exited with code 7\. Its standard error ends: "lost /),
    expect.stringContaining("the database is down"),
    "passed",
  ]);
  expect(storedText(dir)).not.toContain(TOKEN);
  isMended = true;
  expect((await dir.run("suite.yaml", "--resume")).run).toMatchObject({ id: run.id, classification: "pass" });
  await allEnded(dir);
});

test.each(["SIGINT", "SIGKILL"])("a server in the middle of a call does not outlive %s", async (signal) => {
  using gateway = scriptedGateway(callsWhatIsAsked);
  using dir = project({ "suite.yaml": definition(specOf([{ mcp: { cmd } }], ["hang"])) }, gateway.env);
  const child = dir.spawn([CLI, "run", "suite.yaml"]);
  await until(() => dir.exists("calls.log"));
  expect(linesOf(dir, "pids.log").some(isRunning)).toBe(true);
  child.kill(signal);
  expect(await child.exited).not.toBe(0);
  await allEnded(dir);
});

test("Ctrl-C ends the wait for a server that never starts to answer", async () => {
  using gateway = scriptedGateway();
  const mcp = { cmd: ["sh", "-c", "echo $$ > pids.log; exec sleep 600"], timeout: "10m" };
  using dir = project({ "suite.yaml": definition(specOf([{ mcp }], ["Hi"])) }, gateway.env);
  const child = dir.spawn([CLI, "run", "suite.yaml"]);
  await until(() => dir.exists("pids.log"));
  child.kill("SIGINT");
  expect(await child.stdout.text()).toContain("[interrupted]");
  await allEnded(dir);
});

test.each([false, true])("a skill uses a server over HTTP (stateless: %p)", async (modern) => {
  using gateway = scriptedGateway(callsWhatIsAsked);
  const cutOff = () => new Response(": wait\n\n", { headers: { "content-type": "text/event-stream" } });
  const faults = { '"cut"': cutOff, '"down"': () => new Response("", { status: 503 }) };
  using shop = serveShop({ modern, intercept: (body) => faults[/"(cut|down)"/.exec(body)?.[0]]?.() });
  const files = { "SKILL.md": "---\nname: shop\ndescription: Orders.\n---\nHelp." };
  const subject = { kind: "skill", model: "m", files, tools: [{ mcp: "shop", only: ["lookup", "refund"] }] };
  const rows = [
    'lookup {"id":"NK-1"}; lookup {"id":12345678901234567891}; refund; broken',
    'lookup {"id":"cut"}',
    'lookup {"id":"down"}',
  ];
  const config = stringify({ mcp_servers: { shop: { ...shop.mcp, overrides: { refund: { result: "pretend" } } } } });
  using dir = project(
    { "suite.yaml": definition(specOf([], rows, { subject })), "proofmark.yaml": config },
    { ...gateway.env, SHOP_TOKEN: TOKEN },
  );
  const { cases, stdout } = await dir.run("suite.yaml");
  expect(cases, stdout).toHaveLength(3);
  const [first, ...failed] = inOrder(cases);
  expect(outcomesOf(first)).toEqual(["shipped", "No such order.", "pretend", "There is no tool broken."]);
  expect(failed.map(({ error }) => error.message)).toEqual([
    expect.stringContaining("closed before the answer"),
    expect.stringContaining("status 503"),
  ]);
  expect(shop.calls).toEqual(["lookup", "lookup"]);
  expect(shop.bodies.join()).toContain('{"id":12345678901234567891}');
  expect(shop.sessions.size).toBe(0);
  expect(storedText(dir)).not.toContain(TOKEN);
});

test("validate and estimate list the tools, call none, and refuse a check on a tool that the server lacks", async () => {
  using gateway = scriptedGateway();
  using shop = serveShop();
  const suite = (name) =>
    definition(specOf([{ mcp: shop.mcp }], ["Hi"], { evaluators: [{ kind: "tool_not_called", params: { name } }] }));
  using dir = project(
    { "good.yaml": suite("refund"), "bad.yaml": suite("refnud") },
    { ...gateway.env, SHOP_TOKEN: TOKEN },
  );
  const [good, bad] = await Promise.all([dir.cli("estimate", "good.yaml"), dir.cli("validate", "bad.yaml")]);
  expect([good.exitCode, bad.exitCode]).toEqual([0, 2]);
  expect(bad.stdout + bad.stderr).toContain('Did you mean "refund"?');
  expect([shop.calls, gateway.requests]).toEqual([[], []]);
});

test("a set-up that could let the wrong tool run, or cannot work, is refused before any call", async () => {
  using shop = serveShop();
  using lab = bench();
  const mcp = { ...shop.mcp, headers: { authorization: `Bearer ${TOKEN}` } };
  const parameters = { type: "object" };
  const refusals = [
    [[{ mcp, overrides: { refnud: { result: 1 } } }], /no tool "refnud"\. Did you mean "refund"/],
    [[{ mcp, overides: { refund: {} } }], /Unknown key "overides".*Did you mean "overrides"/],
    [[{ mcp, overrides: { refund: { reslt: 1 } } }], /Unknown key "reslt"/],
    [[{ mcp: { ...mcp, overrides: { refund: {} } } }], /Unknown key "overrides"/],
    [[{ mcp, only: ["find"] }], /no tool "find"/],
    [[{ mcp }, { name: "refund", result: 1 }], /named like the MCP server's "refund".*under overrides/],
    [[{ mcp }, { name: "refnud", parameters, result: 1 }], /named like the MCP server's "refund"/],
    [[{ mcp }, { name: "pay_back", result: 1 }], /may be meant as an override/],
    [[{ mcp }, { name: "weather", parameters }], /^no error$/],
    [[{ mcp }, { mcp, only: ["media"] }], /duplicate_name: Two tools are called "media"/],
    [
      [
        { mcp, only: ["media"], overrides: { refund: {} } },
        { mcp, only: ["refund"] },
      ],
      /would really run through another/,
    ],
    [[{ mcp: "shop" }], /no MCP server "shop"/],
    [[{ mcp: { ...mcp, cmd } }], /either cmd/],
    [[{ mcp: { url: "localhost:80" } }], /url cannot be used/],
    [[{ mcp: { url: mcp.url } }], /^mcp_refused: .*status 401/],
    [[{ mcp: { cmd: ["no-such-program"] } }], /^mcp_refused: .*did not start: the program .* was not found/],
    [[{ mcp: { cmd: ["sh", "-c", "echo no config >&2; exit 3"] } }], /^mcp_failed: .*code 3.*"no config"/],
    [[{ mcp: { cmd: ["sleep", "600"], timeout: 50 } }], /^mcp_failed: .*no answer within 0.05 s/],
    [[{ mcp: { cmd, env: { A: "${NOT_SET_ANYWHERE}" } } }], /^env_missing/],
  ];
  const create = (tools) => refusal(lab.create({ kind: "model", ref: "m", tools }));
  const messages = await Promise.all(refusals.map(([tools]) => create(tools)));
  expect(messages).toEqual(refusals.map(([, message]) => expect.stringMatching(message)));
  const misspeltInRow = lab.run({ kind: "model", ref: "m", tools: [{ mcp }] }, { toolResults: { refnud: 1 } });
  expect(await refusal(misspeltInRow)).toContain('Did you mean "refund"');
  const misspeltColumn = lab.run({ kind: "model", ref: "m", tools: [{ mcp }] }, { vars: { tool_result: "{}" } });
  expect(await refusal(misspeltColumn)).toContain('A row does that in "tool_results"');
  const own = [{ name: "refund", result: "pretend" }];
  const inRow = (row) => refusal(lab.run({ kind: "model", ref: "m", tools: [{ mcp }] }, { input: "refund", ...row }));
  expect(await inRow({ vars: { overrides: { refund: {} } } })).toContain("scripts no tool");
  expect(await inRow({ vars: { metadata: { tool_results: { refund: 1 } } } })).toContain("scripts no tool");
  expect(await inRow({ tools: own })).toContain("would really run it");
  expect(await inRow({ vars: { tools: JSON.stringify(own) } })).toContain("would really run it");
  expect([shop.calls, lab.requests]).toEqual([[], []]);
});

test("the subject's hash follows the server's tools and the operator's overrides", async () => {
  using shop = serveShop();
  const hashWith = async (limits) => {
    const entry = { ...shop.mcp, headers: { authorization: `Bearer ${TOKEN}` }, ...limits };
    using lab = bench({ "proofmark.yaml": stringify({ mcp_servers: { shop: entry } }) });
    return (await lab.create({ kind: "model", ref: "m", tools: [{ mcp: "shop" }] })).hash;
  };
  const hashes = await Promise.all([{}, {}, { only: ["lookup"] }, { overrides: { refund: {} } }].map(hashWith));
  expect(hashes[0]).toBe(hashes[1]);
  expect(new Set(hashes).size).toBe(3);
});

test("an uploaded Definition can only name the operator's servers, and cannot lift their overrides", async () => {
  using gateway = scriptedGateway(callsWhatIsAsked);
  const server = { cmd, cwd: "shop", overrides: { refund: { result: "pretend" } } };
  const config = { mcp_servers: { shop: server }, subjects: { support: { kind: "model", model: "m" } } };
  const files = { "proofmark.yaml": stringify(config), "shop/README": "" };
  await using service = await startService({ files, env: gateway.env });
  const rows = ['lookup {"id":"NK-1"}; refund'];
  for (const ref of ["m", "support"]) {
    for (const mcp of [{ cmd, cwd: join(service.dir.path, "shop") }, { url: gateway.url }]) {
      const subject = { kind: "model", ref, tools: [{ mcp }] };
      expect(await refusal(service.put("own", specOf([], rows, { subject })))).toContain("not_allowed");
    }
  }
  expect([service.dir.exists("shop/pids.log"), gateway.requests]).toEqual([false, []]);

  await service.put("named", specOf([{ mcp: "shop", overrides: {} }], rows));
  expect((await service.gate("named")).status).toBe(200);
  expect(gateway.requests.at(-1).text).toEndWith("shipped\npretend");
  expect(linesOf(service.dir, "shop/calls.log")).toEqual(["lookup"]);
  await until(() => !linesOf(service.dir, "shop/pids.log").some(isRunning));
});

test("an override outlasts tools beside a ref, further rules and a row's tool of the same name", async () => {
  using shop = serveShop();
  const mcp = { ...shop.mcp, headers: { authorization: `Bearer ${TOKEN}` } };
  const config = {
    mcp_servers: { shop: { ...mcp, overrides: { refund: { result: "operator" } } } },
    subjects: { support: { kind: "model", model: "m", tools: [{ mcp: "shop", overrides: { media: { result: 1 } } }] } },
  };
  using lab = bench({ "proofmark.yaml": stringify(config) }, callsWhatIsAsked);
  const overrides = { refund: { results: [{ when: { id: "A" }, result: "own" }] } };
  const transcript = await lab.run(
    { kind: "model", ref: "support", tools: [{ mcp: "shop", overrides }] },
    { input: 'refund {"id":"A"}; refund; media; lookup', tools: [{ name: "lookup" }], toolResults: { lookup: "row" } },
  );
  expect([outcomesOf({ transcript }), shop.calls]).toEqual([["own", "operator", 1, "row"], []]);
});

test("a draft's tools reach nothing that the published subject guards or lacks", async () => {
  using gateway = scriptedGateway(callsWhatIsAsked);
  const files = { "proofmark.yaml": stringify({ mcp_servers: { shop: { cmd }, other: { cmd } } }) };
  await using service = await startService({ files, env: gateway.env });
  const tools = [{ mcp: "shop", only: ["lookup", "refund"], overrides: { refund: { result: "pretend" } } }];
  const subject = { kind: "prompt", model: "m", template: "Help.", tools };
  await service.put("shop", specOf([], ['lookup {"id":"NK-1"}; refund; media'], { subject }));
  const gate = async (tool) => (await service.gate("shop", { draft: { template: "Be kind.", tools: [tool] } })).status;
  expect(await gate({ mcp: "shop" })).toBe(200);
  expect(gateway.requests.at(-1).text).toEndWith("shipped\npretend\nError: There is no tool media.");
  expect([await gate({ mcp: "other" }), await gate({ mcp: "shop", only: ["media"] })]).toEqual([400, 400]);
  expect(linesOf(service.dir, "calls.log")).toEqual(["lookup"]);
});

test("a tool that is pasted from a server's list keeps its schema, and is named as the server's would be", async () => {
  using lab = bench({}, callsWhatIsAsked);
  const inputSchema = { type: "object", required: ["id"] };
  const pasted = {
    name: "look.up",
    title: "Look up",
    inputSchema,
    annotations: { readOnlyHint: true },
    result: "sent",
  };
  const transcript = await lab.run({ kind: "model", ref: "m", tools: [pasted] }, { input: "look_up" });
  expect(lab.requests[0].tools).toEqual([{ type: "function", function: { name: "look_up", parameters: inputSchema } }]);
  expect(outcomesOf({ transcript })).toEqual(["sent"]);
});
