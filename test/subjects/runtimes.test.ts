// What Node.js and Bun do differently under a subject, each through the command line.
import { describe, expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { RUNTIME } from "../support/project.ts";
import { evaluate, events, serve } from "./support.ts";

const shell = (script, more = {}) => ({ kind: "agent", cmd: ["sh", "-c", script], ...more });
const errorOf = ({ cases, reasons }) =>
  cases[0]?.error ? `${cases[0].error.code}: ${cases[0].error.message}` : reasons;

describe("a command", () => {
  test("can open /dev/stdin, and need not read a long input", async () => {
    const rows = [{ input: "Grüße" }, { input: "x".repeat(1_000_000) }];
    const { transcripts } = await evaluate({
      subject: shell(`echo "{\\"final_text\\": \\"$(head -c 7 /dev/stdin)\\"}"`),
      rows,
    });
    expect(transcripts.map(({ finalText }) => finalText).sort()).toEqual(["Grüße", "xxxxxxx"]);
  });

  test("gets its input when there is no temporary folder", async () => {
    const subject = shell(`echo "{\\"final_text\\": \\"$(cat)\\"}"`);
    const { transcripts } = await evaluate({ subject, env: { TMPDIR: "/no/such/folder" } });
    expect(transcripts[0].finalText).toBe("Hi");
  });

  test.each([
    [{ kind: "agent", cmd: ["no-such-program"] }, /^spawn_failed: .*was not found/],
    [shell("true", { cwd: "nowhere" }), /^spawn_failed: .*was not found/],
    [{ kind: "agent", cmd: ["./suite.yaml"] }, /^spawn_failed: .*not an executable file/],
    [shell("echo oops >&2; exit 7"), /^process_failed: .*exited with code 7.*"oops"/],
    [shell("kill -9 $$"), /^process_failed: .*was ended by SIGKILL/],
    [shell("yes"), /^process_failed: .*wrote more than 32 MiB/],
    [shell("sleep 60 & sleep 60", { timeout: "300ms" }), /^process_failed: .*timed out after 0.3 s/],
  ])("that fails says how (%#)", async (subject, expected) => {
    expect(errorOf(await evaluate({ subject }))).toMatch(expected);
  });

  test("is not waited for once it has ended, though a daemon holds its output open", async () => {
    const started = performance.now();
    const { transcripts } = await evaluate({
      subject: shell(`setsid sleep 25 & sleep 0.2; echo '{"final_text": "ok"}'`),
    });
    expect(transcripts[0].finalText).toBe("ok");
    expect(performance.now() - started).toBeLessThan(20_000);
  });
});

describe(".env", () => {
  test.each([
    ["UTF-8", (text) => text],
    ["UTF-8 with a byte-order mark", (text) => `\uFEFF${text}`],
    ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ])("in %s names the gateway", async (_, encode) => {
    using gateway = scriptedGateway();
    const text = `KONTINENT_BASE_URL=${gateway.url}\r\n# The key\r\nexport KONTINENT_API_KEY="sk-from-file-12345"\r\n`;
    const { exitCode } = await evaluate({ subject: { kind: "model", ref: "m" }, files: { ".env": encode(text) } });
    expect([exitCode, gateway.requests[0].headers.authorization]).toEqual([0, "Bearer sk-from-file-12345"]);
  });

  test("reaches a module and a command, and yields to the environment", async () => {
    const files = {
      ".env": "A=file\nB=file\nC=file\nD=${A}!\n",
      ".env.local": "B=local\n",
      "agent.mjs": 'export default () => ["A", "B", "C", "D"].map((name) => process.env[name]).join(" ");',
    };
    for (const subject of [
      { kind: "agent", module: "agent.mjs" },
      shell(`echo "{\\"final_text\\": \\"$A $B $C $D\\"}"`),
    ]) {
      const { transcripts } = await evaluate({ subject, files, env: { C: "process" } });
      expect(transcripts[0].finalText).toBe("file local process file!");
    }
  });
});

test("an object with hidden state in a function's reply is passed on, not copied empty", async () => {
  const agent = `class Order { #id = 7; toJSON() { return { id: this.#id }; } }
    export default () => ({ finalText: "ok", toolCalls: [{ name: "t", arguments: {
      order: new Order(), url: new URL("https://shop.test/a"), at: new Date(0), bytes: Buffer.from("a"),
    } }] });`;
  const { transcripts } = await evaluate({
    subject: { kind: "agent", module: "agent.ts" },
    files: { "agent.ts": agent },
  });
  expect(transcripts[0].toolCalls[0].arguments).toEqual({
    order: { id: 7 },
    url: "https://shop.test/a",
    at: "1970-01-01T00:00:00.000Z",
    bytes: { type: "Buffer", data: [97] },
  });
});

test("a stream of very many events is read", async () => {
  const token = `data: ${JSON.stringify({ choices: [{ delta: { content: "a" } }], usage: { output_tokens: 1 } })}\n\n`;
  using bot = serve(() => events(token.repeat(140_000), "data: [DONE]\n\n"));
  const { transcripts } = await evaluate({ subject: { kind: "bot", url: bot.url } });
  expect(transcripts[0].finalText).toHaveLength(140_000);
});

test("a reply that nests deeper than the stack is an error of its case alone", async () => {
  const script = `const deep = "[".repeat(200000) + "]".repeat(200000);
    const args = process.argv.at(-1) === "deep" ? deep : "1";
    console.log('{"final_text":"ok","tool_calls":[{"name":"t","arguments":{"a":' + args + "}}]}");`;
  const subject = { kind: "agent", cmd: [RUNTIME, "agent.mjs"], input: "argv" };
  const rows = ["deep", "flat"].map((input) => ({ id: input, input }));
  const result = await evaluate({ subject, rows, files: { "agent.mjs": script } });
  const errors = Object.fromEntries(result.cases.map(({ id, error }) => [id, error?.code]));
  expect(errors).toEqual({ deep: "subject_bad_reply", flat: undefined });
  expect(result.exitCode).not.toBe(0);
});

describe("checking an answer", () => {
  const check = (evaluator, output, env = {}) =>
    evaluate({ subject: { kind: "system" }, evaluators: [evaluator], rows: [{ input: "Hi", output }], env });

  test.each([
    ["backtracks without end", "^(?:(a+)+\\1b|a+c)", `${"a".repeat(50)}c`],
    ["runs out of stack", "^(.|\\n)*c", `${"a".repeat(8_000_000)}c`],
  ])("a pattern that %s is an error, and not the lack of a match", async (_, pattern, output) => {
    const dataset = { kind: "file", path: "rows.jsonl" };
    const evaluators = [{ kind: "matches_regex", params: { pattern }, not: true }];
    const files = { "rows.jsonl": JSON.stringify({ input: "Hi", output }) };
    const { exitCode, reasons } = await evaluate({ subject: { kind: "system" }, dataset, evaluators, files });
    expect([exitCode, reasons]).toEqual([2, expect.stringContaining("regex_gave_up")]);
  });

  test("the complaint about broken JSON shows no part of a secret", async () => {
    const key = "sk-qwzx7k2m9pl4vb8n3hd6";
    const { cases, exitCode } = await check("is_json", `{"a": ${key}, "more": "${"x".repeat(40)}"}`, {
      OPENAI_API_KEY: key,
    });
    expect([exitCode, cases[0].scores[0].comment]).toEqual([1, expect.stringMatching(/^is not JSON: Unexpected/)]);
    expect(JSON.stringify(cases)).not.toContain("qwzx");
  });
});
