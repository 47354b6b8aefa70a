import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { nameOfFile } from "../authoring/suite-name.ts";
import { ProofmarkError } from "../core/errors.ts";
import { entryPath, IS_EXECUTABLE } from "../core/package.ts";
import { type ChildProgram, performInChild } from "./child/perform-in-child.ts";
import type { ChildExit } from "./child/supervise.ts";
import { findImport } from "./eval-file/imports.ts";
import { UnpackedLibrary } from "./executable/unpack.ts";
import { failTask } from "./tasks/perform.ts";
import type { Emit, Task } from "./tasks/task.ts";

const REPORT_CHARACTERS = 1500;
const VITEST_ENTRY = /^proofmark\/vitest$/;
const BUN_TEST = /^bun:test$/;
const BUN_MODULE = /^bun(:\w+)?$/;
/** These take hooks and tests in any process. Others, such as Jest and Mocha, throw unless they started it. */
const UNSUPPORTED_RUNNER = /^(node:test|ava|brittle|qunit|tap|tape|uvu|zora|@japa\/runner)$/;

type Command = Pick<ChildProgram, "command" | "args" | "env" | "isTestRunner">;

/** Does a task for each suite of an eval file, in a child process. */
export async function performInEvalFile(task: Task, file: string, emit: Emit): Promise<void> {
  const suite = { name: nameOfFile(file), file };
  if (!existsSync(file)) {
    const error = new ProofmarkError("file_not_found", `There is no file ${file}`, { hint: "Check the path." });
    return failTask(task, suite, error, emit);
  }
  // The `mock` of node:test works without its runner.
  const runner = findImport(file, UNSUPPORTED_RUNNER, ({ names }) => !names?.every((name) => name === "mock"));
  if (runner) {
    const reason = `${file} uses ${runner.specifier}, whose hooks and tests would be skipped`;
    const hint = 'Use the hooks of Vitest, with "proofmark/vitest", or of bun:test. Or set up with a top-level await.';
    return failTask(task, suite, new ProofmarkError("eval_file_failed_to_load", reason, { hint }), emit);
  }
  const program = commandFor(realpathSync(file));
  const missing = missingFor(program);
  if (missing) {
    const reason = `${file} is written for a test runner that needs ${missing}, which is not installed`;
    return failTask(task, suite, new ProofmarkError("eval_file_failed_to_load", reason, { hint: "" }), emit);
  }
  using library = IS_EXECUTABLE && program.isTestRunner ? new UnpackedLibrary() : undefined;
  const unpacked = library?.unpack();
  if (unpacked instanceof ProofmarkError) return failTask(task, suite, unpacked, emit);
  await performInChild(task, [file], emit, {
    ...program,
    args: [...program.args, ...(unpacked?.args ?? [])],
    env: { ...program.env, ...unpacked?.env },
    nameSuite: async () => suite.name,
    explain: (exit) => explain(file, exit, program.isTestRunner ? errorsInBunReport(exit.stderr) : ""),
  });
}

/** A file that is written for a test runner is run by that runner, so that none of its hooks or mocks is skipped. */
function commandFor(path: string): Command {
  const onBun = process.versions.bun !== undefined;
  if (findImport(path, VITEST_ENTRY)) {
    const host = IS_EXECUTABLE ? projectEntryPath("vitest-host", path) : entryPath("vitest-host");
    return { command: onBun ? "node" : undefined, args: [host, path] };
  }
  if (IS_EXECUTABLE && !findImport(path, BUN_TEST) && !hasBunPreload()) return { args: [entryPath("eval-file"), path] };
  if (onBun) return bunTestCommand(path);
  // Code that is written for both runtimes imports Bun's modules only once it has found that it is on Bun.
  const needsBun = findImport(path, BUN_MODULE, ({ isOptional }) => !isOptional) || hasBunPreload();
  if (needsBun) return { ...bunTestCommand(path), command: "bun" };
  return { args: [...process.execArgv, projectEntryPath("eval-file", path), path] };
}

/** What another runtime needs, and is not there. It cannot read the files inside the executable. */
function missingFor({ command, args }: Command): string | undefined {
  if (!command) return undefined;
  if (spawnSync(command, ["--version"]).error) return command;
  return IS_EXECUTABLE && args.includes(entryPath("vitest-host")) ? "the npm package proofmark" : undefined;
}

function hasBunPreload(): boolean {
  return existsSync("bunfig.toml") && /^\s*preload\s*=/m.test(readFileSync("bunfig.toml", "utf8"));
}

/** The entry must be of the copy of Proofmark that the file imports, which is another one if we are installed globally. */
function projectEntryPath(name: string, importer: string): string {
  try {
    const path = join(dirname(createRequire(importer).resolve("proofmark/package.json")), "dist", `${name}.js`);
    return existsSync(path) ? path : entryPath(name);
  } catch {
    return entryPath(name);
  }
}

/**
 * Left alone, `bun test` would set NODE_ENV=test, load `.env.test` and move the clock to UTC, and an agent could behave
 * otherwise than in production. The file gets this process's environment instead, as a Definition's agent does.
 */
function bunTestCommand(path: string): Command {
  const { NODE_ENV = "", TZ = Intl.DateTimeFormat().resolvedOptions().timeZone } = process.env;
  const env = { NODE_ENV, TZ, NO_COLOR: "1" };
  const added = ["NODE_ENV", "NO_COLOR", "VITEST_POOL_ID", "VITEST_WORKER_ID"];
  const cleanUp = added.flatMap((name) => (name in process.env ? [] : `delete process.env.${name};`)).join("");
  // We hide the runner's report, which is on standard error. Bun writes it past `console` and has no silent reporter,
  // so the only way to keep the user's logs is to move them to standard output.
  const preload = `data:text/javascript,${cleanUp}console.error=console.warn=console.log`;
  return { env, args: ["test", "--no-env-file", "--preload", preload, path], isTestRunner: true };
}

/** The error for a child that ended without saying what went wrong. `cause` is what its output shows. */
function explain(file: string, { exitCode, how, declared, loaded }: ChildExit, cause: string): ProofmarkError {
  if (declared === 0 && exitCode === 0) return new ProofmarkError("eval_file_empty", `${file} never calls defineEval`);
  if (!loaded && cause) {
    return new ProofmarkError("eval_file_failed_to_load", `${file} failed to load:\n${cause}`, { hint: "" });
  }
  if (cause) return new ProofmarkError("eval_file_crashed", `${file} ended ${how}:\n${cause}`, { hint: "" });
  const hint = "Look for a call of exit, for an uncaught error, and for test.only or describe.skip.";
  return new ProofmarkError("eval_file_crashed", `${file} ended ${how} before its work was done`, { hint });
}

/** The errors and their places, out of the report of `bun test`. */
function errorsInBunReport(report: string): string {
  const lines = report.split("\n").filter((line) => /^(\w*error|\w*Exception|\(fail\)|panic)|^\s+at \S/i.test(line));
  return lines.slice(0, 6).join("\n").slice(0, REPORT_CHARACTERS);
}
