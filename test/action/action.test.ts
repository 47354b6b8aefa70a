import { expect, test } from "bun:test";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { renderComment } from "../../action/comment-text.js";
import { failure, scriptedGateway } from "../support/gateway.ts";
import { commitAll } from "../support/git.ts";
import { definition, project } from "../support/project.ts";
import { ACTION, BOT, github, HEAD, install, pullRequest, TOKEN } from "./runner.ts";

const GOOD = { kind: "contains", params: { value: "good" } };
const MODEL = { kind: "model", ref: "m" };
const fixed = (rows) => ({ kind: "fixed", rows });
const asking = (inputs, name = "suite", spec = {}) =>
  definition(
    { subject: MODEL, dataset: fixed(inputs.map((input) => ({ id: input, input }))), evaluators: [GOOD], ...spec },
    name,
  );
const headlines = (hub) => hub.comments.map(({ body }) => body.match(/\*\*Proofmark: (.*?)\*\*/)?.[1]);
const git = (dir, ...args) => Bun.spawnSync(["git", ...args], { cwd: dir.path }).stdout.toString();

function installed(files) {
  const dir = project({ "proofmark.yaml": "calls: { retries: 0 }\n", ...files });
  install(dir);
  return dir;
}

/** Stands in for the command where its work does not matter. It notes how it was called, and exits with $CODE. */
function addFake(dir, path = "node_modules/.bin/proofmark") {
  const script = `#!/bin/sh
printf '%s\\n' "$0" "$@" >> "$GITHUB_WORKSPACE/calls"; env > "$GITHUB_WORKSPACE/env"
mkdir -p .proofmark/cache
while [ "$1" != --markdown ]; do shift; done
[ -n "$NO_REPORT" ] || echo "## report" > "$2"
exit "\${CODE:-0}"
`;
  dir.write(path, script);
  chmodSync(join(dir.path, path), 0o755);
  return dir;
}

test("one comment follows the verdict, a model's text stays text, and a failed job's cache is used", async () => {
  const answer = "Ask @octocat about #12.\n::error title=x::injected\n## ✅ suite: pass\n<!-- proofmark -->";
  using gateway = scriptedGateway(({ model, text }) => {
    seen.push(...headlines(hub));
    return model === "j" ? { reasoning: "Fine.", score: 9 } : text === "b" ? answer : "good";
  });
  const seen = [];
  const judged = { judge_model: "j", evaluators: [GOOD, { kind: "rubric", params: { criteria: "Fine." } }] };
  using dir = installed({ "a.eval.yaml": asking(["a", "b"], "suite", judged) });
  using hub = github();

  const failed = await hub.job(dir, { env: gateway.env })();
  expect(failed).toMatchObject({ exitCode: 1, classification: "regression" });
  expect(failed.log.match(/^::error /gm)).toHaveLength(1);
  expect(failed.log).toMatch(/^::error file=a.eval.yaml,/m);
  expect(failed.log).not.toContain("Retry");
  const { body } = hub.comments[0];
  expect(body).toContain(`**Proofmark: regression** for ${HEAD}`);
  expect(body).toContain("Ask @&#8203;octocat about #&#8203;12.");
  expect(body.match(/^(## |<!--).{8}/gm)).toEqual(["<!-- proofma", "## ❌ suite:"]);

  rmSync(join(dir.path, ".proofmark"), { recursive: true });
  dir.write("a.eval.yaml", asking(["a"], "suite", judged));
  gateway.requests.length = 0;
  expect(await hub.job(dir, { env: gateway.env })()).toMatchObject({ exitCode: 0, classification: "pass" });
  expect(gateway.requests.map(({ model }) => model)).toEqual(["m"]);
  expect(headlines(hub)).toEqual(["pass"]);
  expect(new Set(seen)).toEqual(new Set(["no verdict yet"]));
});

test("an outage is resumed, and leaves no trace once it is over", async () => {
  let outages = 2;
  using gateway = scriptedGateway(({ text }) => (text === "c" && outages-- > 0 ? failure(503) : "good"));
  using dir = installed({ "1.eval.yaml": asking(["a"], "one"), "2.eval.yaml": asking(["b", "c"], "two") });
  using hub = github();
  const result = await hub.job(dir, { env: gateway.env })();
  expect(result).toMatchObject({ exitCode: 0, classification: "pass" });
  expect(gateway.requests.map(({ text }) => text).sort()).toEqual(["a", "b", "c", "c", "c"]);
  expect(result.log).not.toContain("::error");
  expect(result.summary.match(/^## .*/gm)).toEqual(["## ✅ one: pass", "## ✅ two: pass"]);
  expect(readdirSync(result.runs).filter((name) => !name.startsWith("."))).toHaveLength(2);
});

test("a cancelled job is not retried, and its comment does not pass", async () => {
  let step;
  using gateway = scriptedGateway(() => new Promise(() => step.kill("SIGINT")));
  using dir = installed({ "a.eval.yaml": asking(["a"]) });
  using hub = github();
  const onStep = (_id, child) => {
    step = child;
  };
  expect((await hub.job(dir, { env: gateway.env, onStep })()).exitCode).toBe(3);
  expect(gateway.requests).toHaveLength(1);
  expect(headlines(hub)).toEqual(["harness_error"]);
});

test("in a shallow clone, an unmerged change is not compared with the baseline that it rewrote", async () => {
  const rows = (output) => Array.from({ length: 30 }, (_, id) => ({ id: `c${id}`, input: `q${id}`, output }));
  const recorded = (output) =>
    asking([], "suite", { subject: { kind: "traffic" }, dataset: fixed(rows(output)), thresholds: { regression: {} } });
  using origin = project();
  const accept = async (output) => {
    origin.write("bot/a.eval.yaml", recorded(output));
    await origin.run("bot");
    expect(await origin.cli("baseline", "accept", "bot/a.eval.yaml")).toMatchObject({ exitCode: 0 });
    return commitAll(origin);
  };
  const base = await accept("good");
  git(origin, "branch", "-M", "main");
  git(origin, "switch", "-c", "change");
  const change = await accept("bad");
  using hub = github();
  const repository = { default_branch: "main" };
  const classify = async (options) => {
    using dir = project();
    git(dir, "init", "-q");
    git(dir, "remote", "add", "origin", `file://${origin.path}`);
    git(dir, "fetch", "--depth=1", "origin", "change");
    git(dir, "checkout", "FETCH_HEAD");
    install(dir);
    return (await hub.job(dir, options)({ "working-directory": "bot" })).classification;
  };
  const events = [
    {},
    { eventName: "merge_group", event: { merge_group: { base_sha: base } } },
    { eventName: "push", event: { repository }, ref: "refs/heads/change" },
    { eventName: "issue_comment", event: { repository }, ref: "refs/heads/main", env: { GITHUB_SHA: base } },
    { eventName: "push", event: { repository }, ref: "refs/heads/main", env: { GITHUB_SHA: change } },
  ];
  expect(await Promise.all(events.map(classify))).toEqual([...Array(4).fill("regression"), "pass"]);
  expect(hub.comments).toHaveLength(1);
});

test.concurrent.each([
  [{ CODE: "1" }, 1, 1],
  [{ CODE: "2" }, 2, 1],
  [{ CODE: "3" }, 3, 3],
  [{ CODE: "4" }, 4, 1],
  [{ CODE: "0", NO_REPORT: "1" }, 2, 1],
  [{ CODE: "1", NO_REPORT: "1" }, 2, 1],
  [{ CODE: "137" }, 3, 1],
])("a command that ends with %j gives %d, after %d attempts", async (env, exitCode, attempts) => {
  using dir = addFake(project());
  using hub = github();
  expect((await hub.job(dir, { env })({ comment: "false" })).exitCode).toBe(exitCode);
  expect(dir.read("calls").match(/^run$/gm)).toHaveLength(attempts);
  // It left no run to resume.
  expect(dir.read("calls")).not.toContain("--resume");
  expect(hub.comments).toEqual([]);
});

test("whatever stops the gate also replaces a passing comment", async () => {
  using dir = addFake(project());
  using hub = github();
  await hub.job(dir)();
  const passing = hub.comments[0].body;
  const killGate = (id, child) => id === "gate" && child.kill("SIGKILL");
  for (const [inputs, cause, options] of [
    [{ command: "./absent" }, "did not start"],
    [{ retries: "many" }, "retries must be a whole number"],
    [{ args: "--tag 'open" }, "quote that is not closed"],
    [{ args: "--out=runs" }, "sets --out itself"],
    [{}, "stopped before the gate gave a verdict", { onStep: killGate }],
  ] as any) {
    hub.comments[0].body = passing;
    expect((await hub.job(dir, options)(inputs)).exitCode).not.toBe(0);
    expect(hub.comments.map(({ body }) => body)).toEqual([expect.stringContaining(cause)]);
    expect(hub.comments[0].body).not.toContain("✅");
  }
});

test("the result does not depend on the comment", async () => {
  using dir = addFake(project());
  using hub = github();
  const event = pullRequest("stranger/bot");
  const passed = await hub.job(dir, { event })({ token: "read-only" });
  expect(passed.exitCode).toBe(0);
  expect(passed.log.match(/^::warning .*pull-requests: write/gm)).toHaveLength(1);
  expect((await hub.job(dir, { event, env: { CODE: "1" } })({ token: "" })).exitCode).toBe(1);
  expect(hub.comments).toEqual([]);

  // The comment is added, but the answer is lost.
  hub.intercept = async (request, answer) => {
    const response = await answer();
    return request.method === "POST" && request.url.endsWith("/comments") ? failure(502) : response;
  };
  expect((await hub.job(dir)()).exitCode).toBe(0);
  expect(headlines(hub)).toEqual(["pass"]);
});

test("it finds its own comment among hundreds, and leaves a stranger's and a newer run's alone", async () => {
  using dir = addFake(project());
  using hub = github();
  await hub.job(dir, { run: 9 })();
  const { body } = hub.comments.pop();
  const forged = body.replace("run 9.1", "run 999.1");
  const others = [hub.add("stranger", forged), hub.add(BOT, `Quoted: ${forged}`), hub.add(null, forged)];
  for (let count = 0; count < 197; count++) others.push(hub.add("reviewer", "Hm."));
  const before = structuredClone(others);
  hub.add(BOT, body);
  hub.add(BOT, body);

  await hub.job(dir, { run: 10, attempt: 2, env: { CODE: "1" } })();
  expect(headlines(hub).slice(200)).toEqual(["regression"]);
  await hub.job(dir, { run: 10, attempt: 1 })();
  await hub.job(dir, { run: 9, attempt: 3 })();
  expect(headlines(hub).slice(200)).toEqual(["regression"]);
  expect(hub.comments.slice(0, 200)).toEqual(before);
});

test("each job, matrix entry and use in a job keeps a comment of its own", async () => {
  using dir = addFake(project());
  using hub = github();
  for (const run of [1, 2]) {
    const twice = hub.job(dir, { run });
    await twice({ args: `--subject-version ${run}` });
    await twice();
    await hub.job(dir, { run, job: "other" })();
    await hub.job(dir, { run, matrix: { model: "@large`" }, env: { CODE: "1" } })();
  }
  expect(headlines(hub)).toEqual(["pass", "pass", "pass", "regression"]);
  expect(hub.comments[3].body).toContain("in `gate, @large` (");
});

test("no shell reads an input, and the gate does not get the token", async () => {
  expect(ACTION.runs.steps.filter(({ run, with: given }) => (run ?? given.script)?.includes("${{"))).toEqual([]);
  using dir = addFake(project());
  using hub = github();
  await hub.job(dir)({ args: `--tag "a b"\n--case '$(echo 1)' --tag=;x`, paths: "'my evals' *", baseline: "none" });
  const args = ["--tag", "a b", "--case", "$(echo 1)", "--tag=;x", "--", "my evals", "*", ""];
  expect(dir.read("calls").split("\n").slice(6)).toEqual(args);
  expect(dir.read("env")).not.toContain(TOKEN);
});

test.concurrent.each([
  [["node_modules/.bin/proofmark", "bot/node_modules/.bin/proofmark"], "bot/node_modules/.bin/proofmark"],
  [["node_modules/.bin/proofmark", "bot/.venv/bin/proofmark"], "bot/.venv/bin/proofmark"],
  [[".pnp.cjs", "tools/yarn"], "tools/yarn\nrun\n--binaries-only\nproofmark"],
  [["bun.lock", "tools/proofmark"], "tools/proofmark"],
])("in a monorepo with %j, it starts %j", async (files, command) => {
  using dir = project({ "bot/README.md": "" });
  for (const file of files) addFake(dir, file);
  using hub = github();
  const env = { PATH: `${dir.path}/tools:/usr/bin:/bin` };
  await hub.job(dir, { env })({ "working-directory": "bot", comment: "false" });
  expect(dir.read("calls")).toStartWith(`${dir.path}/${command}\nrun\n--out\n`);
});

test("a project on Bun runs on Bun, and its script named proofmark is not taken for the command", async () => {
  using dir = installed({
    "bun.lock": "",
    "package.json": JSON.stringify({ type: "module", scripts: { proofmark: "echo the script" } }),
    "agent.js": `export default () => (process.versions.bun ? "good" : "bad");`,
    "a.eval.yaml": asking(["a"], "suite", { subject: { kind: "agent", module: "agent.js" } }),
  });
  using hub = github();
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
  expect(await hub.job(dir, { env })({ comment: "false" })).toMatchObject({ exitCode: 0, classification: "pass" });
});

test("a stranger's code saves no cache, and a committed cache or pull_request_target is refused", async () => {
  using dir = addFake(project());
  using hub = github();
  await hub.job(dir, { event: pullRequest("stranger/bot") })({ comment: "false" });
  await hub.job(dir, { eventName: "issue_comment", event: {} })();
  await hub.job(dir, { eventName: "push", event: {} })({ cache: "false" });
  expect(hub.caches).toEqual([]);
  await hub.job(dir, { eventName: "push", event: {} })();
  expect(hub.caches).toHaveLength(1);

  const refused = (cause) => ({ exitCode: 2, log: expect.stringContaining(cause) });
  expect(await hub.job(dir, { eventName: "pull_request_target" })()).toMatchObject(refused("Use the event"));
  dir.write(".proofmark/cache/answers", "");
  commitAll(dir);
  expect(await hub.job(dir)()).toMatchObject(refused("Git tracks .proofmark/cache"));
});

test("a comment fits GitHub's limit, and keeps the verdict and each suite's heading, failures first", () => {
  const suite = fc.record({ passed: fc.boolean(), lengths: fc.array(fc.nat(4000), { maxLength: 30 }) });
  const render = (report) =>
    renderComment({
      marker: "m",
      title: "t",
      commit: "c",
      runUrl: "u",
      outcome: { classification: "regression", report },
    });
  const holds = (suites) => {
    const headings = suites.map(({ passed }, index) => `## ${passed ? "✅" : "❌"} s${index}`);
    const texts = suites.map(({ lengths }, index) => [headings[index], ...lengths.map((n) => `> ${"🙂".repeat(n)}.`)]);
    const report = texts.flat().join("\n\n");
    const body = render(report);
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(body.isWellFormed()).toBe(true);
    expect(body).toContain("Proofmark: regression");
    expect(body.includes("shortened")).toBe(body.length < report.length || report.length > 65_480);
    const withSign = (sign) => headings.filter((heading) => heading.includes(sign));
    expect(body.match(/^## .*/gm)).toEqual([...withSign("❌"), ...withSign("✅")]);
  };
  fc.assert(fc.property(fc.array(suite, { minLength: 1, maxLength: 12 }), holds), { seed: 1, numRuns: 50 });
  const crowded = render(`${`## ✅ ${"s".repeat(200)}\n\nPass\n\n`.repeat(400)}## ❌ last\n\nFail\n`);
  expect(crowded.length).toBeLessThanOrEqual(65_536);
  expect(crowded).toContain("## ❌ last");
});
