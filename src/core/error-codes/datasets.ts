import { configError } from "./kind.ts";

export const DATASETS_ERRORS = {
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
};
