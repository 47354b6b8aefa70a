import { configError, harnessError } from "./kind.ts";

/** Errors of the service and its monitors. */
export const SERVICE_ERRORS = {
  // The service
  unauthorized: configError(
    "The request has no token, or one that is unknown or revoked.",
    "Send a token as `Authorization: Bearer TOKEN`.",
    { action: "create_token" },
  ),
  forbidden: configError("The token's role does not allow the request.", "Use a token with the right role."),
  not_found: configError("The service has no such route, evaluation, run, baseline or token.", "Check the name."),
  invalid_request: configError("A request's body or header cannot be read.", "See docs/api.md."),
  too_large: configError("A request is past one of the service's limits.", "Send less, or split the evaluation."),
  conflict: configError("The request does not fit the state of what it names.", "Look at that state first."),
  idempotency_key_reused: configError(
    "An Idempotency-Key came again with a different request, or after the Definition or its baseline had changed.",
    "Use a new key for each new request.",
  ),
  cannot_start: configError(
    "The service cannot use its port, data folder or database.",
    "Check --port, --host, --data and --database.",
  ),
  backup_unusable: configError(
    "A file is not a whole Proofmark backup.",
    "Name a file from `proofmark backup create`.",
  ),
  overloaded: harnessError("The service has as much work waiting as it accepts.", "Retry later, or add workers."),
  database_unavailable: harnessError("The service cannot reach its database.", "Retry."),
  shutting_down: harnessError("The service is stopping.", "Retry with the same Idempotency-Key to get the same run."),
  thread_lost: harnessError("A thread of the service crashed or hung.", "Retry, and see the service's log."),
  worker_lost: harnessError("A run was given up after its worker failed again and again.", "See the workers' logs."),
  server_unreachable: harnessError(
    "No Proofmark service answered.",
    "Check --server and that the service is up, then retry.",
  ),

  // Monitors
  invalid_monitor: configError(
    "A monitor has nothing to watch, or an unusable schedule or webhook.",
    "See docs/drift.md.",
  ),
  invalid_traces: configError(
    "A body or file is not an OTLP trace export.",
    "Send OTLP over HTTP, as protobuf or JSON.",
  ),
  traffic_masked: configError(
    "A gate's check did not see a sample before it was masked, as when the check is newer than the sample.",
    "Gate a window that begins after the check was last changed.",
  ),
  too_few_samples: configError("A period holds too little scored traffic to be a baseline.", "Name a longer period."),
  invalid_monitor_state: configError(
    "A replay's state file is damaged, or belongs to another evaluation or a later release.",
    "Name another file, or delete it to learn a new baseline.",
  ),
};
