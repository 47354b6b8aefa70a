import { configError, harnessError } from "./kind.ts";

export const TYPESCRIPT_ERRORS = {
  eval_file_failed_to_load: configError(
    "An eval file does not compile, or throws while it is imported.",
    "Fix the file.",
  ),
  eval_file_empty: configError("An eval file defines no suite.", "Call defineEval at its top level."),
  suite_defined_late: configError(
    "defineEval was called after its file had loaded, so that suite cannot run.",
    "Await the work that leads to it at the top level of the file.",
  ),
  assertion_too_late: configError(
    "An assertion was made after its `assert` function had returned.",
    "Make assert async and await everything in it; forEach does not wait for an async callback.",
  ),
  assertion_misused: configError(
    "An `assert` function, or an assertion in it, is written so that it could never fail.",
    "Fix the assertion.",
  ),
  eval_file_crashed: harnessError(
    "An eval file's process ended early, one of its hooks or other tests failed, or one of its suites was skipped.",
    "Run it with `bun test` to see more.",
  ),
  module_crashed: harnessError(
    "The module of an agent or a custom check ended its process.",
    "It must return or throw, and never call exit.",
  ),
  uncaught_error: harnessError(
    "Work that a check or an agent started and did not await threw an error.",
    "Await that work, or catch its errors.",
  ),
  thread_blocked: harnessError(
    "An agent or a check kept the thread busy past its timeout, so its process was killed.",
    "Look for an endless loop or a synchronous call that hangs, then continue with --resume.",
  ),
};
