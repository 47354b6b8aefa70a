// What the commands `run` and `host` share.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { ProofmarkError } from "../core/errors.ts";
import { EXIT_CODES, type RunRecord, worstOf } from "../core/model/run.ts";
import { printRun, resultsFolderLine } from "../reports/print.ts";
import { findRun, listRunFolders, locateRun, readResults, type StoredRun } from "../storage/folder/folder.ts";
import { noteSpending, noteStoredSpending } from "../suites/spending.ts";
import type { SuiteOptions } from "../suites/suite-options.ts";
import { duration, euros, wholeNumber } from "./command.ts";
import { type OutputFlags, withOutputFlags, writeReports } from "./output.ts";
import { withSuiteFlags } from "./suite-flags.ts";
import { forEachSuite, withProgress } from "./tasks/for-each-suite.ts";
import type { Task } from "./tasks/task.ts";

/** Commander parses the flags straight into `SuiteOptions`. */
export interface RunFlags extends SuiteOptions, OutputFlags {
  out: string;
  timeout?: number;
  withTests?: boolean;
}

const FLAGS_THAT_NAME_A_RUN = ["resume", "failed", "rescore"] as const;

export function withRunFlags(command: Command): Command {
  return withOutputFlags(withSuiteFlags(command))
    .option("--baseline-ref <ref>", "read baselines from this git ref, such as origin/main")
    .option("--early-stop", "take cases in a random order, and stop once they settle the verdict")
    .option("--concurrency <n>", "how many cases run at once (default: 16)", wholeNumber(1024))
    .option("--timeout <time>", "fail the whole gate after this long, such as 10m", duration)
    .option("--budget <eur>", "start no call once this much is spent", euros)
    .option("--resume [run]", "finish a stopped or errored run (default: the latest)")
    .option("--rescore <run>", "score an earlier run's transcripts again, calling no subject")
    .option("--no-cache", "ask judges afresh");
}

/** Runs, prints and reports the suites that `forEach` finds, and returns the exit code. */
export async function runSuites(paths: string[], flags: RunFlags, forEach = forEachSuite): Promise<number> {
  const earlierRun = runNamedByFlag(paths, flags);
  const deadline = flags.timeout === undefined ? undefined : Date.now() + flags.timeout;
  const resumedCommand =
    flags.resume === true ? (await import("../suites/resume.ts")).latestCommand(flags.out) : undefined;
  const commandId = resumedCommand?.commandId ?? randomUUID();
  if (flags.failed === true && listRunFolders(flags.out).length === 0) {
    throw new ProofmarkError("run_not_found", `${flags.out} holds no run`, { hint: "Run without --failed." });
  }
  const reports = [flags.junit, flags.markdown, flags.html].filter((path) => path !== undefined);
  const task: Task = {
    kind: "run",
    options: { ...flags, deadline, commandId, reports, earlierOutputs: resumedCommand?.earlierOutputs },
    suite: earlierRun?.suite,
    withTests: flags.withTests,
  };
  if (resumedCommand) noteStoredSpending(task.options);
  const runs: StoredRun[] = [];
  const emit = withProgress((event) => {
    if (event.type !== "finished" || event.run.skipped) return;
    const { record } = event.run;
    runs.push(event.run);
    noteSpending(task.options, record);
    printRun(record, event.failures, resultsFolderLine(event.run), flags);
  });
  await forEach(paths.length === 0 && earlierRun?.file ? [earlierRun.file] : paths, task, emit);
  if (runs.length === 0) {
    if (!earlierRun) throw new ProofmarkError("no_cases", "Every case has passed", { hint: "Run without --failed." });
    throw new ProofmarkError("no_suites", `None of the paths holds the suite ${earlierRun.suite}`, { hint: "" });
  }
  await writeReports(
    runs.map((stored) => ({ record: stored.record, results: () => readResults(stored) })),
    flags,
  );
  return EXIT_CODES[worstOf(runs.map(({ record }) => record.classification))];
}

/**
 * The earlier run that a flag names, if any. In `--resume evals.yaml`, the parser takes the path for the flag's value,
 * so this moves it back to `paths`.
 */
function runNamedByFlag(paths: string[], flags: RunFlags): RunRecord | undefined {
  let named: RunRecord | undefined;
  for (const name of FLAGS_THAT_NAME_A_RUN) {
    const value = flags[name];
    if (typeof value !== "string") continue;
    if (locateRun(flags.out, value) || !existsSync(value)) named ??= findRun(flags.out, value).record;
    else {
      paths.push(value);
      flags[name] = true;
    }
  }
  return named;
}
