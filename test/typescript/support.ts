import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { NODE } from "../support/node.ts";
import { ON_NODE, project, ROOT } from "../support/project.ts";

const RUNNER_IMPORT = 'import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "bun:test";';
const USES_RUNNER = /(?<![.\w])(afterAll|afterEach|beforeAll|beforeEach|describe|expect|test)[.(]|\bBun\./;

/**
 * An eval file with one suite. `fields` come last, so they replace the defaults, and `after` follows the suite.
 * It imports the test runner only if it uses it.
 */
export const evalFile = (fields, before = "", after = "") => `import * as pm from "proofmark";
${USES_RUNNER.test(fields + before + after) ? RUNNER_IMPORT : ""} const pause = (ms) => new Promise((done) => setTimeout(done, ms));
${before}
const suite = { name: "s", agent: pm.inProcess((input) => input), evaluators: [pm.contains("good")], cases: [{ id: "a", input: "good" }] };
pm.defineEval({ ...suite, ${fields} });
${after}`;

export const asserting = (body, before = "") =>
  evalFile(`cases: [{ id: "a", input: "good", assert: ${body} }]`, before);

export const forVitest = (file) =>
  file.replace('"proofmark"', '"proofmark/vitest"').replaceAll('"bun:test"', '"vitest"');

/** A project that has Vitest, and runs it on Node.js. */
export function vitestProject(files, env = {}, settings = {}) {
  // The package is linked here. Vitest would take it for the project's own code, which an installed one is not.
  const test = { include: ["**/*.{eval,test}.ts"], server: { deps: { external: ["EXTERNAL"] } }, ...settings };
  const config = `export default ${JSON.stringify({ test }).replace('"EXTERNAL"', "/[/]dist[/]/")};`;
  const dir = project({ "vitest.config.mjs": config, ...files }, env);
  symlinkSync(join(ROOT, "node_modules/vitest"), join(dir.path, "node_modules/vitest"));
  const command = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--reporter=verbose"];
  return Object.assign(dir, { vitest: (...args) => dir.bun([...command, ...args], { NO_COLOR: "1" }, NODE) });
}

/** Whether the test runner for this file is Vitest: on Node.js it is, unless the file needs Bun itself. */
export const usesVitest = (file) => ON_NODE && !/\bBun\./.test(file);

/** Runs the file under its test runner and under `proofmark run`, and gives their exit codes in that order. */
export async function bothWays(file, env = {}) {
  const vitest = usesVitest(file);
  using forRunner = vitestProject({ "x.eval.ts": vitest ? forVitest(file) : file }, env);
  using forCli = vitestProject({ "x.eval.ts": vitest && file.includes("bun:test") ? forVitest(file) : file }, env);
  const [direct, viaCli] = await Promise.all([
    vitest ? forRunner.vitest() : forRunner.bun(["test", "./x.eval.ts"]),
    forCli.run("x.eval.ts"),
  ]);
  const reasons = viaCli.runs.flatMap((run) => run.reasons.map(({ code }) => code));
  return { direct: { ...direct, ...testsIn(direct) }, viaCli, reasons, codes: [direct.exitCode, viaCli.exitCode] };
}

/** The names of the tests that passed and failed, from the report of either runner. */
export function testsIn({ stdout, stderr }) {
  const names = (pattern) => [...(stdout + stderr).matchAll(pattern)].map(([, name]) => name);
  return {
    passed: names(/^(?:\(pass\)| ✓ \S+ >) (.+?)(?: \[?[\d.]+m?s\]?)?$/gm),
    failed: [...new Set(names(/^(?:\(fail\)| × \S+ >) (.+?)(?: \[?[\d.]+m?s\]?)?(?: \(retry x\d\))?$/gm))],
  };
}

/** The same one case in a Definition, whose agent is the default export of agent.ts. */
export const moduleSuite = (more = {}) => ({
  subject: { kind: "agent", module: "agent.ts" },
  dataset: { kind: "fixed", rows: [{ id: "a", input: "good" }] },
  evaluators: [{ kind: "contains", params: { value: "good" } }],
  ...more,
});
