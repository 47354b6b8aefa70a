// The child process for Definitions that load a user's module. Its argument is the list of their files, as JSON.
import { definitionSource } from "../../authoring/definition.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { hasAbandonedWork } from "../../engine/execute/late-errors.ts";
import { runMain } from "../run-main.ts";
import { performForParent, requestedTask, tellParent } from "./channel.ts";

void runMain(async () => {
  const task = requestedTask();
  if (!task) throw new Error("Only the command line starts this file");
  for (const file of JSON.parse(process.argv[2] ?? "[]")) {
    const source = await definitionSource(file);
    await tellParent({ declared: source.name });
    await performForParent(task, source, interruptSignal());
    // Work that was left running could throw or spin during the next suite, so that suite gets a new process.
    if (hasAbandonedWork() || process.cwd() !== task.startedIn) break;
  }
  return 0;
});
