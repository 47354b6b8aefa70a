// The package as users get it: installed by each package manager, in a project outside the checkout.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { NODE, noNode } from "../support/node.ts";
import { project, ROOT } from "../support/project.ts";

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const PNPM = "pnpm@12.31.0";
const MINUTES = 60_000;

const evalFile = (from) => `import { contains, defineEval } from "${from}";
export default defineEval({
  name: "echo",
  agent: (input) => input.word.toUpperCase(),
  cases: [{ input: { word: "hi" }, evaluators: [contains("hi")] }],
});`;

const withoutBun = process.env.PATH.split(":").filter((folder) => !existsSync(join(folder, "bun")));
const NODE_ONLY = [dirname(NODE ?? ""), ...withoutBun].join(":");
const BUN_FIRST = `${dirname(process.execPath)}:${process.env.PATH}`;

/** Installing needs the caller's registry and certificate settings, but not what says who started the tests. */
function start(cwd, PATH, cmd) {
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(config_user_agent|execpath|node_execpath|config_local_prefix)|NODE|NODE_ENV|.*_API_KEY)$/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), PATH, NO_COLOR: "1", KONTINENT_BASE_URL: "http://127.0.0.1:9" };
  return Bun.spawn(cmd, { cwd, env, stdin: "ignore", stdout: "pipe", stderr: "pipe" });
}

async function succeed(cwd, PATH, ...cmd) {
  const child = start(cwd, PATH, cmd);
  const [exitCode, stderr, stdout] = await Promise.all([child.exited, child.stderr.text(), child.stdout.text()]);
  expect({ exitCode, stderr, stdout }).toMatchObject({ exitCode: 0 });
  return stdout;
}

function emptyProject(files) {
  const dir = project({ "package.json": '{ "type": "module" }', ...files });
  rmSync(join(dir.path, "node_modules"), { recursive: true });
  return dir;
}

const store = project();
const SOURCES = { "a tarball": join(store.path, "proofmark.tgz"), "a git URL": `git+file://${store.path}/repo.git` };

let commit;

beforeAll(async () => {
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", `--git-dir=${store.path}/repo.git`];
  await succeed(store.path, BUN_FIRST, "git", "init", "--quiet", "--bare", "repo.git");
  await succeed(ROOT, BUN_FIRST, ...git, `--work-tree=${ROOT}`, "add", ".");
  await succeed(ROOT, BUN_FIRST, ...git, `--work-tree=${ROOT}`, "commit", "--quiet", "--message", "snapshot");
  commit = (await succeed(ROOT, BUN_FIRST, ...git, "rev-parse", "HEAD")).trim();
  await succeed(ROOT, BUN_FIRST, "bun", "pm", "pack", "--ignore-scripts", "--filename", SOURCES["a tarball"]);
});
afterAll(() => store[Symbol.dispose]());

/** The commands of docs/getting-started.md. */
const MANAGERS = {
  npm: { path: NODE_ONLY, add: ["npm", "install", "--save-dev"], allowBuild: [], run: ["npx", "--no", "proofmark"] },
  pnpm: {
    path: NODE_ONLY,
    add: ["npx", "--yes", PNPM, "add", "--save-dev"],
    allowBuild: [],
    run: ["npx", "--yes", PNPM, "exec", "proofmark"],
  },
  bun: { path: BUN_FIRST, add: ["bun", "add", "--dev"], allowBuild: ["--trust"], run: ["bun", "run", "proofmark"] },
};

describe.each(Object.keys(MANAGERS))("installed with %s", (name) => {
  const { path, add, allowBuild, run } = MANAGERS[name];

  test.skipIf(name !== "bun" && noNode).each(Object.keys(SOURCES))(
    "from %s, it runs an eval file and a Definition",
    async (source) => {
      using dir = emptyProject({ "echo.eval.ts": evalFile("proofmark") });
      if (name === "pnpm" && source === "a git URL") {
        const key = `proofmark@${SOURCES[source]}#${commit}`;
        dir.write("pnpm-workspace.yaml", JSON.stringify({ allowBuilds: { [key]: true } }));
      }
      await succeed(dir.path, path, ...add, ...(source === "a git URL" ? allowBuild : []), SOURCES[source]);
      await succeed(dir.path, path, ...run, "init");
      expect(dir.read("evals/github-actions.yml")).toContain(`run: ${name} `);
      const runs = await succeed(dir.path, path, ...run, "run", "--json", "--html", "report.html");
      const runtime = name === "bun" ? "bun" : "node";
      expect(
        runs
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      ).toMatchObject(
        ["echo", "starter"].map((suite) => ({ suite, verdict: "pass", provenance: { [runtime]: expect.any(String) } })),
      );
      if (name === "bun") await succeed(dir.path, path, "bun", "test", "./echo.eval.ts");
      for (const file of ["schema/definition.json", "dist/types/index.d.ts", "action.yml", "action/gate.js"]) {
        expect(dir.exists(`node_modules/proofmark/${file}`)).toBe(true);
      }
    },
    10 * MINUTES,
  );
});

test.skipIf(noNode)(
  "an npm project with no Bun type-checks, runs a Vitest suite, and serves a gate",
  async () => {
    const compilerOptions = { module: "nodenext", target: "es2022", strict: true, noEmit: true };
    using dir = emptyProject({
      "tsconfig.json": JSON.stringify({ compilerOptions }),
      "echo.eval.ts": evalFile("proofmark"),
      "echo.test.ts": evalFile("proofmark/vitest"),
      "uses-testing.ts": 'export * from "proofmark/testing";',
    });
    const inProject = (...cmd) => succeed(dir.path, NODE_ONLY, ...cmd);
    const tools = ["vitest", "typescript", "@types/node"].map((name) => `${name}@${devDependencies[name]}`);
    await inProject("npm", "install", "--save-dev", SOURCES["a tarball"], ...tools);
    expect(Bun.which("bun", { PATH: NODE_ONLY })).toBeNull();
    await inProject("npx", "--no", "tsc");
    expect(await inProject("npx", "--no", "vitest", "run")).toMatch(/Tests +\d+ passed/);

    const proofmark = join(dir.path, "node_modules/.bin/proofmark");
    await inProject(proofmark, "init");
    const token = (await inProject(proofmark, "token", "create", "me", "--role", "admin")).trim();
    await using server = start(dir.path, NODE_ONLY, [proofmark, "serve", "--port", "0"]);
    const [url] = /http:\S+/.exec(Buffer.from((await server.stdout.getReader().read()).value).toString());
    await inProject(proofmark, "apply", "evals/starter.eval.yaml", "--server", url, "--token", token);
    expect(await inProject(proofmark, "gate", "starter", "--server", url, "--token", token)).toContain("=pass");
  },
  10 * MINUTES,
);

describe.skipIf(noNode)("on a Node.js that is too old", () => {
  async function runExample(bun) {
    using dir = project({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "20.19.0" });' });
    mkdirSync(join(dir.path, "bin"));
    if (bun) symlinkSync(process.execPath, join(dir.path, "bin/bun"));
    const command = [NODE, "--require", "./old.cjs", join(ROOT, "bin/proofmark.js"), "run", "--json"];
    const child = start(dir.path, join(dir.path, "bin"), [...command, join(ROOT, "examples/quickstart")]);
    return { exitCode: await child.exited, stdout: await child.stdout.text(), stderr: await child.stderr.text() };
  }

  test("the command uses Bun if it is installed", async () => {
    const { exitCode, stdout } = await runExample(true);
    expect([exitCode, JSON.parse(stdout).provenance.bun]).toEqual([0, Bun.version]);
  });

  test("and otherwise says in one line what to install", async () => {
    const { exitCode, stderr } = await runExample(false);
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringMatching(/^Proofmark needs Node\.js 22\.15 or later, or Bun.*\n$/),
    ]);
  });
});

test.skipIf(noNode)("a run loads nothing of the service, and no library that it does not use", async () => {
  const hook = `require("node:module").registerHooks({ load(url, context, next) { console.error("LOADED", url); return next(url, context); } });`;
  using dir = project({ "hook.cjs": hook });
  const command = [join(ROOT, "bin/proofmark.js"), "run", join(ROOT, "examples/quickstart")];
  const { exitCode, stderr } = await dir.bun(["--require", "./hook.cjs", ...command], {}, NODE);
  const files = [...stderr.matchAll(/^LOADED file:\/\/(.*)/gm)].map(([, file]) => file);
  const libraries = new Set(files.flatMap((file) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []));
  // The example has a `pii` check, which needs this one.
  expect([exitCode, ...libraries]).toEqual([0, "ibantools"]);
  const isOfService = (file) => readFileSync(file, "utf8").includes("/v1/evaluations/");
  const chunks = readdirSync(join(ROOT, "dist/chunks")).map((name) => join(ROOT, "dist/chunks", name));
  expect(chunks.some(isOfService)).toBe(true);
  expect(files.filter(isOfService)).toEqual([]);
});
