import { definitionSource } from "../authoring/definition.ts";
import type { Task } from "../authoring/task.ts";
import { performForParent, requestedTask, tellParent } from "../authoring/typescript/channel.ts";
import { interruption } from "../core/interruption.ts";

/** The whole program of the child process that works on a Definition which loads a user's module. */
export async function runProgram(args: string[]): Promise<number> {
  const source = await definitionSource(args.at(-1) as string);
  await tellParent({ declared: source.name });
  await performForParent(requestedTask as Task, source, interruption());
  return 0;
}
