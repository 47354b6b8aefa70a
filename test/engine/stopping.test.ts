import { expect, test } from "bun:test";
import { CLI, project } from "../support/project.ts";

/** Rows in memory and pure checks: minutes of work in which nothing waits for a file, a timer or a reply. */
function busyProject() {
  const rows = Array.from({ length: 90 }, (_, id) => `      - { id: ${id}, input: q, expected: *a, output: *b }`);
  return project({
    "suite.yaml": `kind: evaluation
metadata: { name: suite }
spec:
  subject: { kind: system }
  evaluators: [${Array(20).fill("{ kind: edit_similarity, params: { min: 0 } }")}]
  dataset:
    kind: fixed
    rows:
      - { id: first, input: q, expected: &a ${"ab".repeat(2000)}, output: &b ${"cd".repeat(2000)} }
${rows.join("\n")}
`,
  });
}

function expectStopped(dir, code) {
  const { reasons, candidates } = JSON.parse(dir.read(`runs/${dir.runIds()[0]}/run.json`));
  expect(reasons.map((reason) => reason.code)).toEqual([code]);
  return candidates[0]?.cases;
}

test("a signal stops a run whose cases never wait, and the way to resume is stored as data", async () => {
  using dir = busyProject();
  const child = dir.spawn([CLI, "run", "suite.yaml"]);
  while (!dir.exists("runs") || !dir.exists(`runs/${dir.runIds()[0]}/run.json`)) await Bun.sleep(10);
  await Bun.sleep(300);
  child.kill("SIGINT");
  expect(await child.exited).toBe(3);
  expect(await child.stdout.text()).toContain("Continue with --resume.");
  const { passed, errored } = expectStopped(dir, "interrupted");
  expect([passed > 0, errored > 0]).toEqual([true, true]);
  const { error } = dir.cases(dir.runIds()[0]).at(-1);
  expect(error.remedy).toEqual({ action: "resume" });
  expect(error.message).not.toContain("--");
});

test("so does a timeout", async () => {
  using dir = busyProject();
  expect((await dir.cli("run", "suite.yaml", "--timeout", "2s")).exitCode).toBe(3);
  expectStopped(dir, "gate_timeout");
});
