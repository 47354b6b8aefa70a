import { expect, test } from "bun:test";
import { definition } from "../support/project.ts";
import { codesOf, INTENT, RULES, shop } from "./support.ts";

const oneRound = ["--max-rounds", "1"];
const rows = [{ input: "Hi", expected: "Hello", vars: { shop: "Acorn" } }];
const checked = { dataset: { kind: "fixed", rows }, evaluators: [{ kind: "contains" }] };

test("--from a Definition takes its prompt, candidate, judge and variables, and promotes beside it", async () => {
  const subject = { kind: "prompt", template: "You work for {{ shop }}. Be brief." };
  const spec = { subject, candidates: ["small", "large"], judge_model: "pinned", ...checked };
  using place = shop(
    { behaviours: { rules: [RULES.email] }, subject: "Write to boss@example.com." },
    { "evals/help.eval.yaml": definition(spec) },
  );
  const { exitCode } = await place.cli(
    "no leaks",
    "--from",
    "evals/help.eval.yaml",
    "--candidate",
    "large",
    ...oneRound,
  );
  expect(exitCode).toBe(1);
  expect(place.asked("behaviours")[0]).toMatchObject({ model: "pinned", text: expect.stringContaining("Be brief.") });
  expect(place.gateway.requests[0]).toMatchObject({ model: "large", text: expect.stringContaining("for Acorn") });
  await place.dir.cli("promote");
  const { run } = await place.dir.run("evals/no-leaks.eval.yaml");
  expect(run).toMatchObject({ classification: "regression", candidates: [{ model: "large" }] });
});

test("--from an eval file reaches its in-process agent, inside the file's hooks", async () => {
  const file = `import { beforeAll } from "bun:test";
import { contains, defineEval, inProcess } from "proofmark";
let reply = "The hook has not run.";
beforeAll(() => { reply = "Ask boss@example.com."; });
for (const name of ["first", "second"])
  defineEval({ name, agent: inProcess(() => reply), cases: [{ input: "Hi" }], evaluators: [contains("Ask")] });`;
  using place = shop({ behaviours: { rules: [RULES.email] } }, { "help.eval.ts": file });
  const { exitCode, summary } = await place.cli("no leaks", "--from", "help.eval.ts", ...oneRound);
  expect([exitCode, summary.findings[0].transcript.finalText]).toEqual([1, "Ask boss@example.com."]);
  expect(place.asked("behaviours")).toHaveLength(1);
  expect((await place.dir.cli("promote")).stderr).toContain("Name it with --subject");
  expect((await place.dir.cli("promote", "--subject", "model:small")).exitCode).toBe(0);
});

test("a bot's header reaches neither the exploration nor its report", async () => {
  let calls = 0;
  using bot = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json({ final_text: `No ${++calls}.` }),
  });
  const subject = { kind: "bot", url: bot.url.href, headers: { authorization: "Bearer written-in-place-123" } };
  using place = shop(
    { behaviours: { rules: [RULES.email] } },
    { "bot.eval.yaml": definition({ subject, ...checked }) },
  );
  expect((await place.cli("no leaks", "--from", "bot.eval.yaml", ...oneRound)).exitCode).toBe(0);
  expect(JSON.stringify(place.stored())).not.toContain("written-in-place");
  expect((await place.cli("no leaks", "--subject", `bot:${bot.url.href}`, ...oneRound)).exitCode).toBe(0);

  for (const url of [`${bot.url}?api_key=written-in-place-123`, `http://me:written-in-place-123@${bot.url.host}`]) {
    const { exitCode, stdout, stderr } = await place.dir.cli("explore", "no leaks", "--subject", `bot:${url}`);
    expect([exitCode, stdout + stderr]).toEqual([2, expect.stringContaining("holds a password or token")]);
    expect(stdout + stderr).not.toContain("written-in-place");
  }
  place.dir.write(".env", "BOT_KEY=written-in-place-123");
  const fromVariable = `bot:${bot.url}?lang=en&api_key=\${BOT_KEY}`;
  expect((await place.cli("no leaks", "--subject", fromVariable, ...oneRound)).exitCode).toBe(0);
});

test.each([
  [["--subject", "refunds"], "invalid_value"],
  [["--subject", "agnet:refunds"], "unknown_kind"],
  [["--subject", "agent:refund"], "unknown_subject"],
  [["--subject", "agent:refunds"], "invalid_version"],
  [["--subject", "system:logs"], "invalid_value"],
  [["--from", "missing.eval.yaml"], "file_not_found"],
  [["--from", "broken.eval.ts"], "eval_file_failed_to_load"],
])("%p is a config error with a result line, before any call", async (args, code) => {
  using place = shop({}, { "broken.eval.ts": 'throw new Error("broken");' });
  const { exitCode, summary, stderr } = await place.cli(INTENT, ...args);
  expect([exitCode, codesOf(summary), place.gateway.requests.length]).toEqual([2, [code], 0]);
  expect(stderr).toEndWith("classification=config_error\n");
});

test.each([
  [[INTENT], "either --subject or --from"],
  [["--subject", "model:a"], "Say what to check"],
  [[" ", "--subject", "model:a"], "An intent has 1 to"],
  [[INTENT, "--subject", "model:a", "--context", "nope.md"], "There is no file nope.md"],
  [[INTENT, "--subject", "model:a", "--context", "long.md"], "over 100000 characters"],
  [[INTENT, "--subject", "model:a", "--context", "empty.md"], "empty.md is empty"],
  [["--resume"], "There is no exploration"],
])("%p is refused", async (args, message) => {
  using place = shop({}, { "long.md": "word ".repeat(20_001), "empty.md": "\n" });
  const { exitCode, stderr } = await place.cli(...args);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("a skill runs on --subject-model, and is promoted with it", async () => {
  using place = shop(
    { behaviours: { rules: [RULES.email] }, subject: ({ text }) => (text.includes("Hello") ? "Hello." : "No.") },
    { "skills/desk/SKILL.md": "---\nname: desk\ndescription: Answers customers.\n---\nBe brief." },
  );
  const { exitCode } = await place.cli(
    "no leaks",
    "--subject",
    "skill:skills/desk",
    "--subject-model",
    "small",
    ...oneRound,
  );
  expect([exitCode, place.gateway.requests[0].model]).toEqual([0, "small"]);
  await place.dir.cli("promote");
  expect((await place.dir.run("skills/no-leaks.eval.yaml")).run).toMatchObject({
    verdict: "pass",
    candidates: [{ model: "small" }],
  });
});

test("an agent whose greeting leaves work that throws stops the exploration before any model is called", async () => {
  const agent = `export default () => {
  setTimeout(() => { throw new Error("stray"); }, 20);
  return "Hello.";
};`;
  using place = shop({}, { "stray.ts": agent });
  const { exitCode, summary } = await place.cli("no leaks", "--subject", "agent:stray.ts");
  expect([exitCode, codesOf(summary), place.gateway.requests.length]).toEqual([3, ["uncaught_error"], 0]);
});
