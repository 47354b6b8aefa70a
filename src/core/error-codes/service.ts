import { configError, harnessError } from "./kind.ts";

export const SERVICE_ERRORS = {
  unauthorized: configError(
    "The request has no token, or one that is unknown or revoked.",
    "Send a token from `proofmark token create` as `Authorization: Bearer TOKEN`.",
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
  worker_lost: harnessError("A run was given up after its worker failed again and again.", "See the workers' logs."),
  server_unreachable: harnessError(
    "No Proofmark service answered.",
    "Check --server and that the service is up, then retry.",
  ),
};
