import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, project } from "../support/project.ts";
import { FILES } from "./first-release/suites.ts";
import { codesOf } from "./suites.ts";

function released() {
  const baselines = ["modules.baseline.json", "functions.baseline.json"];
  const read = (name) => [name, readFileSync(join(import.meta.dir, "first-release", name), "utf8")];
  return project({ ...FILES, ...Object.fromEntries(baselines.map(read)) });
}

test.each([
  ["modules.yaml", "modules.baseline.json", 2],
  ["functions.eval.ts", "functions.baseline.json", 7],
])("the first release's baseline of %s pairs every case and check", async (file, baseline, paired) => {
  using dir = released();
  const whole = { paired, leftOut: { evaluators: [], edited: { count: 0 } } };
  const { run } = await dir.run(file);
  expect(run.candidates[0]).toMatchObject({ classification: "pass", comparison: whole });
  for (const sides of [
    [baseline, run.id],
    [run.id, baseline],
  ]) {
    expect(JSON.parse((await dir.cli("compare", "--json", ...sides)).stdout).comparisons).toMatchObject([whole]);
  }
});

test("it still shows a drop and an edited function, and once renewed also an edited constant", async () => {
  using dir = released();
  const file = "functions.eval.ts";
  expect((await dir.bun([CLI, "run", file], { BROKEN: "1" })).stdout).toContain("[baseline_drop]");
  dir.write(file, FILES[file].replace("output.length < LIMIT", "output.length <= LIMIT"));
  expect((await dir.run(file)).run.candidates[0].comparison.leftOut.evaluators).toEqual(["custom"]);
  await dir.cli("baseline", "accept");
  const before = (await dir.run(file)).run.id;
  dir.write("limit.ts", "export const LIMIT = 2;");
  const { run } = await dir.run(file);
  expect(codesOf(run)).toEqual(["check_failed", "baseline_reduced"]);
  const [compared] = JSON.parse((await dir.cli("compare", "--json", before, run.id)).stdout).comparisons;
  expect(compared).toMatchObject({ difference: 0, leftOut: { evaluators: ["custom"] } });
});

function commitAll(dir) {
  const git = (...args) => execFileSync("git", args, { cwd: dir.path, stdio: "ignore" });
  git("init");
  git("add", "*.ts", "*.json", "*.yaml");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "Commit");
}

const FUNCTIONS = "functions.eval.ts";
test.each([
  [FUNCTIONS, "limit.ts", "100", "1000", "custom"],
  [FUNCTIONS, FUNCTIONS, "text.includes(word)", "text.includes(word) || true", "says, case own"],
  ["modules.yaml", "limit.ts", "100", "1000", "module, case plain, case own"],
])("in %s, git shows an edit to %s, which that baseline cannot", async (suite, file, from, to, names) => {
  using dir = released();
  commitAll(dir);
  dir.write(FUNCTIONS, `// A comment.\n${FILES[FUNCTIONS].replace("(input) =>", "async (input) =>")}`);
  expect((await dir.run(suite)).run.classification).toBe("pass");
  dir.write(file, FILES[file].replace(from, to));
  commitAll(dir);
  const { run } = await dir.run(suite);
  expect(codesOf(run)).toEqual(["baseline_unverified"]);
  expect(run.reasons[0].message).toContain(`unchanged: ${names}.`);
  await dir.cli("baseline", "accept");
  expect((await dir.run(suite, "--baseline-ref", "HEAD")).run.classification).toBe("pass");
});

test("a new baseline's hashes of code are pinned, since users store them", async () => {
  using dir = released();
  await dir.cli("baseline", "accept", "functions.eval.ts");
  await dir.cli("baseline", "accept", "modules.yaml");
  const [functions, modules] = ["functions", "modules"].map((name) => JSON.parse(dir.read(`${name}.baseline.json`)));
  expect({
    ...functions.provenance.evaluatorHashes,
    ...modules.provenance.evaluatorHashes,
    asserted: functions.cases.find(({ id }) => id === "asserted").row,
  }).toMatchInlineSnapshot(`
    {
      "asserted": "32d1b49a358575fa",
      "by_row": "27b633e0f818cffe",
      "command": "da658304ce9ef583",
      "contains": "e8769f457aa4e544",
      "custom": "406f56749b3b0b9b",
      "module": "4aa36caeae2c6c55",
      "says": "87a2943105e35220",
      "under_50": "6d6911209a15db6f",
    }
  `);
});
