import { configError, harnessError, stopsRun } from "./kind.ts";

/** Errors in running, storing, comparing and viewing runs and explorations. */
export const RUN_ERRORS = {
  // Runs
  invalid_flag: configError("A flag or argument is unknown or has a bad value.", "See --help."),
  no_suites: configError("The paths hold no Definition and no eval file.", "Name one, or start with `proofmark init`."),
  no_cases: configError("The dataset is empty, or a filter matches no case.", "Nothing checked is never a pass."),
  traffic_elsewhere: configError(
    "A traffic subject with no dataset was run outside the service.",
    "Gate live traffic with `proofmark gate`, score a file with `proofmark drift replay`, or add a dataset.",
  ),
  no_checks: configError("A case has no check.", "Add an evaluator that applies to it."),
  no_pass_mark: configError(
    "A graded check has neither a pass mark nor a threshold that covers it, so it could never fail.",
    "Give it params.min or a threshold, or set thresholds.overall_score.",
  ),
  duplicate_id: configError(
    "Two rows share an id, and are not recordings of different models or trials.",
    "Give each case its own id; recorded rows of one case differ in model or trial.",
  ),
  output_missing: configError("A row has no recorded output to score.", "Add its output.", { action: "call_subject" }),
  gate_without_data: configError("A gate has nothing to measure.", "Supply the data, or remove the gate."),
  price_unknown: stopsRun(
    configError(
      "A cost gate or budget applies to a call whose cost is unknown.",
      "Set models.<id>.eur_per_million in proofmark.yaml, and have the subject report its usage.",
    ),
  ),
  budget_spent: stopsRun(configError("The run reached its budget.", "", { action: "raise_limit", limit: "budget" })),
  dataset_changed: configError("The dataset changed while it was being run.", "Run it again."),
  run_not_found: configError("No stored run has that id, or none exists for the suite.", "Check the id and --out."),
  run_unreadable: configError("A run folder is damaged, or from a later release.", "Upgrade, or run the suite again."),
  folder_in_use: configError("Another process is working on the run or exploration.", "Wait for it to end."),
  run_changed: configError(
    "The code, the Definition, its dataset, the gateway or a flag differs from the run being resumed.",
    "Undo the change, or start a new run without --resume.",
  ),
  shards_incomplete: configError(
    "The runs given to `report` leave out cases or candidates of a suite, or a folder of artifacts is empty.",
    "Add the missing shards, or pass --partial for a verdict on these runs alone.",
  ),
  shards_undecided: configError(
    "A gate over several shards needs the suite's baseline or code, and `report` cannot load the version that ran.",
    "Report from a checkout of the same commit, or pass --partial to decide each shard alone.",
  ),
  transcript_missing: configError(
    "The run being rescored has no transcript for a case as it is now.",
    "Narrow the run to the earlier cases, or run the subject again.",
  ),
  transcript_masked: configError(
    "A stored answer is needed as evidence, and a secret that was masked in it is not in the environment.",
    "Set the variables that the run had, or run the subject again.",
  ),
  file_exists: configError("A command would overwrite a file.", "Move the file, or choose another place."),
  score_out_of_range: configError("An evaluator gave a value outside 0..1.", "Scale its value to 0..1."),
  evaluator_failed: harnessError("An evaluator threw or gave no score.", "Fix the evaluator, or retry."),
  transcript_error: harnessError(
    "The subject's transcript carries an error.",
    'Retry. A subject marks a failure of its own with "retryable": false.',
  ),
  gate_timeout: harnessError("The run did not finish within its timeout.", "", {
    action: "raise_limit",
    limit: "timeout",
  }),
  interrupted: harnessError("The run was stopped by a signal or cancelled.", "", { action: "resume" }),
  run_unfinished: harnessError("The run is still going, or its process was killed.", "", { action: "resume" }),
  write_failed: stopsRun(
    harnessError("Results could not be written.", "Free some space or fix the path.", { action: "resume" }),
  ),
  internal_error: harnessError("Something unexpected went wrong.", "Retry, and report it if it happens again."),

  // Baselines and comparisons
  too_few_trials: configError("A metric over k trials met a case with fewer.", "Raise trials, or lower k."),
  recordings_missing: configError(
    "A recorded candidate lacks cases or trials that the baseline, or another candidate on the same cases, has.",
    "Record the missing answers, or remove those cases for every candidate.",
  ),
  recordings_differ: configError(
    "Two recorded candidates have different questions or expected values under one case id.",
    "Record every candidate on the same rows, or give different cases different ids.",
  ),
  baseline_missing: configError("A regression gate has no baseline to compare with.", "", {
    action: "accept_baseline",
  }),
  baseline_outdated: configError(
    "So much has changed since the baseline that no case can be paired with it.",
    "Renew the baseline.",
    { action: "accept_baseline" },
  ),
  baseline_invalid: configError("A baseline file is damaged.", "Restore it from git, or renew it.", {
    action: "accept_baseline",
  }),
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

  // Explorations
  exploration_not_found: configError("No stored exploration has that id, or none exists.", "Check the id and --out."),
  exploration_unreadable: configError(
    "A stored exploration is damaged, or from a later release.",
    "Upgrade, or explore again.",
  ),
  nothing_to_promote: configError("An exploration has no confirmed failure and no steady passing case.", "", {
    action: "explore_further",
  }),
  cannot_merge: configError(
    "The Definition to merge into has no fixed dataset, or no live subject.",
    "Promote to a Definition of its own.",
  ),

  // The viewer
  labels_unreadable: configError(
    "A line of the viewer's labels file is not a row.",
    "Mend or delete the line, and reload the page.",
  ),
  viewer_port_unavailable: configError(
    "The port given to `proofmark view` is taken or not allowed.",
    "Choose another, or --port 0 for a free one.",
  ),
};
