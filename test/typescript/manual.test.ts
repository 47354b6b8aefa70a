import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { noNode } from "../support/node.ts";
import { ON_NODE, ROOT } from "../support/project.ts";
import { testsIn, vitestProject } from "./support.ts";

const page = readFileSync(join(ROOT, "docs/typescript.md"), "utf8");
const FILES = Object.fromEntries(
  [...page.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```/gms)].map(([, name, code]) => [name, code]),
);

test("the manual's eval files pass, and its script runs", async () => {
  using dir = vitestProject({ ...FILES, "package.json": '{ "type": "module" }' });
  const { runs } = await dir.run();
  expect(runs.map(({ suite, verdict }) => `${suite} ${verdict}`)).toEqual(["orders pass", "weather pass"]);
  const script = await dir.script([...(ON_NODE ? ["--experimental-strip-types"] : []), "nightly.ts"]);
  expect([script.exitCode, script.stdout]).toEqual([0, "status passed\n"]);
});

test("the manual's tests pass under bun test", async () => {
  using dir = vitestProject(FILES);
  const result = await dir.bun(["test"]);
  expect([result.exitCode, testsIn(result).passed.length]).toEqual([0, 3]);
});

test.skipIf(noNode)("the manual's tests pass under Vitest", async () => {
  using dir = vitestProject(FILES);
  const result = await dir.vitest(".test.ts");
  expect([result.exitCode, testsIn(result).passed.length]).toEqual([0, 4]);
});
