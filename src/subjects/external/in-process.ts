import { resolve } from "node:path";
import { openFile } from "../../core/config/files.ts";
import { isRecord } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { readWithOutput } from "../../core/replies/output-value.ts";
import type { TimeLimit } from "../../core/sandbox/time-limit.ts";
import { createCallLimit } from "../../core/user-code/call-limit.ts";
import { importUserModule } from "../../core/user-code/modules.ts";
import { watchThread } from "../../core/user-code/thread-watchdog.ts";
import { abortable } from "../../core/util/abortable.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import type { AgentFunction } from "../adapters.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { type AgentTransport, readReply } from "./external.ts";

export async function inProcessTransport(resolved: ResolvedSubject<"agent">): Promise<AgentTransport> {
  // `defineEval` has checked that the function takes the type of its cases' inputs.
  const run = (resolved.spec.run ?? (await importAgent(resolved))) as AgentFunction<unknown>;
  let limited: TimeLimit | undefined;
  return {
    connect:
      () =>
      async ({ input, testCase, ...context }, { signal, timeoutMs, timedOut }) => {
        limited ??= createCallLimit(Math.ceil(timeoutMs), timedOut);
        // The agent gets copies, and its reply is copied at once, so it can change nothing that a check will read.
        const own = { ...deepCopy({ ...context, vars: testCase.varsValue ?? context.vars }), signal };
        const ownInput = deepCopy(testCase.inputValue ?? input);
        const read = (reply: unknown): Transcript => deepCopy(readFunctionReply(reply));
        using _watch = watchThread(timeoutMs);
        const started = performance.now();
        const reply = limited(async () => run(ownInput, own));
        // A function that is waiting cannot be killed: when it ignores the signal, we stop waiting for it.
        const transcript = await abortable(reply.then(read, rethrow), signal);
        // A function that blocked the thread has kept the timer from firing.
        if (performance.now() - started > timeoutMs) throw timedOut();
        return transcript;
      },
  };
}

/** What the AI SDK's `generateText` returns, as far as it is read. */
interface AiSdkResult {
  steps: readonly object[];
  response: { messages?: readonly object[] };
  /** Since version 7, `response.messages` holds only the last step. */
  responseMessages?: readonly object[];
  totalUsage?: object;
  usage?: object;
  finishReason: string;
  /** Fields that the agent added. */
  extra?: object;
}

/** Reads what an agent function returned. */
export function readFunctionReply(reply: unknown): Transcript {
  if (isAiSdkResult(reply)) {
    const { responseMessages, response, totalUsage, usage, finishReason, extra } = reply;
    const messages = responseMessages ?? response.messages;
    return readReply({ messages, usage: totalUsage ?? usage, finishReason, ...(extra && { extra }) });
  }
  return readWithOutput(reply, readReply);
}

function isAiSdkResult(reply: unknown): reply is AiSdkResult {
  return isRecord(reply) && Array.isArray(reply.steps) && isRecord(reply.response) && "finishReason" in reply;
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
