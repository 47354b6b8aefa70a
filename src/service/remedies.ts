import { explain, type RemedyWording, type WithRemedy } from "../core/remedy.ts";

const RAISED_LIMITS = { budget: "a larger budget", calls: "a higher cap on calls", timeout: "a longer timeout" };

export const API_WORDING: RemedyWording = {
  resume: ({ run }) => (run ? "Run it again." : "Retry."),
  lower_concurrency: "Lower the Definition's concurrency, then retry.",
  raise_limit: ({ limit }) => `Retry with ${RAISED_LIMITS[limit]}.`,
  set_judge_model: "Set judge_model in the Definition or proofmark.yaml.",
  set_subject_model: "Give the subject a model, or list models under candidates.",
  set_subject_version: "Send subject_version, or give the subject a version.",
  call_subject: "Or evaluate a live subject.",
  score_recorded: "",
  rescore: "",
  accept_baseline: "Accept a run with PUT /v1/evaluations/NAME/baseline.",
  upload_definition: "Upload a Definition with PUT /v1/evaluations/NAME.",
  create_token: "An operator can create one.",
  explore_further: "Explore again, with higher caps.",
};

const CAP_FIELDS = { budget: "budget_eur", calls: "max_calls", timeout: "timeout_ms" };

/** Unlike a run, an exploration can be resumed through the API. */
export const EXPLORATION_WORDING: RemedyWording = {
  ...API_WORDING,
  resume: "Resume it.",
  lower_concurrency: "Resume it later.",
  raise_limit: ({ limit }) => `Resume it with a larger ${CAP_FIELDS[limit]}.`,
  set_judge_model: "Send judge_model, or set it in proofmark.yaml.",
  explore_further: "Resume it with higher caps.",
};

/** The text of an error, reason or note for a caller of the HTTP API. */
export function explainForApi(error: WithRemedy): string {
  return explain(error, API_WORDING);
}

/** The same error or reason, with its remedy also put into its message. */
export function withApiWording<Explained extends WithRemedy>(error: Explained, wording = API_WORDING): Explained {
  return { ...error, message: explain(error, wording) };
}
