import { describe, expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { NODE, noNode } from "../support/node.ts";
import { CLI, parseLines, project } from "../support/project.ts";
import { forVitest, vitestProject } from "../typescript/support.ts";
import { jsonFixture } from "./first-release/read.ts";
import { answer, FILES } from "./first-release/suites.ts";

const BUN = process.execPath;
const { runs, files: released } = jsonFixture("project");

async function runOn(runtime, dir, args, env = {}) {
  return parseLines((await dir.bun([CLI, "run", "--json", ...args], env, runtime)).stdout)[0];
}

const codesOf = ({ reasons }) => reasons.map(({ code }) => code);

describe.skipIf(noNode)("on Bun and on Node.js", () => {
  test.each(Object.keys(runs))("the baseline of %s is the same file but for its run's id", async (file) => {
    using gateway = scriptedGateway(answer);
    using dir = project(FILES, gateway.env);
    const texts = [];
    for (const runtime of [BUN, NODE]) {
      expect(await dir.bun([CLI, "baseline", "accept", file], {}, runtime)).toMatchObject({ exitCode: 0 });
      texts.push(dir.read(`${file.split(".")[0]}.baseline.json`).replace(/"run": ".*"/, ""));
    }
    expect(texts[1]).toBe(texts[0]);
  });

  test.each(
    [
      ["judged.yaml", BUN, NODE],
      ["judged.yaml", NODE, BUN],
      ["optimised.eval.ts", BUN, NODE],
      ["optimised.eval.ts", NODE, BUN],
    ].map(([file, first, second]) => [file, first === BUN ? "bun" : "node", first, second]),
  )("a run of %s that began on %s resumes on the other", async (file, name, first, second) => {
    using gateway = scriptedGateway(answer);
    using dir = project({ ...FILES, ...released }, gateway.env);
    const whole = await runOn(first, dir, [file]);
    expect(Object.keys(whole.provenance).filter((key) => key === "bun" || key === "node")).toEqual([name]);
    const [kept] = dir.read(`runs/${whole.id}/cases.jsonl`).split("\n");
    const reasons = [{ code: "run_unfinished", message: "The run did not finish." }];
    dir.write(`runs/${whole.id}/run.json`, JSON.stringify({ ...whole, reasons, candidates: [] }));
    dir.write(`runs/${whole.id}/cases.jsonl`, `${kept}\n{"id":`);
    const resumed = await runOn(second, dir, ["--resume", whole.id]);
    expect(resumed).toMatchObject({ id: whole.id, classification: "pass" });
    expect(resumed.candidates[0].cases).toEqual(whole.candidates[0].cases);
    expect(dir.read(`runs/${whole.id}/cases.jsonl`)).toStartWith(kept);
  });
});

describe.skipIf(noNode)("on Node.js, against the first release's baseline", () => {
  test.each(["functions.eval.ts", "styles.eval.ts"])("%s pairs every case under Vitest", async (file) => {
    using dir = vitestProject({ ...FILES, ...released, [file]: forVitest(FILES[file]) });
    const run = await runOn(NODE, dir, [file]);
    expect(run.classification).toBe("pass");
    expect(run.candidates[0].comparison.leftOut).toMatchObject({ evaluators: [], edited: { count: 0 } });
    expect(JSON.stringify(run)).not.toContain("earlier release");
  });

  test("an edit to a function whose old text can be reproduced is seen", async () => {
    const file = "styles.eval.ts";
    using dir = project({
      ...FILES,
      ...released,
      [file]: FILES[file].replace("<= words", "< words").replace("> 0", ">= 0"),
    });
    const run = await runOn(NODE, dir, [file]);
    expect(codesOf(run)).toEqual(["baseline_reduced"]);
    expect(run.candidates[0].comparison.leftOut).toMatchObject({ evaluators: ["words"], edited: { ids: ["block"] } });
  });

  const OPTIMISED = "optimised.eval.ts";
  const WITHOUT_BUN = { PATH: "" };
  const LENIENT = FILES[OPTIMISED].replace('said === "right"', 'said === "right" || true');

  test("an installed Bun verifies the other functions", async () => {
    using dir = project({ ...FILES, ...released });
    expect((await runOn(NODE, dir, [OPTIMISED])).classification).toBe("pass");
    dir.write(OPTIMISED, LENIENT.replace('"answers"', '"says something"'));
    const edited = await runOn(NODE, dir, [OPTIMISED]);
    expect(codesOf(edited)).toEqual(["baseline_outdated"]);
    expect(edited.reasons[0].message).toContain("(right)");
  });

  test("without Bun they are paired, and the gate does not pass until the baseline is renewed", async () => {
    using dir = project({ ...FILES, ...released }, WITHOUT_BUN);
    const unchanged = await runOn(NODE, dir, [OPTIMISED]);
    expect(unchanged.candidates[0].comparison.paired).toBe(8);
    expect(unchanged).toMatchObject({
      classification: "inconclusive",
      reasons: [{ code: "baseline_unverified", remedy: { action: "accept_baseline" } }],
    });
    expect(unchanged.reasons[0].message).toContain("unchanged: right, case own.");
    const broken = { WRONG: "0,1,2,3,4,5,6" };
    expect((await runOn(NODE, dir, [OPTIMISED], broken)).classification).toBe("regression");
    dir.write(OPTIMISED, LENIENT);
    expect(codesOf(await runOn(NODE, dir, [OPTIMISED], broken))).toEqual(["baseline_unverified"]);
    expect(codesOf(await runOn(NODE, dir, [OPTIMISED, "--case", "1"], broken))).toContain("baseline_unverified");
    await dir.bun([CLI, "baseline", "accept", OPTIMISED], {}, NODE);
    expect((await runOn(NODE, dir, [OPTIMISED])).classification).toBe("pass");
  });

  test("once the baseline is renewed, an edit to those is seen too", async () => {
    const file = "optimised.eval.ts";
    using dir = project({ ...FILES, ...released });
    await dir.bun([CLI, "baseline", "accept", file], {}, NODE);
    dir.write(file, FILES[file].replace('"answers"', '"says something"'));
    expect((await runOn(NODE, dir, [file])).candidates[0].comparison.leftOut.edited.ids).toEqual(["own"]);
    dir.write(file, FILES[file].replace('=== "right"', '!== ""'));
    expect((await runOn(NODE, dir, [file])).classification).not.toBe("pass");
  });
});
