import { explain, type RemedyWording, type WithRemedy } from "../core/remedy.ts";

const HIGHER_LIMITS = { budget: "a larger budget", calls: "a larger --max-calls", timeout: "a larger --timeout" };

/** Each remedy in the command line's words. The viewer and the HTML report use these too. */
export const CLI_WORDING: RemedyWording = {
  resume: ({ run }) => (run ? `Finish it with \`proofmark run --resume ${run}\`.` : "Continue with --resume."),
  lower_concurrency: "Lower --concurrency, then run with --resume.",
  raise_limit: ({ limit }) => `Continue with --resume and ${HIGHER_LIMITS[limit]}.`,
  set_judge_model: "Set judge_model in the Definition or proofmark.yaml, or pass --judge-model.",
  set_subject_model: "Give the subject a model (--subject-model in explore), or list models under candidates.",
  set_subject_version: "Pass --subject-version, or give the subject a version.",
  call_subject: "Or evaluate a live subject without --recorded.",
  score_recorded: "--recorded scores those instead.",
  rescore: "`proofmark run --rescore RUN` applies today's evaluators to an earlier run.",
  accept_baseline: "Run `proofmark baseline accept`, which runs the evaluation and records it, and commit the file.",
  upload_definition: "Upload a Definition with `proofmark apply`.",
  create_token: "`proofmark token create` makes one.",
  explore_further: "Let it go further with `proofmark explore --resume`.",
};

/** The text of an error, reason or note for a user of the command line. */
export function explainForCli(error: WithRemedy): string {
  return explain(error, CLI_WORDING);
}
