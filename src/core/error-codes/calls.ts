import { configError, harnessError, stopsRun } from "./kind.ts";

/** Errors in calling a model or a subject. */
export const CALL_ERRORS = {
  // The gateway
  no_gateway: stopsRun(
    configError(
      "A model is needed, and no gateway or key is set up for it.",
      "Set KONTINENT_API_KEY, or OPENAI_API_KEY, or OPENAI_BASE_URL for a local server. Or start the name with its provider, as in anthropic/…, or add gateways to proofmark.yaml.",
    ),
  ),
  bad_gateway_url: stopsRun(
    configError(
      "The base URL is malformed, redirects, has a certificate that is not trusted, or has no OpenAI-compatible API behind it.",
      "Give the address of the API itself, such as http://127.0.0.1:8080/v1.",
    ),
  ),
  proxy_refused: stopsRun(
    configError(
      "A proxy or a firewall refused to pass a request on.",
      "Check the user and password in HTTPS_PROXY or HTTP_PROXY and that the host is allowed, or list the host in NO_PROXY.",
    ),
  ),
  bad_key: stopsRun(configError("The gateway refused the key.", "Check the key and what it may use.")),
  unknown_model: stopsRun(
    configError("The gateway does not serve the model.", "Check the model's name against the gateway's list."),
  ),
  quota_spent: stopsRun(
    configError("The account's quota or credit is spent.", "Add credit or raise the limit.", { action: "resume" }),
  ),
  parameter_refused: stopsRun(
    configError(
      "The gateway does not accept a request field for this model.",
      "Change the field in the model's params, or set it to null there to leave it out.",
    ),
  ),
  gateway_down: stopsRun(
    harnessError("The gateway cannot be reached, or answers no call.", "Check its address and that it is up.", {
      action: "resume",
    }),
  ),
  gateway_error: harnessError("A model call failed on every attempt.", "", { action: "resume" }),
  gateway_timeout: harnessError(
    "A model call got no reply in time.",
    "If the model is slow, raise calls.timeout_ms in proofmark.yaml.",
    { action: "lower_concurrency" },
  ),
  gateway_throttled: harnessError(
    "A model call was throttled on every attempt.",
    "The call was throttled: the account's rate limit is too low for this many calls at once.",
    { action: "lower_concurrency" },
  ),
  constant_throttling: stopsRun(
    harnessError(
      "The gateway throttles every call, or asks for a wait of over five minutes.",
      "The gateway is throttling this account: wait, or raise its rate limit.",
      { action: "resume" },
    ),
  ),
  request_rejected: configError(
    "The gateway rejected one request, for instance as too long for the model.",
    "Change the case, or use a model that accepts it.",
  ),
  reply_unreadable: harnessError(
    "A judge or classifier twice gave a reply that was not the JSON object asked for.",
    "Retry, or use a model that supports structured output.",
  ),
  reply_cut_off: configError(
    "A judge or classifier twice ran into its token cap.",
    "Raise max_tokens or max_completion_tokens in the model's params in proofmark.yaml.",
  ),
  judge_changed: harnessError(
    "The judge's name moved to another model during a run, which ended before it had judged a case again.",
    "",
    { action: "resume" },
  ),

  // Local models
  package_missing: configError(
    "A local model needs `@huggingface/transformers`, which is not installed.",
    "Add it to your project, as with `npm install @huggingface/transformers`.",
  ),
  local_model_missing: configError(
    "A local model's folder or one of its files does not exist, or the hub does not serve it.",
    "Convert the model to ONNX as docs/local-models.md shows, and name that folder.",
  ),
  local_model_unusable: configError(
    "A local model does not load, or was not trained for what it is asked to do.",
    "Check the model's files, and that @huggingface/transformers 4 is installed completely.",
  ),
  download_failed: harnessError(
    "A local model could not be downloaded.",
    "Retry, set HF_ENDPOINT to a mirror, or name a folder.",
  ),
  local_model_failed: harnessError(
    "A local model failed on a text, or its process ended.",
    "Retry, and check that the machine has memory for it.",
  ),
  text_unreadable: configError(
    "A text, or a possible name in it, is in a script that a local model cannot read.",
    "Use a model that was trained on the text's language.",
  ),

  // Subjects
  unknown_subject: configError(
    "A subject's ref names neither an entry of proofmark.yaml nor a file.",
    "Correct the ref, or describe the subject in place.",
  ),
  invalid_version: configError(
    "A subject version is missing, is not a plain name, has no {version} to fill, or does not exist.",
    "Name a version that exists.",
    { action: "set_subject_version" },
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
    "A command or worker crashed, ran past its timeout or wrote too much.",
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
    "Its rate limit is too low for this many calls at once.",
    { action: "lower_concurrency" },
  ),
  subject_refused: configError(
    "A bot or agent refused the request, with a status such as 400, 404 or 422.",
    "Check the subject's URL, method and request.",
  ),
  subject_bad_reply: configError(
    "The reply of a bot or agent has a shape that cannot be read.",
    "Check the subject's URL or command, and the shape of its reply.",
  ),
  mcp_refused: configError(
    "An MCP server's program does not exist, its URL answers with a status such as 401 or 404, or it has no tools.",
    "Check the server's command, or its URL and headers.",
  ),
  mcp_failed: harnessError(
    "An MCP server could not be reached, ended, gave no answer in time, or reported an error of its own.",
    "Check the server and its timeout, and retry.",
  ),
  simulator_failed: harnessError("The simulated user could not take its turn.", "Retry, or give it another model."),
};
