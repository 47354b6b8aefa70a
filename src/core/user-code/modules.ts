import { noteUserCode } from "./case-context.ts";

let beforeImport: (() => Promise<void>) | undefined;
let cleanUp: (() => Promise<unknown>) | undefined;

/** The only way to load a user's module. It may be TypeScript, on either runtime. `path` is absolute. */
export async function importUserModule(path: string): Promise<Record<string, unknown>> {
  await beforeImport?.();
  noteUserCode();
  return (await import("#import-file")).importFile(path);
}

/**
 * Runs `work`, and returns true if it finishes. If it tries to import a user's module, it is abandoned at that point
 * and the result is false, so the caller can start over in a child process. That is safe because modules are imported
 * while a suite is planned, before anything is called or written.
 */
export function finishesWithoutUserCode(work: () => Promise<void>): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    beforeImport = () => {
      Promise.resolve(cleanUp?.()).then(() => resolve(false), reject);
      return new Promise(() => {});
    };
    work().then(() => resolve(true), reject);
  }).finally(() => {
    beforeImport = undefined;
    cleanUp = undefined;
  });
}

/** Says how to undo what the work has started, in case `finishesWithoutUserCode` abandons it. */
export function ifAbandoned(undo: () => Promise<unknown>): void {
  if (beforeImport) cleanUp = undo;
}
