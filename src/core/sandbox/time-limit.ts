import { ProofmarkError } from "../errors.ts";
import { systemCodeOf } from "../util/system-error.ts";

const UNTRUSTED_LIMIT_MS = 1000;

/** Runs synchronous work and returns its result, or throws if the work takes too long. */
export type TimeLimit = <T>(work: () => T) => T;

/**
 * No timer can interrupt synchronous work, but the timeout of `node:vm` can. That is all the module is used for: it is
 * no sandbox. On Node.js each use starts a thread, which costs about a tenth of a millisecond.
 */
export function createTimeLimit(timeoutMs: number, tooSlow: () => Error): TimeLimit {
  const { Script, createContext } = process.getBuiltinModule("node:vm");
  const script = new Script("work()");
  const context = createContext({});
  return (work) => {
    context.work = work;
    try {
      return script.runInContext(context, { timeout: timeoutMs });
    } catch (error) {
      throw systemCodeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? tooSlow() : error;
    } finally {
      context.work = undefined;
    }
  };
}

/** Limits work that an untrusted author could make endless, such as a schema whose references multiply. */
export async function limitUntrusted(what: string, trusted: boolean): Promise<TimeLimit> {
  if (trusted) return (work) => work();
  const reason = `${what} took more than ${UNTRUSTED_LIMIT_MS} ms`;
  return createTimeLimit(UNTRUSTED_LIMIT_MS, () => new ProofmarkError("check_too_slow", reason));
}
