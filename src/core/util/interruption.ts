import { ProofmarkError } from "../errors.ts";
import { EXIT_CODES } from "../model/run.ts";

/**
 * A child gets each Ctrl-C twice, from the terminal and from its parent. A signal this soon after the first is not a
 * second press.
 */
const DUPLICATE_WITHIN_MS = 300;

let signal: AbortSignal | undefined;

/** Fires on the first Ctrl-C or SIGTERM, so that the work can stop in order. The second one ends the process. */
export function interruptSignal(): AbortSignal {
  if (signal) return signal;
  const controller = new AbortController();
  let firstAt: number | undefined;
  const handle = (): void => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt > DUPLICATE_WITHIN_MS) process.exit(EXIT_CODES.harness_error);
    controller.abort(new ProofmarkError("interrupted", "The run was interrupted"));
  };
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, handle);
  signal = controller.signal;
  return signal;
}
