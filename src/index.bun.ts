// "proofmark" on Bun. It has the same exports, and under `bun test` its `defineEval` registers a test for each case.
import { setHost } from "./authoring/typescript/host.ts";
import { bunTestHost } from "./authoring/typescript/runner.bun.ts";
import { parentCommandLine } from "./cli/eval-file/under-test-runner.ts";

export * from "./index.ts";

setHost(bunTestHost(parentCommandLine()));
