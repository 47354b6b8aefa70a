/** An Error is cheap to keep, because its stack is formatted only when it is read. */
const creationStacks = new WeakMap<object, Error>();

/**
 * Remembers the call stack at the moment that a function is passed to Proofmark. It is what tells `shorterThan(5)` from
 * `shorterThan(9)`.
 */
export function noteCallStack(value: unknown): void {
  if (typeof value === "function" && !creationStacks.has(value)) creationStacks.set(value, new Error());
}

/** A place in a file. Lines and columns count from 1. */
export interface Frame {
  /** A path or a file URL. */
  file: string;
  line: number;
  column: number;
}

/**
 * The stack that `noteCallStack` saw, innermost call first. Async frames are left out, because runtimes differ in them.
 */
export function callStackOf(code: object): Frame[] {
  const places =
    creationStacks.get(code)?.stack?.matchAll(/^\s*at (?!async )(?:[^(/\n]*? \()?(.+):(\d+):(\d+)\)?$/gm) ?? [];
  return [...places].map(([, file = "", line, column]) => ({ file, line: Number(line), column: Number(column) }));
}
