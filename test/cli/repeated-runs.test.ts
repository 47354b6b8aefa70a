import { expect, test } from "bun:test";
import { project } from "../support/project.ts";

const SCRIPT = `import { writeFileSync } from "node:fs";
  import { contains, defineEval, runEval } from "proofmark";
  let answer;
  const cases = ["a", "b"].map((id) => ({ id, input: id }));
  const suite = defineEval({ name: "s", agent: (input) => (input === "a" ? "yes" : answer()), cases, evaluators: [contains("yes")] });
  const show = ({ classification, reasons }) => console.log(reasons[0]?.code ?? classification);`;

async function linesOf(code) {
  using dir = project({ "script.mjs": SCRIPT + code, "prompt.txt": "one" });
  return (await dir.script(["script.mjs"])).stdout.trim().split("\n");
}

test("each runEval of a script sees the runs before it", async () => {
  const code = `answer = () => "no";
    show(await runEval(suite));
    answer = () => "yes";
    show(await runEval(suite, { failed: true }));
    show(await runEval(suite, { failed: true }));`;
  expect(await linesOf(code)).toEqual(["check_failed", "pass", "no_cases"]);
});

test("a script cannot resume a run after it has changed a prompt", async () => {
  const code = `answer = () => JSON.parse("{");
    await runEval(suite);
    writeFileSync("prompt.txt", "two");
    answer = () => "yes";
    show(await runEval(suite, { resume: true }));`;
  expect(await linesOf(code)).toEqual(["run_changed"]);
});
