import { expect } from "bun:test";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { currentOrigin } from "../../core/user-code/modules.ts";

/** Whether an assertion library threw this to say that the answer is wrong, as opposed to a fault in the check. */
export function isAssertionError(error: unknown): boolean {
  const { name, stack } = Object(error);
  // node:assert, chai and Vitest name their errors; Jest's and Playwright's carry the matcher's result.
  if (/AssertionError$|^UnreachableError$/.test(name) || "matcherResult" in Object(error)) return true;
  if (!(error instanceof Error)) return false;
  if (/^expect\(/.test(describeFailure(error))) return true;
  // With a label, Bun's error is a plain one with the label as its message. Its stack starts in the native matcher.
  const thrower = /^\s+at (\w+) \((?:unknown|native)\)$/.exec(
    String(stack).replace(error.message, "").split("\n")[1] ?? "",
  );
  return thrower?.[1] !== undefined && Object.hasOwn(Object.getPrototypeOf(expect(0)), thrower[1]);
}

export function describeFailure(error: unknown): string {
  return stripVTControlCharacters(messageOf(error)).trim();
}

/** `expect.soft` would fail the runner's test and leave the case passed, so inside a check it throws as `expect` does. */
export function hardenSoftExpect(): void {
  const holder = expect as typeof expect & { soft: typeof expect };
  const { soft } = holder;
  holder.soft = ((...args: [unknown]) => (currentOrigin() ? expect : soft)(...args)) as typeof expect;
}
