import { explain, type RemedyWording, type WithRemedy } from "../core/remedy.ts";

const LARGER = { budget: "a larger budget", calls: "a higher cap on calls", timeout: "a longer timeout" };

export const API_WORDING: RemedyWording = {
  resume: ({ run }) => (run ? "Run it again." : "Retry."),
  lower_concurrency: "Lower the Definition's concurrency, then retry.",
  raise_limit: ({ limit }) => `Retry with ${LARGER[limit]}.`,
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

/** The text of an error, reason or note for a caller of the HTTP API. */
export function explainForApi(error: WithRemedy): string {
  return explain(error, API_WORDING);
}

/** The same error or reason, with its remedy also put into its message. */
export function withApiWording<Explained extends WithRemedy>(error: Explained): Explained {
  return { ...error, message: explainForApi(error) };
}
