/**
 * A way out of an error that each front end offers by other means: the CLI has a flag, and the API a field.
 * The error's message names none of these. Each front end has a table that puts a remedy in its own words.
 *
 * Remedies are stored with runs, so an action keeps its name.
 */
export type Remedy =
  /** Continue the run or exploration from where it stopped. `run` is its id, if it is not the one at hand. */
  | { action: "resume"; run?: string }
  /** Make fewer calls at once, and resume. */
  | { action: "lower_concurrency" }
  /** Allow more euros, calls or time, and resume. */
  | { action: "raise_limit"; limit: "budget" | "calls" | "timeout" }
  | { action: "set_judge_model" }
  | { action: "set_subject_model" }
  | { action: "set_subject_version" }
  /** Call the subject, instead of scoring recorded outputs. */
  | { action: "call_subject" }
  /** Score the recorded outputs, instead of calling the subject. */
  | { action: "score_recorded" }
  /** Apply today's evaluators to the transcripts of an earlier run. */
  | { action: "rescore" }
  /** Record a first baseline, or replace the one there is. */
  | { action: "accept_baseline" }
  | { action: "upload_definition" }
  | { action: "create_token" }
  /** Give an exploration that has ended more rounds. */
  | { action: "explore_further" };

/** A front end's sentence for each remedy. It is empty if that front end has no such means. */
export type RemedyWording = {
  [Action in Remedy["action"]]: string | ((remedy: Extract<Remedy, { action: Action }>) => string);
};

/** An error, a reason for a verdict, or a note. */
export interface WithRemedy {
  message: string;
  remedy?: Remedy;
}

/** The message, followed by its remedy in a front end's words. A remedy from a later release is left out. */
export function explain({ message, remedy }: WithRemedy, wording: RemedyWording): string {
  if (!remedy || !Object.hasOwn(wording, remedy.action)) return message;
  const words = wording[remedy.action] as string | ((remedy: Remedy) => string);
  return `${message} ${typeof words === "string" ? words : words(remedy)}`.trim();
}
