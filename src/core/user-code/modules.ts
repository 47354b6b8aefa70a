import type { AsyncLocalStorage } from "node:async_hooks";
import { messageOf, ProofmarkError } from "../errors.ts";

/** The case on whose behalf a check or an agent runs. Every timer, promise and callback that it starts inherits this. */
export interface Origin {
  /** Makes the case errored, even after it was scored. False when its run has ended, and it is too late for that. */
  fail(error: ProofmarkError): boolean;
  /** The origin for the same case's agent. */
  forAgent(): Origin;
  /** The origin for the object that the case's assertions are made on. While that is held, more may be made. */
  forAssertions(): Origin;
}

/** Exists once this process has user code. */
let origins: AsyncLocalStorage<Origin | undefined> | undefined;
let beforeImport: (() => Promise<void>) | undefined;

/** Whether this process runs a user's functions. Until it does, runs skip the guards that such functions need. */
export function hasUserCode(): boolean {
  return origins !== undefined;
}

export function noteUserCode(): void {
  origins ??= new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)();
}

export function currentOrigin(): Origin | undefined {
  return origins?.getStore();
}

/** With no origin, what `work` leaves running belongs to no case. */
export function withOrigin<T>(origin: Origin | undefined, work: () => T): T {
  return origins ? origins.run(origin, work) : work();
}

let setUpMs = 0;

/** For our own work that blocks the thread only the first time, and says nothing of how long a case blocks it. */
export function asSetUp<T>(work: () => T): T {
  const started = performance.now();
  try {
    return work();
  } finally {
    setUpMs += performance.now() - started;
  }
}

/** A clock that stands still during such work. */
export function nowWithoutSetUp(): number {
  return performance.now() - setUpMs;
}

/** The one way to load the module of an agent or a check. */
export async function importUserModule(path: string): Promise<Record<string, unknown>> {
  await beforeImport?.();
  noteUserCode();
  return (await import("#import-file")).importFile(path);
}

/**
 * Does `work` only up to the point where it would import a user's module, and tells whether it got to its end.
 * Such modules are imported while a suite is planned, before anything is called or written.
 */
export function finishesWithoutUserCode(work: () => Promise<void>): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    beforeImport = () => {
      resolve(false);
      return new Promise(() => {});
    };
    work().then(() => resolve(true), reject);
  }).finally(() => {
    beforeImport = undefined;
  });
}

/** Blames an uncaught error on the case whose check or agent caused it. False when there is no such case. */
export function blameOrigin(error: unknown): boolean {
  const reason = `A check or the agent left work running, which threw: ${messageOf(error)}`;
  return currentOrigin()?.fail(new ProofmarkError("uncaught_error", reason)) ?? false;
}
