// The child process for an eval file that imports "proofmark/vitest". It starts the project's own Vitest on that file,
// so that hooks, mocks and set-up files all apply. The task is done in Vitest's worker, whose messages are passed on.
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { createRequire } from "node:module";
import { relative } from "node:path";
import { pathToFileURL } from "node:url";
import type * as VitestNode from "vitest/node";
import { isRecord } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError, storeError } from "../../core/errors.ts";
import { requestedTask, tellParent } from "../child/channel.ts";
import { TASK_VARIABLE } from "../child/protocol.ts";
import { runMain } from "../run-main.ts";

void runMain(async () => {
  const [task, path] = [requestedTask(), process.argv[2]];
  if (!task || !path) throw new Error("Only the command line starts this file");
  const file = relative(task.startedIn, path);
  const error = await runVitest(path, file, JSON.stringify(task)).catch((thrown: unknown) => {
    const reason = `Vitest could not run ${file}:\n${messageOf(thrown)}`;
    return new ProofmarkError("eval_file_failed_to_load", reason, { hint: "" });
  });
  if (error) await tellParent({ error: storeError(error) });
  return 0;
});

/** Gives the error for whatever went wrong outside the suites. */
async function runVitest(path: string, file: string, task: string): Promise<ProofmarkError | undefined> {
  const { createVitest }: typeof VitestNode = await import(
    pathToFileURL(createRequire(path).resolve("vitest/node")).href
  );
  const workers = passOnMessages();
  // The worker inherits the task. Only in the pool "forks" is it a process, which can send messages and get signals.
  process.env[TASK_VARIABLE] = task;
  const vitest = await createVitest("test", {
    watch: false,
    pool: "forks",
    reporters: [{}],
    coverage: { enabled: false },
    disableConsoleIntercept: true,
  });
  // Vitest would exit at once on a signal. The worker should get it instead, and store its results.
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.removeAllListeners(signal).on(signal, () => {
      for (const worker of workers) worker.kill(signal);
    });
  }
  try {
    // Before Vitest 4.1, this method was called `init`.
    await (vitest.standalone ?? vitest.init).call(vitest);
    const project = vitest.projects.find((each) => each.matchesTestGlob(path)) ?? vitest.getRootProject();
    const { testModules, unhandledErrors } = await vitest.runTestSpecifications([project.createSpecification(path)]);
    return errorOf(file, testModules[0], unhandledErrors);
  } finally {
    await vitest.close();
  }
}

/** Sends our messages on, and hides them from Vitest, which may take them for its own. Gives the workers that sent any. */
function passOnMessages(): Set<ChildProcess> {
  const workers = new Set<ChildProcess>();
  subscribe("child_process", (started) => {
    const child = (started as { process: ChildProcess }).process;
    const emit: (event: string, ...args: unknown[]) => boolean = child.emit.bind(child);
    child.emit = (event: string, ...args: unknown[]) => {
      const [message] = args;
      if (event !== "message" || !isRecord(message) || !("proofmark" in message)) return emit(event, ...args);
      workers.add(child);
      return process.send?.(message) ?? false;
    };
  });
  return workers;
}

function errorOf(
  file: string,
  module: VitestNode.TestModule | undefined,
  unhandled: unknown[],
): ProofmarkError | undefined {
  const groups = module ? [module, ...module.children.allSuites()] : [];
  const tests = [...(module?.children.allTests() ?? [])];
  const errors = [...groups.flatMap((group) => group.errors()), ...tests.flatMap((test) => test.result().errors ?? [])];
  const [first] = [...errors, ...unhandled];
  if (first === undefined) return undefined;
  const cause = isRecord(first) ? String(first.message) : messageOf(first);
  return tests.length === 0 && errors.length > 0
    ? new ProofmarkError("eval_file_failed_to_load", `${file} failed to load:\n${cause}`, { hint: "" })
    : new ProofmarkError("eval_file_crashed", `${file} failed under Vitest:\n${cause}`, { hint: "" });
}
