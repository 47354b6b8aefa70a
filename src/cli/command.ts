import { type Command, InvalidArgumentError } from "commander";
import { MAX_TIMER_MS, parseDuration } from "../core/util/duration.ts";

/** Adds a command's arguments, options and action. The action hands its exit code to `exit`. */
export type Register = (command: Command, exit: (code: number) => void) => void;

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(max: number, min = 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${min} to ${max}.`);
  };
}

export function euros(text: string): number {
  if (/^€?(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(text)) return Number(text.replace("€", ""));
  throw new InvalidArgumentError("Use an amount in euros, such as 2.50.");
}

export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined || ms > MAX_TIMER_MS) throw new InvalidArgumentError("Use a time such as 90s, 10m or 1h.");
  return ms;
}

/** Like `duration`, but of any length, since no timer waits for it. */
export function period(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Use a time such as 12h or 90d.");
  return ms;
}
