import { ProofmarkError } from "../../core/errors.ts";
import { valueAt } from "../../core/util/collections.ts";
import { WorkerPool } from "../../core/workers/pool.ts";
import { launchProcess } from "../../core/workers/process.ts";
import { requireReady, sharedPool, waitLater } from "../../core/workers/start.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { timeoutInMs } from "../timeout.ts";
import type { AgentTransport, AgentTurn } from "./external.ts";
import { readFunctionReply } from "./in-process.ts";
import { commandSettings } from "./subprocess.ts";

/** An agent in a `.py` file. Each candidate has its own workers, so that none answers from another's cache. */
export async function pythonTransport(resolved: ResolvedSubject<"agent">): Promise<AgentTransport> {
  const { spec, setup, candidate, at } = resolved;
  const { module: path = "", export: name = "agent", python } = spec;
  const { startPython } = await import("../../core/workers/python.ts");
  const { pool, hash, ready } = startPython(
    {
      path,
      export: name,
      python,
      env: commandSettings(resolved).env,
      startTimeoutMs: timeoutInMs(spec.timeout ?? 0),
      sharedBy: `candidate ${candidate.name}`,
      code: "invalid_agent_module",
      at,
      signal: setup.signal,
    },
    setup,
  );
  await waitLater(setup, ready);
  return { ...workerTransport(pool, name), content: hash };
}

export async function persistentTransport(resolved: ResolvedSubject<"agent">): Promise<AgentTransport> {
  const { spec, setup, candidate, at } = resolved;
  const command = commandSettings(resolved);
  const create = (): WorkerPool => new WorkerPool(() => launchProcess(command), timeoutInMs(spec.timeout ?? 0));
  const pool = sharedPool(setup, [`candidate ${candidate.name}`, command], create);
  const label = command.cmd.join(" ");
  const expected = { label, export: spec.export, code: "invalid_agent_module", at, signal: setup.signal } as const;
  await waitLater(setup, requireReady(pool, expected));
  return workerTransport(pool, spec.export);
}

function workerTransport(pool: WorkerPool, name?: string): AgentTransport {
  return {
    connect(seen, runSignal) {
      const lease = pool.lease(runSignal);
      const send: ReturnType<AgentTransport["connect"]> = async (turn, { timeoutMs, timedOut }) => {
        const reply = await lease.call({ kind: "agent", export: name, request: requestOf(turn) }, timeoutMs);
        if ("timedOut" in reply) throw timedOut(reply.timedOut);
        if ("error" in reply)
          throw new ProofmarkError("subject_failed", `The agent threw: ${reply.error}`, { hint: "" });
        if ("invalid" in reply) {
          const hint = "Return plain data.";
          throw new ProofmarkError("subject_bad_reply", `The reply cannot be read: ${reply.invalid}`, { hint });
        }
        const result = await mergeChunks(reply.result, turn.input, runSignal);
        const transcript = readFunctionReply(result, { question: turn.input, seen, toolRuns: reply.toolRuns });
        const { latencyMs = reply.latencyMs, firstTokenMs = reply.firstTokenMs } = transcript;
        return { ...transcript, latencyMs, firstTokenMs };
      };
      return Object.assign(send, { close: async () => lease[Symbol.dispose]() });
    },
  };
}

/** The Python worker sends the stream of a graph as a list of its chunks. */
async function mergeChunks(result: unknown, question: string, signal: AbortSignal): Promise<unknown> {
  const chunks = valueAt(result, "__stream__");
  if (!Array.isArray(chunks)) return result;
  const { finishLangChain } = await import("./streamed-result.ts");
  return finishLangChain(chunks, { question, signal, onText() {} });
}

/** What a function in this process is given. Every key is there, which suits languages that have no `undefined`. */
function requestOf({ testCase, ...turn }: AgentTurn): Record<string, unknown> {
  const { input, vars, model, messages, session, context = null, files = null, tools = null, params = {} } = turn;
  const values = { input: testCase.inputValue ?? input, vars: testCase.varsValue ?? vars };
  return { ...values, model, messages, session, context, files, tools, params };
}
