import { configError, harnessError, stopsRun } from "./kind.ts";

export const CHECKS_ERRORS = {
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
};
