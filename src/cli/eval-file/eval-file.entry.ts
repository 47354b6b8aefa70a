// The child process for an eval file that needs no test runner. Its argument is the file's path.
import { relative } from "node:path";
import { FileWatch } from "../../authoring/typescript/file-watch.ts";
import { setHost } from "../../authoring/typescript/host.ts";
import { createSuite, sourceOf } from "../../authoring/typescript/suite.ts";
import { messageOf, ProofmarkError, storeError } from "../../core/errors.ts";
import { importUserModule } from "../../core/user-code/modules.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { maskEnvironment } from "../../subjects/resolve/secrets.ts";
import type { SuiteSource } from "../../suites/run-suite.ts";
import { performForParent, requestedTask, tellParent } from "../child/channel.ts";
import { runMain } from "../run-main.ts";

const SHOWN_FRAMES = 3;

void runMain(async () => {
  const [task, path] = [requestedTask(), process.argv[2]];
  if (!task || !path) throw new Error("Only the command line starts this file");
  const sources: SuiteSource[] = [];
  const watch = new FileWatch(path);
  setHost({
    forbidsRunEval: () => !watch.isLoaded,
    define(config) {
      const suite = createSuite(config, path, task.startedIn);
      if (watch.isLoaded) {
        watch.noteLateSuite(suite);
      } else {
        watch.hasSuite = true;
        sources.push(sourceOf(suite));
        void tellParent({ declared: suite.name });
      }
      return suite;
    },
  });
  try {
    await importUserModule(path).finally(maskEnvironment);
  } catch (error) {
    await tellParent({ error: storeError(failedToLoad(relative(task.startedIn, path), error)) });
    return 0;
  }
  watch.noteLoaded();
  await tellParent({ loaded: true });
  for (const source of sources) await performForParent(task, source, interruptSignal());
  const error = await watch.findError();
  if (error) await tellParent({ error: storeError(error) });
  return 0;
});

function failedToLoad(file: string, error: unknown): ProofmarkError {
  const stack = error instanceof Error && !(error instanceof ProofmarkError) ? (error.stack ?? "") : "";
  const frames = stack.split("\n").filter((line) => /^\s+at /.test(line) && !/\bnode:|node_modules/.test(line));
  const cause = [messageOf(error), ...frames.slice(0, SHOWN_FRAMES)].join("\n");
  // Vitest's hooks and mocks throw when Vitest is not running.
  const isFromVitest = /node_modules[\\/]@?vitest[\\/]/.test(stack);
  const hint = isFromVitest ? 'To run it with Vitest, import defineEval from "proofmark/vitest".' : "";
  return new ProofmarkError("eval_file_failed_to_load", `${file} failed to load:\n${cause}`, { hint });
}
