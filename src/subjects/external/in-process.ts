import { resolve } from "node:path";
import { openFile } from "../../core/config/files.ts";
import { isRecord } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { errorText } from "../../core/replies/chat-log.ts";
import type { ToolRun, Turn } from "../../core/replies/frameworks/run-log.ts";
import { readWithOutput } from "../../core/replies/output-value.ts";
import type { TimeLimit } from "../../core/sandbox/time-limit.ts";
import { createCallLimit } from "../../core/user-code/call-limit.ts";
import { importUserModule } from "../../core/user-code/modules.ts";
import { watchThread } from "../../core/user-code/thread-watchdog.ts";
import { abortable } from "../../core/util/abortable.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { steadyNow } from "../../core/util/real-time.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import type { AgentFunction } from "../adapters.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { type AgentTransport, readReply } from "./external.ts";
import type { StreamReading } from "./streamed-result.ts";
import { ToolWatch } from "./tool-watch.ts";

export async function inProcessTransport(resolved: ResolvedSubject<"agent">): Promise<AgentTransport> {
  // `defineEval` has checked that the function takes the type of its cases' inputs.
  const run = (resolved.spec.run ?? (await importAgent(resolved))) as AgentFunction<unknown>;
  let limited: TimeLimit | undefined;
  return {
    connect:
      (seen) =>
      async ({ input, testCase, ...context }, { signal, timeoutMs, timedOut }) => {
        limited ??= createCallLimit(Math.ceil(timeoutMs), timedOut);
        const limit = limited;
        // The agent gets copies, and its reply is copied at once, so it can change nothing that a check will read.
        const own = { ...deepCopy({ ...context, vars: testCase.varsValue ?? context.vars }), signal };
        const ownInput = deepCopy(testCase.inputValue ?? input);
        using _watch = watchThread(timeoutMs);
        const started = steadyNow();
        let firstTokenMs: number | undefined;
        const onText = (): void => {
          firstTokenMs ??= Math.round(steadyNow() - started);
        };
        const tools = new ToolWatch();
        const read = (reply: unknown): Transcript => {
          const transcript = deepCopy(readFunctionReply(reply, { question: input, seen, toolRuns: tools.runs }));
          return firstTokenMs === undefined ? transcript : { ...transcript, firstTokenMs };
        };
        const readWhenWhole = (reply: unknown): Transcript | Promise<Transcript> =>
          isStream(reply) ? finish(reply, { question: input, signal, onText }).then(read) : read(reply);
        const reply = tools.during(() => limit(async () => run(ownInput, own)).then(readWhenWhole, rethrow));
        // A function that is waiting cannot be killed: when it ignores the signal, we stop waiting for it.
        const transcript = await abortable(reply, signal);
        // A function that blocked the thread has kept the timer from firing.
        if (steadyNow() - started > timeoutMs) throw timedOut();
        return transcript;
      },
  };
}

/** Reads what an agent function returned. */
export function readFunctionReply(reply: unknown, turn?: Turn): Transcript {
  const transcript = readWithOutput(reply, readReply, turn);
  // A reply that lists its calls is believed. Any other must not pass for one without a tool that we saw run.
  const listsCalls =
    isRecord(reply) && ["toolCalls", "tool_calls", "toolsCalled", "tools_called"].some((key) => key in reply);
  const isMissing = ({ name }: ToolRun): boolean => !transcript.toolCalls.some((call) => call.name === name);
  if (!listsCalls && turn?.toolRuns?.some(isMissing)) transcript.toolCallsUnknown ??= "unread";
  return transcript;
}

function isStream(reply: unknown): reply is Record<string, unknown> {
  return isRecord(reply) && ("fullStream" in reply || Symbol.asyncIterator in reply);
}

async function finish(stream: Record<string, unknown>, reading: StreamReading): Promise<unknown> {
  const { finishStream } = await import("./streamed-result.ts");
  return finishStream(stream, reading).catch((error: unknown) => {
    if (error instanceof ProofmarkError) throw error;
    return rethrow(error instanceof Error ? error : errorText(error));
  });
}

function rethrow(error: unknown): never {
  throw new ProofmarkError("subject_failed", `The agent threw: ${clip(redact(messageOf(error)), 1000)}`);
}

async function importAgent({ spec, setup: { files }, at }: ResolvedSubject<"agent">): Promise<AgentFunction> {
  const { module: path = "", export: name = "default" } = spec;
  openFile(files, path, at);
  const exports = await importUserModule(resolve(files.directory ?? ".", path)).catch((error: unknown) => {
    const reason = `${files.label(path)} does not load: ${messageOf(error)}`;
    throw new ProofmarkError("invalid_agent_module", reason, { at, hint: "Fix the module." });
  });
  if (typeof exports[name] === "function") return exports[name] as AgentFunction;
  const functions = Object.keys(exports).filter((key) => typeof exports[key] === "function");
  const hint = functions.length > 0 ? `Set export to one of: ${functions.join(", ")}.` : undefined;
  throw new ProofmarkError("invalid_agent_module", `${files.label(path)} exports no "${name}" function`, { at, hint });
}
