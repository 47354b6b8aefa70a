import { ProofmarkError } from "../errors.ts";

const UNTRUSTED_LIMIT_MS = 1000;

export type Limited = <T>(work: () => T) => T;

/** Interrupts synchronous work, which no timer can. The `vm` module is here for its watchdog, not as a sandbox. */
export async function watchdog(timeout: number, tooSlow: () => Error): Promise<Limited> {
  const { Script, createContext } = await import("node:vm");
  const script = new Script("work()");
  const context = createContext({});
  return (work) => {
    context.work = work;
    try {
      return script.runInContext(context, { timeout });
    } catch (error) {
      throw Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? tooSlow() : error;
    } finally {
      context.work = undefined;
    }
  };
}

/** For work that an untrusted author can make endless, such as a schema whose references multiply. */
export async function limitUntrusted(what: string, trusted: boolean): Promise<Limited> {
  if (trusted) return (work) => work();
  const reason = `${what} took more than ${UNTRUSTED_LIMIT_MS} ms`;
  return watchdog(UNTRUSTED_LIMIT_MS, () => new ProofmarkError("check_too_slow", reason));
}
