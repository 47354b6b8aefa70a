import { configError, harnessError, stopsRun } from "./kind.ts";

export const GATEWAY_ERRORS = {
  no_gateway: stopsRun(
    configError(
      "A model is needed, and no gateway or key is set up for it.",
      "Set KONTINENT_API_KEY, or OPENAI_API_KEY, or OPENAI_BASE_URL for a local server, or add gateways to proofmark.yaml.",
    ),
  ),
  bad_gateway_url: stopsRun(
    configError(
      "The base URL is malformed, redirects, has a certificate that is not trusted, or has no OpenAI-compatible API behind it.",
      "Give the address of the API itself, such as http://127.0.0.1:8080/v1.",
    ),
  ),
  bad_key: stopsRun(configError("The gateway refused the key.", "Check the key and what it may use.")),
  unknown_model: stopsRun(
    configError("The gateway does not serve the model.", "Check the model's name against the gateway's list."),
  ),
  quota_spent: stopsRun(
    configError("The account's quota or credit is spent.", "Add credit or raise the limit, then run with --resume."),
  ),
  parameter_refused: stopsRun(
    configError(
      "The gateway does not accept a request field for this model.",
      "Change the field in the model's params, or set it to null there to leave it out.",
    ),
  ),
  gateway_down: stopsRun(
    harnessError(
      "The gateway cannot be reached, or answers no call.",
      "Check its address and that it is up, then run with --resume.",
    ),
  ),
  gateway_error: harnessError("A model call failed on every attempt.", "Retry with --resume."),
  gateway_timeout: harnessError(
    "A model call got no reply in time.",
    "Retry with --resume, lower --concurrency, or raise calls.timeout_ms in proofmark.yaml.",
  ),
  gateway_throttled: harnessError(
    "A model call was throttled on every attempt.",
    "The call was throttled. Lower --concurrency or raise the account's rate limit, then run with --resume.",
  ),
  constant_throttling: stopsRun(
    harnessError(
      "The gateway throttles every call, or asks for a wait of over five minutes.",
      "The gateway is throttling this account: wait, or raise its rate limit, then run with --resume.",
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
    "Retry with --resume.",
  ),
};
