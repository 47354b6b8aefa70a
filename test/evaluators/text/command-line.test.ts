import { describe, expect, test } from "bun:test";
import { failure, scriptedGateway } from "../../support/gateway.ts";
import { definition, project, scoreOf } from "../../support/project.ts";
import { noShared, sharedPath, sharedText } from "../../support/shared.ts";

const recorded = (rows, evaluators) =>
  definition({ subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators });

test.skipIf(noShared)("the four GSM8K models get their published pass rates", async () => {
  const dataset = { kind: "file", path: sharedPath("data/gsm8k/outputs.jsonl") };
  using dir = project({
    "suite.yaml": definition({ subject: { kind: "system" }, dataset, evaluators: [{ kind: "number_match" }] }),
  });
  const { run } = await dir.run("suite.yaml");
  const { accuracy } = JSON.parse(sharedText("data/gsm8k/answers.json"));
  expect(run.candidates).toHaveLength(4);
  for (const candidate of run.candidates) {
    expect(candidate.cases.passed).toBe(accuracy[candidate.name].correct);
    expect(scoreOf(candidate, "pass_rate").value).toBeCloseTo(accuracy[candidate.name].accuracy, 12);
  }
});

test("text checks see a number as it was typed in YAML", async () => {
  using dir = project({
    "suite.yaml": `kind: evaluation
metadata: { name: typed }
spec:
  subject: { kind: system }
  dataset:
    kind: fixed
    rows:
      - { id: a, input: q, expected: 007, output: "007", evaluators: [exact_match, contains] }
      - { id: b, input: q, expected: 1.10, output: "1.1", evaluators: [exact_match] }
      - { id: c, input: q, output: "1.1", evaluators: [{ kind: not_contains, params: { value: [1.10] } }] }
      - { id: d, input: q, expected: 12345678901234567891, output: "12345678901234567890", evaluators: [number_match] }
`,
  });
  const { cases } = await dir.run("suite.yaml");
  expect(Object.fromEntries(cases.map(({ id, status }) => [id, status]))).toEqual({
    a: "passed",
    b: "failed",
    c: "passed",
    d: "failed",
  });
});

test("an expected that is no number stops the run before any model call", async () => {
  using gateway = scriptedGateway(() => "4");
  const rows = [
    { input: "2+2", expected: 4 },
    { input: "2+3", expected: "several" },
  ];
  const spec = { subject: { kind: "model", ref: "m" }, dataset: { kind: "fixed", rows }, evaluators: ["number_match"] };
  using dir = project({ "suite.yaml": definition(spec) }, gateway.env);
  const { exitCode, stdout, stderr } = await dir.cli("run", "suite.yaml");
  expect(exitCode).toBe(2);
  expect(stdout + stderr).toMatch(/suite\.yaml:\d+: number_match needs one number, not "several"/);
  expect(gateway.requests).toEqual([]);
});

describe("semantic_similarity", () => {
  const VECTORS = { north: [0, 2], northeast: [3, 4], south: [0, -1], nowhere: [0, 0] };
  const embed = ({ input }) => input.map((text) => VECTORS[text]);
  const suite = (outputs, more = {}) =>
    recorded(
      outputs.map((output, id) => ({ id: `${id}`, input: "Which way?", expected: "north", output })),
      [{ kind: "semantic_similarity", params: { model: "embedder", min: 0.8 }, ...more }],
    );

  test("is the cosine, never below 0, and cases share requests", async () => {
    using gateway = scriptedGateway(embed);
    using dir = project({ "suite.yaml": suite(["north", "northeast", "south", " "]) }, gateway.env);
    const { cases } = await dir.run("suite.yaml");
    const byId = cases.toSorted((a, b) => a.id - b.id).map(({ score, status }) => [score, status]);
    expect(byId).toEqual([
      [1, "passed"],
      [0.8, "passed"],
      [0, "failed"],
      [0, "failed"],
    ]);
    expect(gateway.requests.length).toBeLessThan(3);
  });

  test.each([
    ["an outage", () => failure(503, {}, { "retry-after-ms": "1" })],
    ["a vector of zeros", embed],
  ])("%s is an error, even under not", async (_, handler) => {
    using gateway = scriptedGateway(handler);
    using dir = project({ "suite.yaml": suite(["nowhere"], { not: true }) }, gateway.env);
    expect((await dir.run("suite.yaml")).run.classification).toBe("harness_error");
  });
});
