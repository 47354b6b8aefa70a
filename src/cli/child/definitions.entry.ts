// The child process for Definitions that load a user's module. Its argument is the list of their files, as JSON.
import { runMain } from "../run-main.ts";

void runMain(async () => {
  // These are imported here so that they come from the compile cache, which runMain turns on.
  const [{ definitionSource }, { interruptSignal }, { hasAbandonedWork }, channel] = await Promise.all([
    import("../../authoring/definition.ts"),
    import("../../core/util/interruption.ts"),
    import("../../engine/execute/late-errors.ts"),
    import("./channel.ts"),
  ]);
  const task = channel.requestedTask();
  if (!task) throw new Error("Only the command line starts this file");
  for (const file of JSON.parse(process.argv[2] ?? "[]")) {
    const source = await definitionSource(file);
    await channel.tellParent({ declared: source.name });
    await channel.performForParent(task, source, interruptSignal());
    // Work that was left running could throw or spin during the next suite, so that suite gets a new process.
    if (hasAbandonedWork() || process.cwd() !== task.startedIn) break;
  }
  return 0;
});
