import { afterAll, describe, onTestFinished, test } from "bun:test";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { requestedTask, tellParent } from "../../cli/child/channel.ts";
import { ProofmarkError, storeError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/model/run.ts";
import { noteUserCode } from "../../core/user-code/modules.ts";
import { hasOpenConnection, shortWork } from "../../core/user-code/pending-work.ts";
import { blamePendingWork } from "../../engine/execute/late-errors.ts";
import { hardenSoftExpect } from "./assertion-errors.ts";
import { isEvalFile } from "./protocol.ts";

/** Turns off the runner's 5-second limit. Subjects and gateways have timeouts of their own. */
export const NO_TIMEOUT = 0;

/** How long after loading a file may still turn out to define a suite, by what it left under way. */
const MAX_WAIT_MS = { shortWork: 5000, connection: 1000 };
const POLL_MS = 20;

/** The runner passes a file whose suites never ran. This fails it. */
class EvalFile {
  readonly path = Bun.main;
  defined = false;
  /** Suites inside a `describe`, which `skip`, `only` or `-t` can keep from running. */
  readonly notRun = new Set<{ name: string }>();
  /** Set once the file's own code has run. The bodies of `describe` run after that. */
  loaded?: { at: number; hadShortWork: boolean; hadConnection: boolean };
  private error?: ProofmarkError;

  constructor() {
    describe("", () => {
      this.loaded = { at: performance.now(), hadShortWork: shortWork().length > 0, hadConnection: hasOpenConnection() };
    });
    // The runner calls no hook in a file without a test.
    describe("", () =>
      describe("", () => {
        if (!this.defined) test("loads", () => {});
      }));
    afterAll(() => this.finish(), NO_TIMEOUT);
  }

  /** Kept until the end, since the file may catch the error. */
  refuse(error: ProofmarkError): ProofmarkError {
    this.error ??= error;
    void tellParent({ error: storeError(this.error) });
    return error;
  }

  private async finish(): Promise<void> {
    // The clock is read once, since the file may have stopped it.
    let waitedMs = Math.max(0, performance.now() - (this.loaded?.at ?? 0));
    for (; !this.error && this.mayDefineMore(waitedMs); waitedMs += POLL_MS) await sleep(POLL_MS);
    const file = relative(".", this.path);
    if (!this.defined) this.refuse(new ProofmarkError("eval_file_empty", `${file} never calls defineEval`));
    // The command line sees for itself which suites did not run.
    if (requestedTask()) return;
    const hint = "Look for skip, only or -t, and for a hook that failed.";
    for (const { name } of this.notRun) {
      this.refuse(new ProofmarkError("eval_file_crashed", `The suite ${name} did not run`, { hint }));
    }
    // A throw would keep the runner from calling the file's other hooks.
    if (this.error) reportError(this.error);
  }

  private mayDefineMore(waitedMs: number): boolean {
    const { hadShortWork, hadConnection } = this.loaded ?? {};
    if (hadConnection && waitedMs < MAX_WAIT_MS.connection && hasOpenConnection()) return true;
    return Boolean(hadShortWork || hadConnection) && waitedMs < MAX_WAIT_MS.shortWork && shortWork().length > 0;
  }
}

let current: EvalFile | undefined;

/** The runner takes new tests only while it loads a file. Outside the runner, it takes none. */
function takesTests(): boolean {
  try {
    describe("", () => {});
    return true;
  } catch {
    return false;
  }
}

function watchFile(): EvalFile {
  if (!current) hardenSoftExpect();
  if (!current && !requestedTask()) forbidExit();
  if (current?.path !== Bun.main) current = new EvalFile();
  return current;
}

/** The runner ends without these, so only a user's code calls them, and that must not leave the exit code at 0. */
function forbidExit(): void {
  const internals = process as unknown as { reallyExit(code: number): never };
  const { reallyExit } = internals;
  internals.reallyExit = () => reallyExit(EXIT_CODES.harness_error);
  process.on("exit", () => {
    process.exitCode = EXIT_CODES.harness_error;
  });
}

/** Called when the package is imported, because an eval file may never get as far as `defineEval`. */
export function watchIfEvalFile(): void {
  if ((requestedTask() || isEvalFile(Bun.main)) && takesTests()) watchFile();
}

export function noteDefined(): void {
  noteUserCode();
  if (takesTests()) {
    watchFile().defined = true;
  } else if (current) {
    const reason = `defineEval was called after ${relative(".", current.path)} had loaded`;
    throw current.refuse(new ProofmarkError("suite_defined_late", reason));
  } else {
    throw new ProofmarkError("eval_file_failed_to_load", "defineEval works only in an eval file that is being run", {
      hint: "Use `proofmark run x.eval.ts` or `bun test ./x.eval.ts`.",
    });
  }
}

/** Starts `work` at the first call of either function. Every call waits for that same run. */
export function suiteRunner<T>(
  name: string,
  work: (signal: AbortSignal) => Promise<T>,
): { run(): Promise<T>; runInTest(): Promise<T> } {
  const file = watchFile();
  const suite = { name };
  if (file.loaded) file.notRun.add(suite);
  const stop = new AbortController();
  let running: Promise<T> | undefined;
  let ended = false;
  const run = (): Promise<T> => {
    file.notRun.delete(suite);
    running ??= work(stop.signal).finally(() => {
      ended = true;
    });
    return running;
  };
  // The runner hides uncaught errors from `process.on`. The only sign of one is that it ends the test early.
  const stopIfCutShort = (): void => {
    if (ended || stop.signal.aborted) return;
    const error = new ProofmarkError("uncaught_error", "Work that nothing awaited threw an error during the run");
    blamePendingWork(error);
    stop.abort(error);
  };
  return {
    run,
    runInTest() {
      if (!running) onTestFinished(stopIfCutShort);
      return run();
    },
  };
}
