import { configError, harnessError, stopsRun } from "./kind.ts";

/** Errors in what a user wrote: Definitions, datasets, eval files and checks. */
export const EVALUATION_ERRORS = {
  // Definitions
  file_not_found: configError(
    "A file that was named does not exist.",
    "Check the path; in a Definition, it is relative to that file.",
  ),
  not_utf8: configError(
    "A file is not UTF-8 text.",
    'Save it with the encoding UTF-8; in a spreadsheet, as "CSV UTF-8".',
  ),
  invalid_yaml: configError("A file is not valid YAML.", "Check the indentation and quoting there."),
  unknown_key: configError("A key or parameter is misspelt or in the wrong place.", "Correct or remove it."),
  unknown_kind: configError("No evaluator, metric, subject or dataset has that kind.", "Correct the kind."),
  invalid_value: configError("A value is missing, of the wrong type or on the wrong scale.", "Correct the value."),
  invalid_regex: configError("A regular expression does not compile.", "Correct the pattern."),
  duplicate_name: configError("Two evaluators, metrics or candidates share a name.", "Give each its own name."),
  unknown_candidate: configError("A baseline or flag names no candidate.", "Name one of the candidates."),
  not_allowed: configError(
    "A Definition that came over the API asks for a command, module, file, variable or URL.",
    "Have the operator declare it in proofmark.yaml, and refer to it by name.",
  ),
  judge_model_missing: configError("A judge has no model.", "", { action: "set_judge_model" }),
  expected_missing: configError(
    "A check needs a row's expected value, or another column, and the row has none.",
    "Fill it in, or give the check a value of its own.",
  ),

  // Datasets
  invalid_dataset: configError("A dataset file cannot be read as rows.", "Correct the file there."),
  invalid_row: configError("A dataset row is incomplete or holds a value of the wrong type.", "Correct the row."),
  unknown_column: configError(
    "`columns`, or a check's parameter, names a column that no row has.",
    "Correct the column's name.",
  ),
  foreign_checks: configError(
    "A row holds checks written for another tool, which would be ignored.",
    "Write them under evaluators; docs/evaluators.md lists the kinds.",
  ),
  dataset_too_large: configError(
    "A row, attachment or YAML dataset is past a limit on size or nesting.",
    "The limits are listed in docs/datasets.md.",
  ),
  invalid_transcript: configError(
    "A subject's reply is not a transcript.",
    'A transcript is text, {"value": …}, {"final_text": "…", "tool_calls": […]} or {"messages": […]}.',
  ),

  // Eval files
  eval_file_failed_to_load: configError(
    "An eval file does not compile, or throws while it is imported.",
    "Fix the file.",
  ),
  eval_file_empty: configError("An eval file defines no suite.", "Call defineEval at its top level."),
  suite_not_run: harnessError(
    "A test runner loaded a suite and did not run it.",
    "Look for skip, only or a filter, and for a hook that failed.",
  ),
  suite_defined_late: configError(
    "defineEval was called after its file had loaded, so that suite cannot run.",
    "Await the work that leads to it at the top level of the file, or pass the suite to runEval.",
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
    "Run it with its test runner to see more.",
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
    "Look for an endless loop or a synchronous call that hangs.",
    { action: "resume" },
  ),

  // Checks
  expected_unusable: configError(
    "A check cannot use the expected value, as when `number_match` is given a word.",
    "Correct the value, or use another check for this row.",
  ),
  tool_calls_unknown: configError(
    "A check reads tool calls, and the answer is plain text or holds them where they are not read.",
    "Have an agent or a row give tool_calls beside final_text, as [] when there are none. For a bot, set response.tool_calls, and response.omits_empty if it leaves that key out.",
  ),
  unknown_tool: configError("A check names a tool that the subject does not have.", "Correct the tool's name."),
  passage_ids_missing: configError(
    "retrieval needs the ids of the retrieved passages, and the transcript does not have them.",
    "Have an agent or a row give context as a list of { id, text }. For a bot, set response.context and response.context_id.",
  ),
  turns_missing: configError(
    "A check reads a turn that the recorded output does not hold.",
    "Record the whole conversation, as { messages }.",
  ),
  invalid_schema: configError(
    "A JSON Schema is not valid, or refers to one that is not at hand.",
    "Correct the schema.",
  ),
  text_too_long: configError(
    "A text is past the size limit of edit_similarity or ROUGE-L.",
    "Use chrf, token_f1 or ROUGE-2, which take text of any length.",
  ),
  regex_gave_up: configError(
    "A regular expression backtracked too long or ran out of memory, so it is not known whether it matches.",
    "Repeat a character class in place of a group: `[\\w ]+` for `(\\w+ ?)+`.",
  ),
  check_too_slow: stopsRun(
    configError(
      "A JSON Schema, JSONPath or pattern that came over the API ran past its time limit.",
      "Simplify it, or run the Definition from the command line.",
    ),
  ),
  custom_unusable: configError(
    "A custom evaluator's module does not load, or lacks the export; or its `ref` names nothing.",
    "Export a function that takes the sample and returns a score.",
  ),
  custom_no_score: harnessError(
    "A custom evaluator replied with something that is not a score.",
    "Reply with true, false, a number in 0..1, or { value, passed, comment }.",
  ),

  // Judges
  rubric_not_found: configError(
    "A rubric_ref names no built-in rubric and no file.",
    "Paths are relative to the Definition.",
  ),
  context_missing: configError(
    "A check needs the retrieved passages, and neither the transcript nor the row has their text.",
    "Give the row a context, or have the subject report the passages that it retrieved.",
  ),
  labels_missing: configError(
    "calibrate has no labels to measure the judge against.",
    "Give recorded rows a label of pass or fail, or name a file of such rows with --labels.",
  ),
  evaluator_unclear: configError("calibrate cannot tell which evaluator to measure.", "Name one with --evaluator."),
  tool_schemas_missing: configError(
    "tool_args_valid does not know the tools' schemas.",
    "Give the check a tools parameter, or give the subject its tools.",
  ),
};
