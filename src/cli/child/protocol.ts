import type { StoredError } from "../../core/errors.ts";
import type { Task, TaskEvent } from "../tasks/task.ts";

/** The environment variable in which a child process gets its `ChildTask`, as JSON. */
export const TASK_VARIABLE = "PROOFMARK_TASK";

export type ChildTask = Task & {
  /** The command's working folder. A user's module may change the child's. */
  startedIn: string;
  /** Variables that were set only to start the child. It removes them, so that the user's code does not see them. */
  startVariables: string[];
};

/** A message from the child to the command line. Even an empty one shows that the child's thread is not blocked. */
export interface ChildMessage {
  /** The name of a suite that the child is going to work on. */
  declared?: string;
  /** The eval file has finished loading. */
  loaded?: true;
  events?: TaskEvent[];
  /** The name of a suite that the child has finished. */
  done?: string;
  /** Values that the command line must mask in whatever it prints. */
  secrets?: readonly string[];
  /** Why the file as a whole fails. */
  error?: StoredError;
}
