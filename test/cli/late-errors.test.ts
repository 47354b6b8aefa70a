// The guards around a user's module differ between Node.js and Bun, and must give the same verdicts.
import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { CLEAN_ENV, CLI, definition, project, RUNTIME } from "../support/project.ts";

const PRELUDE = `import { execFile } from "node:child_process";
  import fs from "node:fs";
  import http from "node:http";
  import { setTimeout as sleep } from "node:timers/promises";
  const boom = () => { throw new Error("boom"); };
  const queue = [];
  setInterval(() => queue.shift()?.(), 300);`;

/** Runs two cases with a check that passes, and that also does `work` in the case "a". */
async function runWithCheck(work, env = {}, more = {}) {
  const rows = ["a", "b"].map((id) => ({ id, input: id, output: id }));
  const evaluators = [{ kind: "custom", params: { module: "check.ts" } }, ...(more.evaluators ?? [])];
  using dir = project(
    {
      "check.ts": `${PRELUDE}\nexport default async ({ id }) => { if (id === "a") { ${work} } return true; };`,
      "s.yaml": definition({ subject: { kind: "system" }, dataset: { kind: "fixed", rows }, ...more, evaluators }),
    },
    env,
  );
  return await dir.run();
}

function slowServer(ms) {
  return Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Bun.sleep(ms).then(() => new Response("late")) });
}

test.each([
  ["a promise", "sleep(200).then(boom);"],
  ["a promise that is rejected at once", 'Promise.reject(new Error("boom"));'],
  ["a timer", "setTimeout(boom, 200);"],
  ["a timer of 3 seconds", "setTimeout(boom, 3000);"],
  ["an unreferenced timer", "setTimeout(boom, 200).unref();"],
  ["an interval", "const timer = setInterval(() => { clearInterval(timer); boom(); }, 200);"],
  ["an immediate", "setImmediate(boom);"],
  ["the next tick", "process.nextTick(boom);"],
  ["a file's callback", 'fs.readFile("s.yaml", boom);'],
  ["a command's callback", 'execFile("sleep", ["0.3"], boom);'],
  ["a queue that the module started", "new Promise((resolve) => queue.push(resolve)).then(boom);"],
  ["a slow fetch", "fetch(process.env.SLOW).then(boom);"],
  ["a slow request", "new Promise((resolve) => http.get(process.env.SLOW, resolve)).then(boom);"],
])("an error thrown from %s is an error of its own case", async (_, work) => {
  using server = slowServer(2600);
  const { exitCode, cases } = await runWithCheck(work, { SLOW: server.url.href });
  const byId = Object.fromEntries(cases.map(({ id, status, error }) => [id, error?.code ?? status]));
  expect([exitCode, byId]).toEqual([3, { a: "uncaught_error", b: "passed" }]);
});

test("an error that cannot be traced to a case is no pass either", async () => {
  expect((await runWithCheck("queue.push(boom); await sleep(1000);")).exitCode).toBe(3);
});

test.each([
  ["a finished request", "await (await fetch(process.env.FAST)).text();"],
  ["a promise that it keeps", "globalThis.kept = sleep(5); await globalThis.kept;"],
  ["a promise that nothing can settle", "await Promise.race([new Promise(() => {}), sleep(5)]);"],
  ["a judge's call", ""],
])("the run does not wait for %s", async (what, work) => {
  using server = slowServer(0);
  using gateway = scriptedGateway(() => ({ reasoning: "So.", score: 9 }));
  const judged = { judge_model: "j", evaluators: [{ kind: "rubric", params: { criteria: "Good." } }] };
  // Waiting takes 2 seconds, so this timer would fire meanwhile. It belongs to no case, so it is not waited for.
  const alarm = "queue.push(() => setTimeout(() => console.log('waited'), 1500));";
  const env = { FAST: server.url.href, ...gateway.env };
  const { exitCode, stderr } = await runWithCheck(work + alarm, env, what.includes("judge") ? judged : {});
  expect([exitCode, stderr.includes("waited")]).toEqual([0, false]);
});

test("nothing that a module prints is lost when it exits", async () => {
  const { exitCode, stderr } = await runWithCheck(
    'for (let line = 1; line <= 3000; line++) console.log("x".repeat(200), line); process.exit(0);',
  );
  expect([exitCode, stderr.match(/x \d+$/gm).length]).toEqual([3, 3000]);
});

test.each([
  ["a slow reader gets all of it", "(sleep 2; wc -l)", /^\s*40\n0\n$/],
  ["a reader that leaves early does not change the exit code", "true", /^0\n$/],
])("with more output than a pipe holds, %s", async (_, reader, expected) => {
  const rows = [{ input: "a", output: "b" }];
  const candidates = { subject: { kind: "system" }, dataset: { kind: "fixed", rows } };
  const evaluators = Array.from({ length: 20 }, (_, index) => ({ kind: "secrets", name: `check-${index}` }));
  const suites = Array.from({ length: 40 }, (_, index) => [
    `${index}.yaml`,
    definition({ ...candidates, evaluators }, `suite-${index}`),
  ]);
  using dir = project(Object.fromEntries(suites));
  const script = `("$0" "$1" run --json 2>/dev/null; echo $? > code) | ${reader}; cat code`;
  const shell = Bun.spawn(["sh", "-c", script, RUNTIME, CLI], { cwd: dir.path, env: CLEAN_ENV });
  expect(await shell.stdout.text()).toMatch(expected);
});
