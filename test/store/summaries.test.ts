import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { PEEK_LENGTH, peekSummary } from "../../src/storage/records.ts";
import { project } from "../support/project.ts";
import { numbered } from "../views/fixtures.ts";

test("the results that a run writes are recognised from their start", async () => {
  using dir = project(numbered(2, (index) => index === 0));
  const { run } = await dir.run("suite.yaml");
  const lines = dir.read(`runs/${run.id}/cases.jsonl`).trim().split("\n");
  expect(lines.map((line) => peekSummary(line.slice(0, PEEK_LENGTH)))).toEqual([
    { id: "case-0", candidate: "default", trial: 1, status: "passed" },
    { id: "case-1", candidate: "default", trial: 1, status: "failed" },
  ]);
});

test("a start that is cut anywhere gives the right summary or none, whatever the names hold", () => {
  const part = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom('"', "\\", '","trial":1,"status":"passed",'));
  const name = fc.array(part, { maxLength: 3 }).map((parts) => parts.join(""));
  const status = fc.constantFrom("passed", "failed", "errored");
  const property = fc.property(
    name,
    name,
    fc.nat(),
    status,
    fc.nat(PEEK_LENGTH),
    (id, candidate, trial, status, cut) => {
      const summary = { id, candidate, trial, status };
      const json = JSON.stringify({ ...summary, score: 1 });
      expect(peekSummary(json)).toEqual(summary);
      expect(peekSummary(json.slice(0, cut))).toEqual(cut > json.lastIndexOf(",") ? summary : undefined);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
