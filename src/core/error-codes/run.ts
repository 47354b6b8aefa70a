import { configError, harnessError, stopsRun } from "./kind.ts";

export const RUN_ERRORS = {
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
  output_missing: configError(
    "A row has no recorded output to score.",
    "Add its output, or evaluate a live subject without --recorded.",
  ),
  gate_without_data: configError("A gate has nothing to measure.", "Supply the data, or remove the gate."),
  price_unknown: stopsRun(
    configError(
      "A cost gate or budget applies to a call whose cost is unknown.",
      "Set models.<id>.eur_per_million in proofmark.yaml, and have the subject report its usage.",
    ),
  ),
  budget_spent: stopsRun(configError("The run reached its --budget.", "Continue with --resume and a larger budget.")),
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
  gate_timeout: harnessError(
    "The run did not finish within its timeout.",
    "Continue with --resume, or allow more time.",
  ),
  interrupted: harnessError("The run was stopped by a signal or cancelled.", "Continue with --resume."),
  run_unfinished: harnessError("The run is still going, or its process was killed.", "Continue with --resume."),
  write_failed: stopsRun(
    harnessError("Results could not be written.", "Free some space or fix the path, then --resume."),
  ),
  internal_error: harnessError("Something unexpected went wrong.", "Retry, and report it if it happens again."),
};
