import { definitionSource } from "../authoring/definition.ts";
import type { Task } from "../authoring/task.ts";
import { performForParent, requestedTask, tellParent } from "../authoring/typescript/channel.ts";
import { interruption } from "../core/util/interruption.ts";
import { hasAbandonedWork } from "../engine/execute/late-errors.ts";

/** The whole program of the child process that works on Definitions which load a user's module. */
export async function runProgram(args: string[]): Promise<number> {
  const folder = process.cwd();
  for (const file of JSON.parse(args.at(-1) as string)) {
    const source = await definitionSource(file);
    await tellParent({ declared: source.name });
    await performForParent(requestedTask as Task, source, interruption());
    // Such work could throw or spin during the next suite, which therefore gets a new process.
    if (hasAbandonedWork() || process.cwd() !== folder) break;
  }
  return 0;
}
