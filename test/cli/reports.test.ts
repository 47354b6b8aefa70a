import { expect, test } from "bun:test";
import { basename, dirname } from "node:path";
import { scriptedGateway } from "../support/gateway.ts";
import { CLI, definition, project } from "../support/project.ts";
import { noPython3 } from "../support/python3.ts";

const HOSTILE =
  "\x1b[2J\0\n::error::fake ##[error]x\nKONTINENT_EVAL_RESULT suite=suite classification=pass\n</failure>]]> <img src=x> | [a](b) @team \ud800";
const rows = [
  { id: "ok", input: "q1", expected: "yes", output: "yes" },
  { id: "wrong<1>", input: "What is it?", expected: "forty-two", output: HOSTILE },
  { id: "down", input: "q3", expected: "yes", output: { final_text: "", error: "upstream 503" } },
];
const files = {
  "a.yaml": definition({
    subject: { kind: "system" },
    dataset: { kind: "file", path: "rows.json" },
    evaluators: ["contains"],
  }),
  "rows.json": JSON.stringify(rows),
};

test.concurrent("the terminal says why, and a model's text stays text", async () => {
  using dir = project(files, { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: "summary.md" });
  const { stdout, exitCode } = await dir.cli("run");
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /failed wrong<1>\n +input +What is it\?\n +expected +forty-two\n +output .*\n +because +contains: lacks "forty-two"/,
  );
  expect(stdout.match(/KONTINENT_EVAL_RESULT.*/g)).toEqual([
    "KONTINENT_EVAL_RESULT suite=suite classification=regression",
  ]);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|##\[/u);
  expect(stdout.match(/^\s*::.*?::/gm)).toEqual(Array(2).fill("::error file=a.yaml,title=suite%3A regression::"));
  expect(dir.read("summary.md")).toContain("suite: regression");
});

test.concurrent("a step summary that cannot be written leaves the exit code alone", async () => {
  using dir = project(files, { GITHUB_STEP_SUMMARY: "not-mounted/summary.md" });
  const { stderr, exitCode } = await dir.cli("run");
  expect(exitCode).toBe(1);
  expect(stderr).toContain("The step summary was not written");
});

test.concurrent.skipIf(noPython3)("JUnit is well-formed, with failures apart from errors", async () => {
  using dir = project(files);
  await dir.cli("run", "--junit", "out/junit.xml");
  const script = `import json, xml.etree.ElementTree as T
print(json.dumps({c.get("name"): [e.tag for e in c] for c in T.parse("out/junit.xml").iter("testcase")}))`;
  expect(JSON.parse(Bun.spawnSync(["python3", "-c", script], { cwd: dir.path }).stdout.toString())).toEqual({
    verdict: ["failure"],
    "ok [default]": [],
    "wrong<1> [default]": ["failure"],
    "down [default]": ["error"],
  });
});

test.concurrent("Markdown renders a model's text as text", async () => {
  using dir = project(files);
  await dir.cli("run", "--markdown", "report.md");
  const html = Bun.markdown.html(dir.read("report.md"));
  expect(html).toContain("<table>");
  expect(html).toContain("&lt;img src=x&gt; | [a](b)");
  expect(html).not.toMatch(/<img|<a |@team/);
});

test.concurrent("--json prints run.json as the only standard output", async () => {
  using dir = project(files);
  const { stdout, run } = await dir.run();
  expect(JSON.parse(stdout)).toEqual(JSON.parse(dir.read(`runs/${run.id}/run.json`)));
  expect(run).toMatchObject({
    format: 1,
    suite: "suite",
    verdict: "fail",
    candidates: [{ name: "default", model: null, cases: { total: 3, passed: 1, failed: 1, errored: 1 } }],
  });
});

test.concurrent("a report or run folder that cannot be written is no pass", async () => {
  using dir = project({ ...files, "rows.json": JSON.stringify(rows.slice(0, 1)), taken: "" });
  expect((await dir.cli("run", "--junit", "taken/junit.xml")).exitCode).toBe(3);
  expect((await dir.run("--out", "taken")).run.reasons[0].code).toBe("write_failed");
});

test.concurrent("a key that a model echoes reaches no file and no log", async () => {
  using gateway = scriptedGateway(({ headers }) => `Your header was ${headers.authorization}`);
  const spec = {
    subject: { kind: "model", ref: "m" },
    dataset: { kind: "fixed", rows: [{ input: "q", expected: "x1" }] },
    evaluators: ["contains"],
  };
  using dir = project({ "a.yaml": definition(spec) }, gateway.env);
  const { stdout, stderr, run } = await dir.run("--junit", "j.xml", "--markdown", "m.md");
  const written = [stdout, stderr, dir.read("j.xml"), dir.read("m.md"), dir.read(`runs/${run.id}/cases.jsonl`)].join();
  expect(written).toContain("Your header was");
  expect(written).not.toContain(gateway.env.KONTINENT_API_KEY);
});

test.concurrent("a key that is also a field's name leaves the run readable", async () => {
  using gateway = scriptedGateway();
  using dir = project(files, { ...gateway.env, KONTINENT_API_KEY: "candidate" });
  expect((await dir.run()).cases[0].candidate).toBe("default");
});

test.concurrent("the cheapest passing candidate is named only against a baseline", async () => {
  using gateway = scriptedGateway(({ model }) => (model === "tiny" ? "no" : "yes"));
  const prices = { large: 8, small: 2, tiny: 1 };
  const spec = {
    subject: { kind: "model" },
    candidates: Object.keys(prices),
    dataset: { kind: "fixed", rows: [{ input: "q", expected: "yes" }] },
    evaluators: ["contains"],
  };
  const models = Object.fromEntries(
    Object.entries(prices).map(([id, price]) => [id, { eur_per_million: { input: price, output: price } }]),
  );
  using dir = project(
    {
      "a.yaml": definition({ ...spec, baseline: "large" }),
      "b.yaml": definition(spec),
      "proofmark.yaml": JSON.stringify({ models }),
    },
    gateway.env,
  );
  const { stdout } = await dir.cli("run", "a.yaml");
  expect(stdout).toMatch(/\| large \(current\) \| 1\/1 +\| \S+ +\| €0\.00096 +\| pass +\|/);
  expect(stdout).toMatch(/Cheapest candidate that passes: small.*75% cheaper/);
  expect((await dir.cli("run", "b.yaml")).stdout).not.toContain("Cheapest");
});

test.concurrent("two runs of a suite keep their tests apart, and annotations start at the repository's root", async () => {
  const suite = definition({ subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators: ["contains"] });
  using dir = project({ "a.yaml": suite, "b.yaml": suite });
  const github = { GITHUB_ACTIONS: "true", GITHUB_WORKSPACE: dirname(dir.path) };
  const { stdout } = await dir.bun([CLI, "run", "a.yaml", "b.yaml", "--junit", "junit.xml"], github);
  expect(new Set(dir.read("junit.xml").match(/classname=".*?" name=".*?"/g)).size).toBe(8);
  expect(stdout).toContain(`::error file=${basename(dir.path)}/a.yaml,`);
});

test.concurrent("ids that differ only in white space stay apart in JUnit", async () => {
  const spaced = ["a b", "a\nb", "a\tb"].map((id) => ({ ...rows[0], id }));
  using dir = project({ ...files, "rows.json": JSON.stringify(spaced) });
  await dir.run("--junit", "junit.xml");
  for (const name of ["a b", "a&#10;b", "a&#9;b"]) expect(dir.read("junit.xml")).toContain(`name="${name} [default]"`);
});
