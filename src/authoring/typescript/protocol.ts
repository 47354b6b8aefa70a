import type { StoredError } from "../../core/errors.ts";
import type { SuiteEvent } from "../task.ts";

/** Holds the Task, as JSON, for the child process in which the command line runs a user's code. */
export const TASK_VARIABLE = "PROOFMARK_TASK";

/** From that child to the command line. Even an empty one shows that the child's thread is not blocked. */
export interface ChildMessage {
  declared?: string;
  events?: SuiteEvent[];
  done?: string;
  /** Values that the command line must mask in whatever it prints. */
  secrets?: readonly string[];
  /** Why the file as a whole fails. */
  error?: StoredError;
}

export function isEvalFile(path: string): boolean {
  return /\.eval\.[cm]?[jt]sx?$/.test(path);
}

/** A file that was named outright is taken for an eval file whatever its name, if it is code. */
export function isCode(path: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(path);
}
