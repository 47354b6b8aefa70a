/** An error's stack is only worked out when it is read, which is seldom. */
const handovers = new WeakMap<object, Error>();

/** Remembers the calls that led to a function being handed over, which tell `shorterThan(5)` from `shorterThan(9)`. */
export function noteCallStack(value: unknown): void {
  if (typeof value === "function" && !handovers.has(value)) handovers.set(value, new Error());
}

/** A place in a file. Lines and columns count from 1. */
export interface Frame {
  /** A path or a file URL. */
  file: string;
  line: number;
  column: number;
}

/** The calls that led to the function being handed over, the innermost first. Runtimes differ in the awaits that they list, so those are left out. */
export function callStackOf(code: object): Frame[] {
  const places = handovers.get(code)?.stack?.matchAll(/^\s*at (?!async )(?:[^(/\n]*? \()?(.+):(\d+):(\d+)\)?$/gm) ?? [];
  return [...places].map(([, file = "", line, column]) => ({ file, line: Number(line), column: Number(column) }));
}
