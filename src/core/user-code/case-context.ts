// A user's agent or check can start work and not await it. To blame that work's errors on the right case, each case
// runs in an async context of its own, which every timer, promise and callback that it starts inherits.
import type { AsyncLocalStorage } from "node:async_hooks";
import { messageOf, ProofmarkError } from "../errors.ts";

export interface CaseContext {
  /** Makes the case errored, even after it was scored. Returns false if its run has ended, so that it is too late. */
  fail(error: ProofmarkError): boolean;
  /** A context for the same case's agent. A run waits less long for an agent's leftover work than for a check's. */
  forAgent(): CaseContext;
  /** A context for the object that `assert` is given. While anything holds that object, an assertion may still come. */
  forAssertions(): CaseContext;
}

/** This is created only once the process has user code, because async contexts slow every promise down. */
let contexts: AsyncLocalStorage<CaseContext | undefined> | undefined;

/** Whether this process runs a user's functions. Until it does, runs skip the guards that such functions need. */
export function hasUserCode(): boolean {
  return contexts !== undefined;
}

export function noteUserCode(): void {
  contexts ??= new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)();
}

export function currentCaseContext(): CaseContext | undefined {
  return contexts?.getStore();
}

/** With `undefined` as the context, whatever `work` leaves running belongs to no case. */
export function withCaseContext<T>(context: CaseContext | undefined, work: () => T): T {
  return contexts ? contexts.run(context, work) : work();
}

/** For a handler of uncaught errors: fails the case whose check or agent threw. Returns false if there is none. */
export function blameCurrentCase(error: unknown): boolean {
  const reason = `A check or the agent left work running, which threw: ${messageOf(error)}`;
  return currentCaseContext()?.fail(new ProofmarkError("uncaught_error", reason)) ?? false;
}
