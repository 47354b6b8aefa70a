import { describe, expect, test } from "bun:test";
import { parseMaskedResult, parseRecord } from "../../src/storage/records.ts";
import { INTENT, shop } from "../explore/support.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { runPostgresTool, startPostgres } from "../support/postgres.ts";
import { CLI, parseLines, project } from "../support/project.ts";
import { DATABASES } from "../support/service.ts";
import { view } from "../views/fixtures.ts";
import { fixture, jsonFixture } from "./first-release/read.ts";
import { answer, FILES } from "./first-release/suites.ts";

const { runs, files } = jsonFixture("project");
const storedRun = (file) => JSON.parse(files[`runs/${runs[file]}/run.json`]);

test("every key of its runs and results is read", () => {
  for (const [path, text] of Object.entries(files)) {
    if (path.endsWith("/run.json")) expect(parseRecord(text)).toEqual(JSON.parse(text));
    if (!path.endsWith("/cases.jsonl")) continue;
    expect(
      text
        .trimEnd()
        .split("\n")
        .map((line) => parseMaskedResult(line)),
    ).toMatchObject(parseLines(text));
  }
});

test.each(Object.keys(runs))("the run of %s opens whole, and its baseline pairs every case", async (file) => {
  using gateway = scriptedGateway(answer);
  using dir = project({ ...FILES, ...files }, gateway.env);
  const stored = storedRun(file);
  expect(JSON.parse((await dir.cli("report", "--json", stored.id)).stdout)).toEqual(stored);

  const { run, stderr } = await dir.run(file);
  const { comparison } = stored.candidates[0];
  expect(comparison).toMatchObject({ leftOut: { evaluators: [], edited: { count: 0 }, added: { count: 0 } } });
  expect(run.candidates[0]).toMatchObject({ classification: "pass", comparison });
  expect(stderr).not.toContain("Warning");

  const compared = JSON.parse((await dir.cli("compare", "--json", stored.id, run.id)).stdout);
  expect(compared.comparisons).toMatchObject([{ paired: comparison.paired, leftOut: comparison.leftOut }]);
});

test("its unfinished run resumes", async () => {
  using dir = project({ ...FILES, ...files });
  const whole = storedRun("sampled.yaml");
  const unfinished = { verdict: "fail", classification: "harness_error", candidates: [] };
  const reasons = [{ code: "run_unfinished", message: "The run did not finish." }];
  const lines = files[`runs/${whole.id}/cases.jsonl`];
  dir.write(`runs/${whole.id}/run.json`, JSON.stringify({ ...whole, ...unfinished, reasons }));
  dir.write(`runs/${whole.id}/cases.jsonl`, lines.slice(0, lines.length / 2));
  const { run } = await dir.run("--resume", whole.id);
  expect(run).toMatchObject({ id: whole.id, classification: "pass" });
  expect(run.candidates[0]).toMatchObject({
    cases: whole.candidates[0].cases,
    comparison: whole.candidates[0].comparison,
  });
});

test("its run resumes where an inline row's check has a number for a text", async () => {
  const check = "evaluators: [{ kind: contains, params: { value: 30 } }]";
  const suite = (output) => `kind: evaluation
metadata: { name: t }
spec:
  subject: { kind: system }
  dataset:
    kind: fixed
    rows:
      - { id: a, input: q, output: "${output}", ${check} }
`;
  using dir = project({ "t.yaml": suite("30 days") });
  const { run } = await dir.run();
  // These are the hashes that the first release stored for this file.
  const provenance = { proofmark: "0.1.0", definitionHash: "ebabb2ba3e9de469", datasetHash: "33dff02c10f08422" };
  const reasons = [{ code: "run_unfinished", message: "The run did not finish." }];
  dir.write(`runs/${run.id}/run.json`, JSON.stringify({ ...run, provenance, reasons, candidates: [] }));
  dir.write("t.yaml", suite("30 weeks"));
  expect((await dir.run("--resume", run.id)).run.reasons[0].code).toBe("run_changed");
  dir.write("t.yaml", suite("30 days"));
  expect((await dir.run("--resume", run.id)).run).toMatchObject({ id: run.id, classification: "pass" });
});

test("its label shows in the viewer, and calibrates the judge", async () => {
  using gateway = scriptedGateway(answer);
  using dir = project({ ...FILES, ...files }, gateway.env);
  using viewer = await view(dir);
  const page = await (await fetch(`${viewer.url}/runs/${runs["judged.yaml"]}/case?id=order`)).text();
  expect(page).toContain("Labelled fail");
  await dir.cli("calibrate", "judged.yaml", "--labels", "labels/judged.jsonl", "--evaluator", "polite");
  expect(gateway.requests.map(({ text }) => text)).toEqual([expect.stringContaining("12345678901234567890")]);
});

test("its exploration is promoted, and goes further", async () => {
  const { summary, files: stored } = jsonFixture("exploration");
  using place = shop({}, stored);
  const before = place.stored();
  expect(await place.dir.cli("promote", "--to", "promoted.yaml")).toMatchObject({ exitCode: 0 });
  const { run } = await place.dir.run("promoted.yaml", "--subject-version", "faulty");
  expect(run.classification).toBe("regression");
  const resumed = await place.cli("--resume", "--max-rounds", "2");
  expect(resumed.summary).toMatchObject({ id: summary.id, intent: INTENT, classification: "regression" });
  expect(resumed.summary.findings.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(summary.findings.map(({ rule }) => rule)),
  );
  const ids = ({ cases }) => cases.map(({ id }) => id);
  expect(ids(place.stored()).slice(0, before.cases.length)).toEqual(ids(before));
});

describe.each(DATABASES)("its %s database", (database) => {
  test("gives the answers that it gave, and gates against its baseline", async () => {
    const { token, replies } = jsonFixture(database);
    await using cluster = database === "postgres" ? await startPostgres() : undefined;
    using dir = project();
    const url = await cluster?.createDatabase();
    if (url) runPostgresTool("psql", ["--quiet", "--set", "ON_ERROR_STOP=1", url], fixture("postgres.sql"));
    else dir.write("data/proofmark.db", fixture("sqlite.db"));

    const store = url ? ["--database", url] : [];
    const server = dir.spawn([CLI, "serve", "--port", "0", "--retention", "36500d", "--data", "data", ...store]);
    try {
      const { value = "" } = await server.stdout.getReader().read();
      const [address] = /http:\S+/.exec(Buffer.from(value).toString()) ?? [await server.stderr.text()];
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      for (const [path, body] of Object.entries(replies)) {
        expect(await (await fetch(address + path, { headers })).json()).toMatchObject(body);
      }
      const gate = await fetch(`${address}/v1/evaluations/gate/gate`, { method: "POST", headers, body: "{}" });
      expect(gate.status).toBe(200);
      const {
        runs: [latest],
      } = await (await fetch(`${address}/v1/runs?limit=1`, { headers })).json();
      expect(latest.candidates[0].comparison).toMatchObject({ paired: 30, difference: 0 });
    } finally {
      server.kill("SIGKILL");
      await server.exited;
    }
  });
});
