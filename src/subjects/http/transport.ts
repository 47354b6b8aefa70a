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
/** The AI SDK marks its streams of UI messages, and the data streams of its version 4, with these. */
const UI_HEADERS = ["x-vercel-ai-ui-message-stream", "x-vercel-ai-data-stream"];

interface Answer {
  transcript: Transcript;
  session: unknown;
}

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
  // A bot with no template may be a route for `useChat`. That is `undefined` until a response has shown it.
  let isUiRoute: boolean | undefined = sendsWireRequest && spec.kind === "bot" ? undefined : false;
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
      const ask = async (turn: AgentTurn, withUiKeys: boolean, signal: AbortSignal): Promise<Answer> => {
        const variables = { ...variablesOf(turn, calls), session: paths.session ? issuedSession : turn.session };
        const body = sendsWireRequest ? wireRequest(turn) : undefined;
        const request = template.render(variables, withUiKeys ? { ...body, ...uiRequest(turn, calls) } : body);
        const jar = [request.headers.cookie ?? [], ...cookies.values()].flat();
        if (jar.length > 0) request.headers.cookie = jar.join("; ");
        try {
          const { response, started } = await send(method, request, setup.config.calls.retries, signal);
          if (response.ok && UI_HEADERS.some((name) => response.headers.get(name) !== null)) isUiRoute ??= true;
          for (const [pair = ""] of response.headers.getSetCookie().map((cookie) => cookie.split(";"))) {
            cookies.set(pair.split("=")[0] ?? "", pair);
          }
          const { transcript, session } = toReply(await readBody(response, label, paths.done, started), label, {
            question: turn.input,
            seen,
          });
          const latencyMs = transcript.latencyMs ?? Math.round(steadyNow() - started);
          return { transcript: { ...transcript, latencyMs }, session };
        } catch (error) {
          signal.throwIfAborted();
          if (error instanceof ProofmarkError) throw error;
          throw new ProofmarkError("subject_unavailable", `${label} could not be reached: ${messageOf(error)}`);
        }
      };
      /** Sends the plain request. Only a bot that then shows itself to be a route is scored on that of `useChat`. */
      const askAnyBot = async (turn: AgentTurn, signal: AbortSignal): Promise<Answer> => {
        const [plain] = await Promise.allSettled([ask(turn, false, signal)]);
        if (plain.status === "fulfilled") {
          isUiRoute ??= false;
          return isUiRoute ? ask(turn, true, signal) : plain.value;
        }
        if (signal.aborted || !(isUiRoute ?? mayWantUiKeys(plain.reason))) throw plain.reason;
        const [second] = await Promise.allSettled([ask(turn, true, signal)]);
        if (!isUiRoute) throw signal.reason ?? plain.reason;
        if (second.status === "rejected") throw second.reason;
        return second.value;
      };
      return async (turn, { signal }) => {
        if (calls.length > 0 && paths.session && issuedSession === null) {
          throw new ProofmarkError("subject_bad_reply", `${label} gave no session id at ${paths.session}`);
        }
        const asked = isUiRoute === undefined ? askAnyBot(turn, signal) : ask(turn, isUiRoute, signal);
        const { transcript, session } = await asked;
        issuedSession = session ?? issuedSession;
        calls.push(transcript.toolCalls);
        return transcript;
      };
    },
  };
}

/** A route refuses a request without its messages, or throws, which its server answers with a 500. */
function mayWantUiKeys(error: unknown): boolean {
  return /HTTP (?:400|422|500)\b/.test(messageOf(error));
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
