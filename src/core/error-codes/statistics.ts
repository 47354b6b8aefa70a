import { configError } from "./kind.ts";

export const STATISTICS_ERRORS = {
  too_few_trials: configError("A metric over k trials met a case with fewer.", "Raise trials, or lower k."),
  recordings_missing: configError(
    "A recorded candidate lacks cases or trials that the baseline, or another candidate on the same cases, has.",
    "Record the missing answers, or remove those cases for every candidate.",
  ),
  recordings_differ: configError(
    "Two recorded candidates have different questions or expected values under one case id.",
    "Record every candidate on the same rows, or give different cases different ids.",
  ),
  baseline_missing: configError(
    "A regression gate has no baseline to compare with.",
    "Run `proofmark baseline accept`, which runs the evaluation and records it, and commit the file.",
  ),
  baseline_outdated: configError(
    "So much has changed since the baseline that no case can be paired with it.",
    "Renew it with `proofmark baseline accept`, and commit the file.",
  ),
  baseline_invalid: configError(
    "A baseline file is damaged.",
    "Restore it from git, or renew it with `proofmark baseline accept`.",
  ),
  baseline_ref_unknown: configError(
    "Git does not know the ref that `--baseline-ref` names.",
    "Fetch it first; in GitHub Actions, give the checkout `fetch-depth: 0`.",
  ),
  run_not_acceptable: configError(
    "A run with errors, or with only some of the cases, cannot be a baseline.",
    "Accept a finished run of the whole evaluation.",
  ),
  nothing_to_compare: configError(
    "Two runs or candidates have no scored case in common.",
    "Compare candidates that ran the same cases.",
  ),
};
