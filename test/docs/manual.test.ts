import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { parse } from "yaml";
import { scriptedGateway, toolCalls } from "../support/gateway.ts";
import { project, ROOT, RUNTIME } from "../support/project.ts";
import { noPython3 } from "../support/python3.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const find = (pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)].sort();
const fences = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, text]) => text);
const isDefinition = (text) => /^kind: evaluation$/m.test(text);
const LOCAL_MODEL = "http://127.0.0.1:8080";
const PAGES = ["README.md", ...find("docs/*.md"), ...find("examples/**/*.md")];

test("every Definition in the manual and the examples fits the editors' schema, and a misspelt one does not", () => {
  const fits = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(read("schema/definition.json")));
  const texts = [...PAGES.flatMap((page) => fences(page, "yaml")), ...find("examples/**/*.yaml").map(read)].filter(
    isDefinition,
  );
  expect(texts.length).toBeGreaterThan(20);
  expect(texts.filter((text) => !fits(parse(text)))).toEqual([]);
  expect(fits(parse(fences("README.md", "yaml")[0].replace("criteria", "critera")))).toBe(false);
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

/** A reply for every request in the manual: top marks from a judge, one tool call if offered, and all the right answers. */
function obliging({ response_format, tools, messages }) {
  if (response_format) return instanceOf(response_format.json_schema.schema);
  return tools && messages.at(-1).role === "user"
    ? toolCalls({ name: tools[0].function.name, arguments: { id: "NK-1" } })
    : "Lisbon, Canberra, Paris. Ada's order has shipped, and she has 30 days.";
}

function instanceOf(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.items) return [instanceOf(schema.items)];
  if (!schema.properties) return { string: "Fine.", boolean: true, integer: schema.maximum }[schema.type];
  return Object.fromEntries(Object.entries(schema.properties).map(([key, value]) => [key, instanceOf(value)]));
}

const definitionsOf = (page) => fences(page, "yaml").filter(isDefinition);
const filesOf = (folder) =>
  Object.fromEntries(
    find(`${folder}/**/*`)
      .filter((path) => !path.includes("/runs/"))
      .map((path) => [path.slice(folder.length + 1), read(path)]),
  );

const VERDICTS = {
  "docs/answers.md": ["pass"],
  "docs/datasets.md": ["pass", "pass", "pass"],
  "docs/definitions.md": ["pass"],
  "docs/getting-started.md": ["pass"],
  "docs/judges.md": ["pass"],
  "docs/python.md": ["pass"],
  "docs/rag.md": ["pass"],
  "docs/safety.md": ["pass"],
  "docs/subjects.md": ["pass", "pass", "pass"],
  "docs/tools.md": ["pass"],
  "docs/trajectories.md": ["regression"],
  "docs/workers.md": ["pass"],
};
const NEED_A_BASELINE = ["README.md", "docs/statistics.md"];
const ONLY_VALIDATED = ["docs/drift.md", "docs/explore.md"];
const RUN_WITH_THEIR_EVALUATOR = ["docs/custom-evaluators.md"];

test("no page has a Definition that the tests leave out", () => {
  expect(PAGES.filter((page) => definitionsOf(page).length > 0).sort()).toEqual(
    [...Object.keys(VERDICTS), ...NEED_A_BASELINE, ...ONLY_VALIDATED, ...RUN_WITH_THEIR_EVALUATOR].sort(),
  );
});

async function expectVerdicts(page) {
  using gateway = scriptedGateway(obliging);
  using bot = scriptedGateway(() => Response.json({ reply: "30 days.", sources: [], conversation: "c1" }));
  using dir = project({}, { ...gateway.env, BOT_TOKEN: "bot-token-0123456789" });
  for (const [index, text] of definitionsOf(page).entries()) {
    dir.write(`${index}.eval.yaml`, text.replace("https://bot.example.com", bot.url));
  }
  for (const code of fences(page, "python")) dir.write(/^# (\S+)/.exec(code)?.[1] ?? "unnamed.py", code);
  for (const csv of fences(page, "csv")) dir.write("cases/returns.csv", csv);
  const { runs, stderr } = await dir.run();
  expect(runs.map(({ classification }) => classification)).toEqual(VERDICTS[page]);
  const shown = fences(page, "text").flatMap((text) => text.trim().split("\n"));
  expect(shown.filter((line) => !stderr.includes(line))).toEqual([]);
}

for (const [page, verdicts] of Object.entries(VERDICTS)) {
  const needsPython = ["docs/python.md", "docs/workers.md"].includes(page);
  test.skipIf(needsPython && noPython3)(`the Definitions of ${page} end as ${verdicts}`, () => expectVerdicts(page));
}

test.each(ONLY_VALIDATED)("the Definitions of %s are valid", async (page) => {
  using gateway = scriptedGateway();
  using dir = project(filesOf("examples/refund-assistant"));
  dir.write("proofmark.yaml", dir.read("proofmark.yaml").replace(LOCAL_MODEL, gateway.url));
  for (const [index, text] of definitionsOf(page).entries()) dir.write(`${index}.eval.yaml`, text);
  const { stdout, exitCode } = await dir.cli("validate");
  expect(stdout.match(/ is valid/g)).toHaveLength(definitionsOf(page).length);
  expect(exitCode).toBe(0);
});

test.each(["docs/typescript.md", "docs/custom-evaluators.md"])("the eval file of %s passes both ways", async (page) => {
  using dir = project({ "a.eval.ts": fences(page, "ts").find((text) => text.includes("defineEval(")) });
  expect((await dir.run()).run).toMatchObject({ classification: "pass" });
  expect((await dir.bun(["test", "./a.eval.ts"])).exitCode).toBe(0);
});

test("the calibration of docs/judges.md runs as written", async () => {
  const page = "docs/judges.md";
  using gateway = scriptedGateway(({ text }) => ({ reasoning: "Counted.", score: text.includes("Socks") ? 2 : 9 }));
  using dir = project(
    { "support.eval.yaml": definitionsOf(page)[0], "labels.jsonl": fences(page, "json")[0] },
    gateway.env,
  );
  const [, ...args] = fences(page, "sh")[0]
    .trim()
    .split(/[\s\\]+/);
  expect((await dir.cli(...args)).exitCode).toBe(0);
  expect(gateway.requests).toHaveLength(4);
});

test.each(["judges", "local-model", "prompts", "simulated-user", "skill"])(
  "examples/%s decides every case",
  async (name) => {
    using gateway = scriptedGateway((request) =>
      request.path.endsWith("/embeddings") ? request.input.map(() => [1, 0]) : obliging(request),
    );
    using dir = project(filesOf(`examples/${name}`));
    dir.write("proofmark.yaml", dir.read("proofmark.yaml").replace(LOCAL_MODEL, gateway.url));
    const { runs, exitCode } = await dir.run();
    expect(exitCode).toBeOneOf([0, 1]);
    expect(new Set(runs.flatMap((run) => run.candidates.map(({ cases }) => cases.errored)))).toEqual(new Set([0]));
  },
);

test("examples/bot passes when its model remembers what it is told", async () => {
  using gateway = scriptedGateway(({ text }) => {
    const chunk = JSON.stringify({ choices: [{ delta: { content: text.slice(-250) } }] });
    return new Response(`data: ${chunk}\n\ndata: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } });
  });
  using dir = project();
  await using bot = dir.spawn(
    [join(ROOT, "examples/bot/server.ts")],
    { PORT: "0", OPENAI_BASE_URL: gateway.url },
    RUNTIME,
  );
  const { value: greeting } = await bot.stdout.getReader().read();
  const [url] = Buffer.from(greeting)
    .toString()
    .match(/http\S+/);
  dir.write("bot.eval.yaml", read("examples/bot/bot.eval.yaml").replace("http://127.0.0.1:8787/chat", url));
  expect((await dir.run()).run.candidates[0].cases).toMatchObject({ total: 3, passed: 3 });
});

test("examples/README.md lists every example", () => {
  const listed = [...read("examples/README.md").matchAll(/^\| \[(.+?)\]/gm)].map(([, name]) => name);
  expect(new Set(listed)).toEqual(new Set(find("examples/*/*").map((path) => path.split("/")[1])));
});

test.each(NEED_A_BASELINE)("the Definition of %s passes once it has a baseline", async (page) => {
  using gateway = scriptedGateway(obliging);
  using dir = project(
    {
      "a.yaml": definitionsOf(page)[0],
      "prompts/support.yaml": "model: m\nmessages: [{ role: system, content: Be brief. }]\n",
      "cases.csv": fences("docs/statistics.md", "csv")[0],
    },
    gateway.env,
  );
  expect((await dir.run("a.yaml")).exitCode).toBe(2);
  expect((await dir.cli("baseline", "accept", "a.yaml")).exitCode).toBe(0);
  expect((await dir.run("a.yaml")).exitCode).toBe(0);
});

test.concurrent("the quickstart passes with no key", async () => {
  using dir = project();
  expect((await dir.run(join(ROOT, "examples/quickstart"))).run.candidates[0]).toMatchObject({
    classification: "pass",
    cases: { passed: 4, failed: 1 },
  });
});

test.concurrent("the workflow that init writes is the manual's, and retries an outage alone", async () => {
  using dir = project({
    "package-lock.json": "{}",
    "bin/npx": '#!/bin/sh\necho "$*" >> calls\ncase "$*" in *--resume*) exit 0;; *) exit "$CODE";; esac\n',
  });
  await dir.cli("init");
  const workflow = parse(dir.read("evals/github-actions.yml"));
  expect(workflow).toEqual(parse(fences("docs/ci.md", "yaml")[0]));
  const script = `chmod +x bin/npx; PATH="$PWD/bin:$PATH"\n${workflow.jobs.gate.steps.at(-1).run}`;
  const exitWith = (CODE) =>
    Bun.spawnSync(["bash", "-ec", script], { cwd: dir.path, env: { PATH: process.env.PATH, CODE } }).exitCode;
  expect(["0", "1", "2", "3", "4"].map(exitWith)).toEqual([0, 1, 2, 0, 4]);
});

test.concurrent.each([
  [{ "package-lock.json": "{}" }, ["npm ci"], "npx --no proofmark"],
  [{ "bun.lock": "{}" }, ["bun install --frozen-lockfile"], "bun run proofmark"],
  [{ "yarn.lock": "" }, ["yarn install --frozen-lockfile"], "yarn run proofmark"],
  [{ "pnpm-lock.yaml": "" }, ["pnpm install --frozen-lockfile"], "pnpm exec proofmark"],
  [{ "package.json": '{"packageManager":"yarn@4.5.0"}' }, ["corepack enable && yarn install --immutable"], "yarn run"],
])("in a workspace with %j, init writes a workflow that runs %j", async (files, install, command) => {
  using dir = project(files);
  await dir.cli("init", "packages/bot");
  const scripts = parse(dir.read("packages/bot/evals/github-actions.yml")).jobs.gate.steps.flatMap(
    ({ run }) => run ?? [],
  );
  expect(scripts).toEqual([...install, expect.stringContaining(`gate() { ${command} `)]);
});

test.concurrent.skipIf(noPython3)(
  "the support agent sends the same requests from TypeScript and from Python",
  async () => {
    using gateway = scriptedGateway(({ messages, response_format }) => {
      if (response_format) return { reasoning: "Fine.", score: 8 };
      const order_id = messages[1].content.match(/[A-Z]-\d+/)[0];
      return messages.length === 2
        ? toolCalls({ id: "call12345", name: "lookup_order", arguments: { order_id } })
        : messages.at(-1).content;
    });
    const files = Object.fromEntries(
      ["agent.ts", "agent.py", "shop.json", "support.eval.ts"].map((name) => [
        name,
        read(`examples/support-agent/${name}`),
      ]),
    );
    using dir = project(files, { ...gateway.env, SHOP_MODEL_URL: `${gateway.url}/v1` });
    const { runs } = await dir.run("--judge-model", "j", "--concurrency", "1");
    const asked = gateway.requests.filter(({ tools }) => tools);
    expect(asked.slice(6)).toEqual(asked.slice(0, 6));
    expect(runs.map(({ candidates }) => candidates[0].cases)).toEqual(
      Array(2).fill({ total: 3, passed: 2, failed: 1, errored: 0 }),
    );
  },
);
