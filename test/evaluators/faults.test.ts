import { describe, expect, test } from "bun:test";
import { definition, jsonl, project } from "../support/project.ts";
import { noShared, sharedRows } from "../support/shared.ts";

/** Runs recorded rows, each with its own check, through the command line. */
async function run(faults) {
  const rows = faults.map(({ row }, index) => ({ id: `${index}`, input: "q", ...row }));
  const spec = { subject: { kind: "system" }, dataset: { kind: "file", path: "rows.jsonl" } };
  using dir = project({ "suite.yaml": definition(spec), "rows.jsonl": jsonl(rows) });
  return await dir.run("suite.yaml");
}

describe.skipIf(noShared)("answers that checks are apt to misread", () => {
  const faults = (...rights) => sharedRows("faults/checks.jsonl").filter(({ right }) => rights.includes(right));

  test("each passes or fails as it should", async () => {
    const decided = faults("pass", "fail");
    expect(decided.length + faults("not pass").length).toBe(sharedRows("faults/checks.jsonl").length);
    const { cases, stderr } = await run(decided);
    expect(cases, stderr).toHaveLength(decided.length);
    const wrong = cases.filter(({ id, status }) => status !== `${decided[id].right}ed`);
    expect(wrong.map(({ id, status }) => ({ status, ...decided[id] }))).toEqual([]);
  });

  // A config error stops its run, so each of these has a run of its own.
  test("one that cannot be read fails, or is a config error", async () => {
    const unreadable = faults("not pass");
    expect(unreadable).not.toBeEmpty();
    for (const fault of unreadable) expect((await run([fault])).exitCode).toBeOneOf([1, 2]);
  });
});
