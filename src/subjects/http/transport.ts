import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { type HttpResponse, sendRequest } from "../../core/http/client.ts";
import { requestedWait } from "../../core/http/retry-after.ts";
import type { Case } from "../../core/model/case.ts";
import type { ToolCall, Transcript } from "../../core/model/transcript.ts";
import type { Variables } from "../../core/sandbox/template.ts";
import { steadyNow } from "../../core/util/real-time.ts";
import { rowVariables } from "../content.ts";
import { type AgentTransport, type AgentTurn, wireRequest } from "../external/external.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { readBody } from "./body.ts";
import { compileReply } from "./reply.ts";
import { type BotEndpoint, compileRequest, type RenderedRequest } from "./request.ts";
import { uiMessages, uiRequest } from "./ui-messages.ts";

const MAX_WAIT_MS = 3_600_000;

/** Reaches a bot or agent over HTTP. An agent is treated as a bot with no request template and no response paths. */
export async function httpTransport({
  spec,
  candidate,
  setup,
  at,
}: ResolvedSubject<"bot" | "agent">): Promise<AgentTransport> {
  const endpoint: BotEndpoint = spec;
  const { method = "POST", response: paths = {} } = endpoint;
  const template = await compileRequest(endpoint, at);
  const toReply = await compileReply(paths, spec.kind, at);
  const label = `The ${spec.kind} at ${spec.url?.replace(/\?.*/s, "").replace(/\/\/[^/]*@/, "//")}`;
  const sendsWireRequest = endpoint.request === undefined && method !== "GET";
  const sendsUiMessages = template.uses.has("ui_messages");
  // A bot with no template may be a route for `useChat`, so it is sent that request's keys too, unless it refuses them.
  // That is `undefined` until it has answered a request.
  let takesUiKeys: boolean | undefined = sendsWireRequest && spec.kind === "bot" ? undefined : false;
  const requireInTemplate = (what: string, given: unknown): void => {
    if (given === undefined || sendsWireRequest || template.uses.has(what)) return;
    const reason = `The ${spec.kind} is given ${what}, which its request never sends`;
    const hint = `Put {{ ${what} }} in its request, URL or headers.`;
    throw new ProofmarkError(what === "files" ? "invalid_value" : "invalid_candidate", reason, { at, hint });
  };
  requireInTemplate("model", candidate.model);
  requireInTemplate("params", spec.params);
  if (method === "GET" && endpoint.request !== undefined) {
    throw new ProofmarkError("invalid_value", "A GET request has no body", { at, hint: "Put the values in the url." });
  }
  if (!sendsWireRequest && template.uses.difference(new Set(["_env"])).size === 0) {
    const hint = "Put {{ input }} or {{ messages }} in its request.";
    throw new ProofmarkError("invalid_template", "The bot's request is the same for every row", { at, hint });
  }

  const variablesOf = (
    { testCase, input, model, messages, files = [], tools, params }: AgentTurn,
    calls: ToolCall[][] = [],
  ): Variables => ({
    ...rowVariables(testCase, input),
    ...(model !== "" && { model }),
    ...(spec.version !== undefined && { version: spec.version }),
    messages,
    history: messages.slice(
      0,
      messages.findLastIndex(({ role }) => role === "user"),
    ),
    ...(sendsUiMessages && { ui_messages: uiMessages({ messages, files, calls }) }),
    ...(tools && { tools }),
    files,
    params: params ?? {},
  });

  return {
    allowsRowsWithoutInput:
      !sendsWireRequest && !["input", "messages", "ui_messages"].some((name) => template.uses.has(name)),
    check(turn) {
      if (!sendsUiMessages) requireInTemplate("files", turn.testCase.files);
      if (!sendsWireRequest && !sendsUiMessages) requireSentWhole(turn.testCase, template.uses);
      template.render({ ...variablesOf(turn), session: turn.session });
    },
    connect(seen) {
      const cookies = new Map<string, string>();
      let issuedSession: unknown = null;
      const calls: ToolCall[][] = [];
      const ask = async (turn: AgentTurn, withUiKeys: boolean, signal: AbortSignal): Promise<Transcript> => {
        const variables = { ...variablesOf(turn, calls), session: paths.session ? issuedSession : turn.session };
        const body = sendsWireRequest ? wireRequest(turn) : undefined;
        const request = template.render(variables, withUiKeys ? { ...body, ...uiRequest(turn, calls) } : body);
        const jar = [request.headers.cookie ?? [], ...cookies.values()].flat();
        if (jar.length > 0) request.headers.cookie = jar.join("; ");
        try {
          const { response, started } = await send(method, request, setup.config.calls.retries, signal);
          for (const [pair = ""] of response.headers.getSetCookie().map((cookie) => cookie.split(";"))) {
            cookies.set(pair.split("=")[0] ?? "", pair);
          }
          const { transcript, session } = toReply(await readBody(response, label, paths.done, started), label, {
            question: turn.input,
            seen,
          });
          issuedSession = session ?? issuedSession;
          calls.push(transcript.toolCalls);
          return { ...transcript, latencyMs: transcript.latencyMs ?? Math.round(steadyNow() - started) };
        } catch (error) {
          signal.throwIfAborted();
          if (error instanceof ProofmarkError) throw error;
          throw new ProofmarkError("subject_unavailable", `${label} could not be reached: ${messageOf(error)}`);
        }
      };
      return async (turn, { signal }) => {
        if (calls.length > 0 && paths.session && issuedSession === null) {
          throw new ProofmarkError("subject_bad_reply", `${label} gave no session id at ${paths.session}`);
        }
        if (takesUiKeys !== undefined) return ask(turn, takesUiKeys, signal);
        try {
          const transcript = await ask(turn, true, signal);
          takesUiKeys = true;
          return transcript;
        } catch (error) {
          if (takesUiKeys || !refusesUiKeys(error)) throw error;
          const transcript = await ask(turn, false, signal).catch(() => Promise.reject(signal.reason ?? error));
          takesUiKeys ??= false;
          return transcript;
        }
      };
    },
  };
}

/** A server that allows no unknown keys names the ones that it refuses. */
function refusesUiKeys(error: unknown): boolean {
  if (!(error instanceof ProofmarkError) || error.code !== "subject_refused") return false;
  return /HTTP 4(?:00|22): .*\b(?:trigger|parts|messages|id)\b/s.test(error.message);
}

/** A bot that got only the last message of a conversation so far would be scored on another question. */
function requireSentWhole({ messages = [], vars, at }: Case, uses: Set<string>): void {
  if (uses.has("messages") || ("messages" in vars && uses.has("vars"))) return;
  const endsWithText = messages.at(-1)?.role === "user" && typeof messages.at(-1)?.content === "string";
  if (messages.length === 0 || (endsWithText && (messages.length === 1 || uses.has("history")))) return;
  const hint =
    "Put {{ messages }} in its request. For a bot that keeps the conversation itself, write the row as turns.";
  throw new ProofmarkError("invalid_value", "The row has a conversation, which the bot's request never sends", {
    at,
    hint,
  });
}

/** Retries only after a 429. A request that failed in any other way may already have changed the conversation. */
async function send(
  method: string,
  { url, headers, body }: RenderedRequest,
  retries: number,
  signal: AbortSignal,
): Promise<{ response: HttpResponse; started: number }> {
  for (let retry = 0; ; retry++) {
    const started = steadyNow();
    const response = await sendRequest(url, { method, headers, body, signal });
    if (response.status !== 429 || retry === retries) return { response, started };
    response.discard();
    const waitMs = requestedWait(response.headers) ?? 500 * 2 ** retry;
    await sleep(Math.min(waitMs, MAX_WAIT_MS), undefined, { signal });
  }
}
