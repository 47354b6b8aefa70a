import { expect, test } from "bun:test";
import { suggest } from "../../src/core/util/suggest.ts";
import { remarks } from "../../src/reports/sentences.ts";
import { completion, scriptedGateway } from "../support/gateway.ts";
import { definition, project } from "../support/project.ts";
import { shop } from "./fixtures.ts";

test("a table lines up in the terminal when names hold wide or combining characters", async () => {
  using dir = project({ "shop.yaml": definition(shop("old", "日本語のモデル", "cafe\u0301 🙂")) });
  const { stdout } = await dir.cli("run", "shop.yaml");
  const [candidates] = stdout.split("\n\n").filter((block) => block.startsWith("| model"));
  const lines = candidates.split("\n");
  expect([lines.length, new Set(lines.map((line) => Bun.stringWidth(line))).size]).toEqual([5, 1]);
});

const headersIn = (text) =>
  [...text.matchAll(/^\| (?:model|score) .*/gm)].map(([line]) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );

test("what is unknown is not shown as zero or as a column, and a failure with no baseline is not called worse", async () => {
  using gateway = scriptedGateway(() => completion("no", { usage: null }));
  const dataset = { kind: "fixed", rows: [{ input: "Well?", expected: "yes" }] };
  const suite = definition({ subject: { kind: "model", ref: "m" }, dataset, evaluators: [{ kind: "contains" }] });
  using dir = project({ "suite.yaml": suite }, gateway.env);
  const { stdout } = await dir.cli("run", "suite.yaml", "--markdown", "out.md", "--html", "out.html");
  for (const text of [stdout, dir.read("out.md")]) {
    expect(headersIn(text)).toEqual([
      ["model", "cases", "p50", "result"],
      [expect.stringMatching(/^score/), "m"],
    ]);
  }
  for (const text of [stdout, dir.read("out.md"), dir.read("out.html")]) {
    expect(text).toContain("Subject: 1 call, tokens unknown, cost unknown.");
    expect(text).toContain("a check or a threshold is not met");
    expect(text).not.toMatch(/\bworse\b|sovereignty|€\/case/);
  }

  const path = `runs/${dir.runIds()[0]}/run.json`;
  const record = JSON.parse(dir.read(path));
  expect(record.candidates[0].spend.subject).toMatchObject({ calls: 1, inputTokens: null, outputTokens: null });
  // This is how earlier releases stored it.
  Object.assign(record.candidates[0].spend.subject, { inputTokens: 0, outputTokens: 0 });
  expect(remarks(record)).toContain("Subject: 1 call, tokens unknown, cost unknown.");
});

test("a column stays if one candidate has a value, and a drop is called worse", async () => {
  using gateway = scriptedGateway(({ model }) => (model === "old" ? "yes" : "no"));
  const suite = definition({
    subject: { kind: "model" },
    candidates: ["old", "new"],
    baseline: "old",
    dataset: { kind: "fixed", rows: Array.from({ length: 12 }, (_, n) => ({ input: `${n}?`, expected: "yes" })) },
    evaluators: [{ kind: "contains" }],
    metrics: [{ kind: "regression" }],
  });
  const config = "models: { old: { eur_per_million: { input: 1, output: 1 } } }";
  using dir = project({ "suite.yaml": suite, "proofmark.yaml": config }, gateway.env);
  const { stdout } = await dir.cli("run", "suite.yaml");
  expect(stdout).toContain("regression: worse than the baseline");
  expect(stdout).toContain("2,400 tokens in and 480 out");
  expect(headersIn(stdout)).toEqual([
    ["model", "cases", "p50", "€/case", "result"],
    ["score [95% interval]", "gate", "old", "new"],
  ]);
});

test.each([
  ["headers", ["base_url", "api_key_env", "keep_prefix"], undefined],
  ["colour", ["model"], undefined],
  ["x", ["a", "b"], undefined],
  ["max", ["min"], undefined],
  ["", ["model", "bot"], undefined],
  ["baseUrl", ["api", "base_url"], "base_url"],
  ["mni", ["max", "min"], "min"],
  ["treshhold", ["weight", "threshold"], "threshold"],
  ["json", ["equals", "is_json"], "is_json"],
  ["assertions", ["cases", "assert"], "assert"],
])("the hint for %j among %j suggests %p", (name, names, meant) => {
  const hint = suggest(name, names);
  expect(/Did you mean "(.*?)"/.exec(hint)?.[1]).toBe(meant);
  for (const each of names) expect(hint).toContain(each);
});
