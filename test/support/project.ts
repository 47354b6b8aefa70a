import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { stringify } from "yaml";

export const ROOT = resolve(import.meta.dir, "../..");
export const CLI = join(ROOT, "bin/proofmark.js");

/** The tests themselves run on Bun. With PROOFMARK_TEST_NODE, the path of a Node.js, the product runs on that. */
export const ON_NODE = Boolean(process.env.PROOFMARK_TEST_NODE);
export const RUNTIME = process.env.PROOFMARK_TEST_NODE || process.execPath;

/** None of the caller's keys or CI variables reaches a test's process; without a key there is no default gateway. */
export const CLEAN_ENV = {
  PATH: `${dirname(RUNTIME)}:${dirname(process.execPath)}:${process.env.PATH}`,
  HOME: process.env.HOME,
};

export function definition(spec, name = "suite") {
  return stringify({ kind: "evaluation", metadata: { name }, spec });
}

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A scratch project that imports "proofmark" and runs the real command line: `using dir = project({...})`. */
export function project(files = {}, env = {}) {
  const path = mkdtempSync(join(tmpdir(), "proofmark-"));
  mkdirSync(join(path, "node_modules"));
  symlinkSync(ROOT, join(path, "node_modules/proofmark"));
  const self = {
    path,
    write(name, content) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), content);
    },
    read: (name) => readFileSync(join(path, name), "utf8"),
    exists: (name) => existsSync(join(path, name)),
    /** Starts `bun ...args` here, or the command line on the runtime under test, for a test that signals or watches it. */
    spawn: (args, moreEnv = {}, runtime = args[0] === CLI ? RUNTIME : process.execPath) =>
      Bun.spawn([runtime, ...args], {
        cwd: path,
        env: { ...CLEAN_ENV, ...env, ...moreEnv },
        stdin: "ignore",
        stdout: "pipe",
        stderr: "pipe",
      }),
    async bun(args, moreEnv = {}, runtime?) {
      const child = self.spawn(args, moreEnv, runtime);
      const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
      return { stdout, stderr, exitCode };
    },
    /** Runs a script on the runtime under test. */
    script: (args, moreEnv = {}) => self.bun(args, moreEnv, RUNTIME),
    cli: (...args) => self.bun([CLI, ...args]),
    /** `proofmark run --json`, with the first suite's run.json and cases.jsonl parsed. */
    async run(...args) {
      const result = await self.cli("run", "--json", ...args);
      const runs = parseLines(result.stdout);
      return { ...result, runs, run: runs[0], cases: runs[0] ? self.cases(runs[0].id) : [] };
    },
    runIds: () =>
      readdirSync(join(path, "runs"))
        .filter((name) => !name.startsWith("."))
        .sort(),
    cases: (id) => (self.exists(`runs/${id}/cases.jsonl`) ? parseLines(self.read(`runs/${id}/cases.jsonl`)) : []),
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }),
  };
  for (const [name, content] of Object.entries(files)) self.write(name, content);
  return self;
}

export const scoreOf = (holder, name) => holder.scores.find((score) => score.name === name);
