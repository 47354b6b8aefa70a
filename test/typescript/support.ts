import { project } from "../support/project.ts";

/** An eval file with one suite. `fields` come last, so they replace the defaults. */
export const evalFile = (fields, before = "") => `import * as pm from "proofmark";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
${before}
const suite = { name: "s", agent: pm.inProcess((input) => input), evaluators: [pm.contains("good")], cases: [{ id: "a", input: "good" }] };
pm.defineEval({ ...suite, ${fields} });`;

export const asserting = (body, before = "") =>
  evalFile(`cases: [{ id: "a", input: "good", assert: ${body} }]`, before);

/** Runs the file under `bun test` and under `proofmark run`, and gives their exit codes in that order. */
export async function bothWays(file, env = {}) {
  using dir = project({ "x.eval.ts": file }, env);
  const [direct, viaCli] = await Promise.all([dir.bun(["test", "./x.eval.ts"]), dir.run("x.eval.ts")]);
  const reasons = viaCli.runs.flatMap((run) => run.reasons.map(({ code }) => code));
  return { direct, viaCli, reasons, codes: [direct.exitCode, viaCli.exitCode] };
}

/** The same one case in a Definition, whose agent is the default export of agent.ts. */
export const moduleSuite = (more = {}) => ({
  subject: { kind: "agent", module: "agent.ts" },
  dataset: { kind: "fixed", rows: [{ id: "a", input: "good" }] },
  evaluators: [{ kind: "contains", params: { value: "good" } }],
  ...more,
});
