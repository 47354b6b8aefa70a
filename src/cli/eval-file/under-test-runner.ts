import type { CommandLine } from "../../authoring/typescript/test-runner.ts";
import { storeError } from "../../core/errors.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { performForParent, requestedTask, tellParent } from "../child/channel.ts";

/** The command line that started this test runner, if one did. */
export function parentCommandLine(): CommandLine | undefined {
  const task = requestedTask();
  if (!task) return undefined;
  return {
    workingFolder: task.startedIn,
    noteLoaded: () => void tellParent({ loaded: true }),
    failFile: (error) => tellParent({ error: storeError(error) }),
    // The work happens inside a test, so that the file's hooks surround it just as they surround its own tests.
    register(source, runner) {
      void tellParent({ declared: source.name });
      const shared = runner.shareRun(source.name, (signal) =>
        performForParent(task, source, AbortSignal.any([signal, interruptSignal()])),
      );
      let work: Promise<void> | undefined;
      runner.test(source.name, () => (work = shared.fromTest()));
      // An uncaught error can end a test early, and the run should still store its results.
      runner.afterTests(source.name, async () => work);
    },
  };
}
