import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { CLEAN_ENV, CLI, ROOT, RUNTIME } from "../support/project.ts";

export const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));
export const BOT = "github-actions[bot]";
export const HEAD = "1".repeat(40);
export const TOKEN = "ghs_scripted0123456789";

export function pullRequest(from = "team/bot") {
  const base = { ref: "main", repo: { full_name: "team/bot" } };
  return { pull_request: { number: 7, base, head: { sha: HEAD, repo: { full_name: from } } } };
}

/** Puts the command where a package manager would. */
export function install(dir, folder = "node_modules/.bin") {
  mkdirSync(join(dir.path, folder), { recursive: true });
  symlinkSync(CLI, join(dir.path, folder, "proofmark"));
}

/** GitHub on loopback: the comments of one pull request, the Actions cache, and a runner for action.yml. */
export function github() {
  const home = mkdtempSync(join(tmpdir(), "proofmark-github-"));
  let lastId = 0;
  let lastRun = 0;
  const self = {
    comments: [] as any[],
    caches: [] as { key: string; path: string; copy: string }[],
    /** May answer in the API's place, or after `answer()` has carried the request out. */
    intercept: (_request, answer) => answer(),
    add(login, body) {
      self.comments.push({ id: ++lastId, user: login && { login }, body });
      return self.comments.at(-1);
    },
    job,
    [Symbol.dispose]() {
      server.stop(true);
      rmSync(home, { recursive: true, force: true });
    },
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => self.intercept(request, () => answer(request)),
  });
  const url = `http://127.0.0.1:${server.port}`;

  async function answer(request) {
    const refuse = (status, message) => Response.json({ message }, { status });
    const { pathname, searchParams } = new URL(request.url);
    const token = request.headers.get("authorization")?.replace("Bearer ", "");
    if (token !== TOKEN && token !== "read-only") return refuse(401, "Bad credentials");
    if (pathname === "/graphql") return Response.json({ data: { viewer: { login: BOT } } });
    const isList = pathname === "/repos/team/bot/issues/7/comments";
    if (isList && request.method === "GET") {
      const size = Math.min(100, Number(searchParams.get("per_page") ?? 30));
      const page = Number(searchParams.get("page") ?? 1);
      return Response.json(self.comments.slice((page - 1) * size, page * size));
    }
    if (token === "read-only") return refuse(403, "Resource not accessible by integration");
    const comment = self.comments.find(({ id }) => pathname === `/repos/team/bot/issues/comments/${id}`);
    if (comment && request.method === "DELETE") {
      self.comments.splice(self.comments.indexOf(comment), 1);
      return new Response(null, { status: 204 });
    }
    const { body } = await request.json();
    if ([...body].length > 65_536) return refuse(422, "Body is too long (maximum is 65536 characters)");
    if (isList && request.method === "POST") return Response.json(self.add(BOT, body), { status: 201 });
    if (comment && request.method === "PATCH") return Response.json(Object.assign(comment, { body }));
    return refuse(404, "Not Found");
  }

  /** The actions that ours uses. Each returns its outputs. */
  const USES = {
    "actions/github-script@v8": ({ script }) => ({ result: new Function("process", script)({ execPath: RUNTIME }) }),
    "actions/cache/restore@v4"({ path, key, "restore-keys": prefixes }) {
      const [found] = [key, ...prefixes.trim().split("\n")].flatMap(
        (prefix) => self.caches.findLast((cache) => cache.path === path && cache.key.startsWith(prefix)) ?? [],
      );
      if (found) cpSync(found.copy, path, { recursive: true });
    },
    "actions/cache/save@v4"({ path, key }) {
      if (self.caches.some((cache) => cache.key === key)) throw new Error("A cache cannot be replaced");
      const copy = mkdtempSync(join(home, "cache-"));
      cpSync(path, copy, { recursive: true });
      self.caches.push({ key, path, copy });
    },
  };

  /** Starts a job in a project. The function that it returns runs the action's steps, with some inputs. */
  function job(dir, options: any = {}) {
    const { eventName = "pull_request", event = pullRequest(), run = ++lastRun, attempt = 1, matrix = null } = options;
    const temp = mkdtempSync(join(home, "job-"));
    writeFileSync(join(temp, "event.json"), JSON.stringify(event));
    const jobEnv = {
      ...CLEAN_ENV,
      CI: "true",
      GITHUB_ACTIONS: "true",
      GITHUB_ACTION_PATH: options.actionPath ?? ROOT,
      GITHUB_API_URL: url,
      GITHUB_GRAPHQL_URL: `${url}/graphql`,
      GITHUB_SERVER_URL: url,
      GITHUB_REPOSITORY: "team/bot",
      GITHUB_WORKSPACE: dir.path,
      GITHUB_WORKFLOW_REF: `team/bot/.github/workflows/gate.yml@${options.ref ?? "refs/pull/7/merge"}`,
      GITHUB_REF: options.ref ?? "refs/pull/7/merge",
      GITHUB_JOB: options.job ?? "gate",
      GITHUB_EVENT_NAME: eventName,
      GITHUB_EVENT_PATH: join(temp, "event.json"),
      GITHUB_RUN_ID: `${9000 + run}`,
      GITHUB_RUN_NUMBER: `${run}`,
      GITHUB_RUN_ATTEMPT: `${attempt}`,
      RUNNER_TEMP: temp,
      ...options.env,
    };

    async function runScript(step, env) {
      const files = mkdtempSync(join(temp, "step-"));
      const [script, output, summary] = ["script.sh", "output", "summary"].map((name) => join(files, name));
      writeFileSync(script, step.run);
      for (const file of [output, summary]) writeFileSync(file, "");
      const child = Bun.spawn([step.shell, "--noprofile", "--norc", "-eo", "pipefail", script], {
        cwd: dir.path,
        env: { ...jobEnv, ...env, GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary },
        stderr: "pipe",
      });
      options.onStep?.(step.id, child);
      const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
      const pairs = [...readFileSync(output, "utf8").matchAll(/^([\w-]+)<<(.+)\n([\s\S]*?)\n\2$/gm)];
      const outputs = Object.fromEntries(pairs.map(([, name, , value]) => [name, value]));
      return { exitCode, outputs, log: stdout + stderr, summary: readFileSync(summary, "utf8") };
    }

    return async (given = {}) => {
      const context: any = { github: { token: TOKEN, run_id: 9000 + run, run_attempt: attempt }, matrix, steps: {} };
      const defaults = Object.entries<any>(ACTION.inputs).map(([name, input]) => [name, fill(input.default, context)]);
      context.inputs = { ...Object.fromEntries(defaults), "retry-wait": "0", ...given };
      const result = { exitCode: 0, log: "", summary: "" };
      for (const step of ACTION.runs.steps) {
        if (result.exitCode !== 0 && !step.if?.includes("always()")) continue;
        if (step.if && !evaluate(step.if, context)) continue;
        const done = step.uses
          ? { outputs: USES[step.uses](fillAll(step.with, context)), exitCode: 0, log: "", summary: "" }
          : await runScript({ ...step, run: fill(step.run, context) }, fillAll(step.env, context));
        context.steps[step.id] = done;
        result.log += done.log;
        result.summary += done.summary;
        if (!step["continue-on-error"]) result.exitCode ||= done.exitCode;
      }
      const outputs = Object.entries<any>(ACTION.outputs).map(([name, { value }]) => [name, fill(value, context)]);
      return { ...result, ...Object.fromEntries(outputs) };
    };
  }
  return self;
}

/** As much of GitHub's expressions as action.yml uses. */
function evaluate(expression, context) {
  if (expression.includes(" && ")) return expression.split(" && ").every((part) => evaluate(part, context));
  if (expression === "always()") return true;
  const [, left, operator, right] = expression.match(/^(\S+) ([=!]=) '(.*)'$/) ?? [];
  if (operator) return ((evaluate(left, context) ?? "") === right) === (operator === "==");
  const [, inner] = expression.match(/^toJSON\((.*)\)$/) ?? [];
  if (inner) return JSON.stringify(evaluate(inner, context), null, 2);
  if (!/^[\w.-]+$/.test(expression)) throw new Error(`Unknown expression: ${expression}`);
  return expression.split(".").reduce((value, key) => value?.[key], context);
}

const fill = (text, context) => text.replace(/\$\{\{ (.*?) \}\}/g, (_, inner) => evaluate(inner, context) ?? "");
const fillAll = (texts, context) =>
  Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text, context)]));
