import { resolve } from "node:path";
import { openFile } from "../../core/config/files.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { type Limited, watchdog } from "../../core/sandbox/time-limit.ts";
import { importUserModule } from "../../core/user-code/modules.ts";
import { watchThread } from "../../core/user-code/thread-watchdog.ts";
import { abortable } from "../../core/util/abortable.ts";
import { deepCopy } from "../../core/util/deep-copy.ts";
import { redact } from "../../core/util/redact.ts";
import { clip } from "../../core/util/text.ts";
import type { AgentFunction } from "../adapters.ts";
import type { Resolved } from "../resolve/resolve.ts";
import { readReply, type Transport } from "./external.ts";

export async function inProcessTransport(resolved: Resolved<"agent">): Promise<Transport> {
  const run = resolved.spec.run ?? (await importAgent(resolved));
  let limited: Limited | undefined;
  return {
    connect:
      () =>
      async ({ input, testCase: _, ...context }, { signal, timeoutMs, timedOut }) => {
        limited ??= await watchdog(Math.ceil(timeoutMs), timedOut);
        const limit = limited;
        // The agent gets copies, and its reply is copied at once, so it can change nothing that a check will read.
        const own = { ...deepCopy(context), signal };
        const read = (reply: unknown): Transcript => deepCopy(readReply(reply));
        using _watch = watchThread(timeoutMs);
        const started = performance.now();
        const reply = limit(async () => run(input, own));
        // A function that is waiting cannot be killed: when it ignores the signal, we stop waiting for it.
        const transcript = await abortable(reply.then(read, rethrow), signal);
        // A function that blocked the thread has kept the timer from firing.
        if (performance.now() - started > timeoutMs) throw timedOut();
        return transcript;
      },
  };
}

function rethrow(error: unknown): never {
  throw new ProofmarkError("subject_failed", `The agent threw: ${clip(redact(messageOf(error)), 1000)}`);
}

async function importAgent({ spec, setup: { files }, at }: Resolved<"agent">): Promise<AgentFunction> {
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
