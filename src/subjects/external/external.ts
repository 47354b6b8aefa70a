import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { type Case, type GivenMessage, textOf } from "../../core/model/case.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import type { Turn } from "../../core/replies/frameworks/run-log.ts";
import { parseTranscript } from "../../core/replies/wire.ts";
import { currentCaseContext, withCaseContext } from "../../core/user-code/case-context.ts";
import { abortAfter } from "../../core/util/abortable.ts";
import { steadyNow } from "../../core/util/real-time.ts";
import type { AgentContext } from "../adapters.ts";
import { fileParts } from "../content.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import type { Responder, SubjectSession } from "../subject.ts";
import { timeoutInMs } from "../timeout.ts";

/** A much deeper reply would overflow the stack when its result is stored, and that would stop the whole run. */
const MAX_REPLY_DEPTH = 500;
const DEFAULT_TIMEOUT = { bot: "2m", agent: "5m" };

/** All that a bot or agent is given for one turn. */
export interface AgentTurn extends Omit<AgentContext, "signal"> {
  input: string;
  /** The tools that the row offers, in the form of chat completions. */
  tools?: object[];
  testCase: Case;
}

interface Deadline {
  /** Aborted at the timeout and when the run stops, with the error to throw as its reason. */
  signal: AbortSignal;
  /** The two causes of `signal`, for a transport that reports a timeout in its own way. */
  timeoutMs: number;
  runSignal: AbortSignal;
  /** `where` says what the agent was doing, if that is known. */
  timedOut(where?: string): Error;
}

interface SendTurn extends Pick<SubjectSession, "close"> {
  (turn: AgentTurn, deadline: Deadline): Promise<Transcript>;
}

/** How a turn reaches a bot or agent: a function call, a process or an HTTP request. */
export interface AgentTransport extends Pick<Responder, "allowsRowsWithoutInput" | "content"> {
  /** Throws for a turn that cannot be sent. */
  check?(turn: AgentTurn): void;
  /** Starts a conversation, and returns the function that sends each of its turns. */
  connect(seen: Turn["seen"], runSignal: AbortSignal): SendTurn;
}

/**
 * A responder for a bot or agent. It makes its own model calls, so we know only what it replies and how long it takes.
 */
export function externalResponder({ spec }: ResolvedSubject<"bot" | "agent">, transport: AgentTransport): Responder {
  const { kind, model, params, timeout = DEFAULT_TIMEOUT[kind] } = spec;
  const timeoutMs = timeoutInMs(timeout);
  const timedOut = (where?: string): Error =>
    new ProofmarkError(
      "subject_timeout",
      `The ${kind} timed out: it gave no whole reply within ${timeoutMs / 1000} s${where ? `. ${where}` : ""}`,
    );
  const turnOf = (testCase: Case, messages: GivenMessage[], session: string): AgentTurn => ({
    input: textOf(messages.findLast(({ role }) => role === "user") as GivenMessage),
    model: model ?? "",
    vars: testCase.vars,
    context: testCase.context,
    messages: messages as AgentContext["messages"],
    ...(testCase.tools && { tools: testCase.tools.map((tool) => ({ type: "function", function: tool })) }),
    session,
    params,
    testCase,
  });
  return {
    model,
    metered: false,
    content: transport.content,
    allowsRowsWithoutInput: transport.allowsRowsWithoutInput,
    firstTurnText(testCase) {
      const { input, messages = [{ role: "user", content: input }] } = testCase;
      transport.check?.(turnOf(testCase, messages, "session"));
      return messages.map(textOf).join("\n");
    },
    open(testCase, { call }) {
      const send = transport.connect(new Set(), call.signal);
      const session = crypto.randomUUID();
      const answer: SubjectSession = async (messages) => {
        const files = testCase.files && (await fileParts(testCase.files));
        call.signal.throwIfAborted();
        using deadline = abortAfter(timeoutMs, timedOut, call.signal);
        const started = steadyNow();
        const turn = { ...turnOf(testCase, messages, session), files };
        const ask = (): Promise<Transcript> =>
          send(turn, { signal: deadline.signal, timeoutMs, runSignal: call.signal, timedOut });
        // If work that the agent leaves running throws later, the agent is blamed and not the case's checks.
        const reply = await withCaseContext(currentCaseContext()?.forAgent(), ask);
        return { ...reply, latencyMs: reply.latencyMs ?? Math.round(steadyNow() - started) };
      };
      return Object.assign(answer, { close: send.close });
    },
  };
}

export function isConversation({ messages, turns, user }: Case): boolean {
  return messages !== undefined || turns !== undefined || user !== undefined;
}

/** The JSON that an agent in another process receives: `{ input, model, vars }`, and what else the case has. */
export function wireRequest({ testCase, model, messages, session, ...rest }: AgentTurn): Record<string, unknown> {
  return { ...rest, model: model || undefined, ...(isConversation(testCase) && { messages, session }) };
}

/** Reads a reply as a transcript. `note` is added to the message if that fails. */
export function readReply(reply: unknown, note = "", turn?: Turn): Transcript {
  try {
    const transcript = parseTranscript(reply, turn);
    const isTooDeep = nestsDeeperThan(MAX_REPLY_DEPTH, transcript);
    if (isTooDeep) throw new Error(`It nests over ${MAX_REPLY_DEPTH} levels deep, or contains itself.`);
    return transcript;
  } catch (error) {
    throw new ProofmarkError("subject_bad_reply", `The reply cannot be read: ${messageOf(error)}${note}`, { hint: "" });
  }
}

/** Follows only lists and plain objects. An instance of a class may leave its links out when it is written as JSON. */
function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return false;
  return levels === 0 || Object.values(value).some((part) => nestsDeeperThan(levels - 1, part));
}
