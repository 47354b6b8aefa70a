import { configError, harnessError } from "./kind.ts";

export const SUBJECTS_ERRORS = {
  unknown_subject: configError(
    "A subject's ref names neither an entry of proofmark.yaml nor a file.",
    "Correct the ref, or describe the subject in place.",
  ),
  invalid_version: configError(
    "A subject version is missing, is not a plain name, has no {version} to fill, or does not exist.",
    "Pass --subject-version with the name of a version that exists.",
  ),
  invalid_candidate: configError(
    "A candidate sets something that its subject cannot use.",
    "Remove it from the candidate.",
  ),
  invalid_template: configError(
    "A template does not parse, or takes too much time or memory.",
    "Correct the template. Literal braces go between {% raw %} and {% endraw %}.",
  ),
  unknown_variable: configError(
    "A template uses a variable that a row does not have.",
    "Correct its name, or add it to the row.",
  ),
  invalid_skill: configError("A SKILL.md breaks the Agent Skills format.", "Correct its front matter."),
  invalid_agent_module: configError(
    "An agent's module does not load, or exports no function.",
    "Export the agent as the module's default function.",
  ),
  env_missing: configError(
    "A subject needs an environment variable that is not set.",
    "Set it in the environment or in .env.",
  ),
  spawn_failed: harnessError("A command could not be started.", "Check that it is installed and on the PATH."),
  process_failed: harnessError(
    "A command crashed, ran past its timeout or wrote too much.",
    "Run it by hand to see why.",
  ),
  subject_failed: harnessError("An agent threw an exception.", "Fix the agent, or retry."),
  subject_timeout: harnessError("A bot or agent did not answer in time.", "Retry, or raise the subject's timeout."),
  subject_unavailable: harnessError(
    "A bot or agent could not be reached, answered with a server error, a web page or nothing, or broke off its reply.",
    "Check that it is running, and retry.",
  ),
  subject_unauthorized: configError(
    "A bot or agent answered 401 or 403.",
    "Check the subject's headers and the secrets in them.",
  ),
  subject_throttled: harnessError(
    "A bot or agent answered 429 to every attempt.",
    "Lower --concurrency or raise its rate limit, then run with --resume.",
  ),
  subject_refused: configError(
    "A bot or agent refused the request, with a status such as 400, 404 or 422.",
    "Check the subject's URL, method and request.",
  ),
  subject_bad_reply: configError(
    "The reply of a bot or agent has a shape that cannot be read.",
    "Check the subject's URL or command, and the shape of its reply.",
  ),
  simulator_failed: harnessError("The simulated user could not take its turn.", "Retry, or give it another model."),
};
