// What the Python package calls. It takes the flags of `run`, and one line of JSON on standard input, which then stays
// open for as long as the run should go on.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { reasonsOf } from "../../authoring/test-outcomes.ts";
import { EXIT_CODES } from "../../core/model/run.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import { recordJson } from "../../engine/masking/names.ts";
import { sanitize, sanitizeLine } from "../../reports/sanitize.ts";
import type { Register } from "../command.ts";
import { type HostAddress, type HostedSuite, hostedSource } from "../hosted-suite.ts";
import { type RunFlags, runSuites, withRunFlags } from "../run-suites.ts";
import { forEachSuite } from "../tasks/for-each-suite.ts";
import { performTask } from "../tasks/perform.ts";
import type { Emit, Task, TaskEvent } from "../tasks/task.ts";

interface Request {
  /** Standard output holds the report, and whatever a user's module prints. */
  replyFile: string;
  /** Takes the place of the paths. */
  suite?: HostedSuite;
  address?: HostAddress;
}

interface Flags extends RunFlags {
  list?: boolean;
  tests?: boolean;
}

export const register: Register = (command, exit) => {
  withRunFlags(command)
    .option("--list", "only list each suite's tests")
    .option("--tests", "also give each test's outcome")
    .option("--without-baseline", "for a run that is to become the baseline")
    .action(async (paths: string[], { list, tests: withTests, ...flags }: Flags) => {
      const { replyFile, suite, address } = await readRequest();
      const replies: object[] = [];
      const forEach = (files: string[], task: Task, emit: Emit): Promise<void> => {
        const replyAndEmit: Emit = (event) => {
          const reply = replyTo(event);
          if (reply) replies.push(reply);
          emit(event);
        };
        if (suite) return performTask(task, hostedSource(suite, address), replyAndEmit, interruptSignal());
        return forEachSuite(files, task, replyAndEmit);
      };
      if (list) await forEach(paths, { kind: "list-tests" }, () => {});
      else await runSuites(paths, { ...flags, withTests }, forEach);
      writeFileSync(replyFile, JSON.stringify(replies));
      exit(0);
    });
};

async function readRequest(): Promise<Request> {
  const lines = createInterface(process.stdin);
  // The end of the input stops the run as a signal does. It also comes when the caller is killed.
  interruptSignal();
  lines.on("close", () => process.emit("SIGTERM"));
  const [line] = await once(lines, "line");
  return parseExactly(line) as Request;
}

function replyTo(event: TaskEvent): object | undefined {
  if (event.type === "listed") return { suite: sanitizeLine(event.suite), tests: event.tests };
  if (event.type !== "finished" || event.run.skipped) return undefined;
  const { record, folder } = event.run;
  return {
    record: JSON.parse(recordJson(record)),
    folder,
    exitCode: EXIT_CODES[record.classification],
    status: record.verdict === "pass" ? "passed" : record.classification.endsWith("_error") ? "errored" : "failed",
    reasons: sanitize(reasonsOf(record)),
    tests: event.tests ?? [],
  };
}
