// In a script or under Vitest, the process is not ours. These listeners last only as long as a run does, and act only
// on what a run's own agents and checks do.
import { EXIT_CODES } from "../../core/model/run.ts";
import { blameCurrentCase, currentCaseContext } from "../../core/user-code/case-context.ts";

const ERROR_EVENTS = ["uncaughtException", "unhandledRejection"] as const;

/** As an EventEmitter, `process` takes the name of an event from a variable. */
const events: NodeJS.EventEmitter = process;
const errorListeners = ERROR_EVENTS.map((event) => ({ event, listener: (error: unknown) => onError(event, error) }));
let runs = 0;

/**
 * Until the result is disposed of, an uncaught error from a case's agent or check makes that case errored, and one that
 * calls `process.exit(0)` cannot end the process with that code. Any number of runs may be guarded at once.
 */
export function guardProcess(): Disposable {
  if (runs++ === 0) listen();
  return {
    [Symbol.dispose]() {
      if (--runs === 0) stopListening();
    },
  };
}

function listen(): void {
  stopListening();
  events.on("exit", onExit);
  for (const { event, listener } of errorListeners) events.prependListener(event, listener);
}

function stopListening(): void {
  events.off("exit", onExit);
  for (const { event, listener } of errorListeners) events.off(event, listener);
}

function onExit(): void {
  if (currentCaseContext()) process.exitCode = EXIT_CODES.harness_error;
}

/** An error that is not from a case takes the course that it would take without us. */
function onError(event: (typeof ERROR_EVENTS)[number], error: unknown): void {
  if (blameCurrentCase(error)) return;
  // Vitest's listener comes next, and ignores the error if it sees another listener.
  stopListening();
  const isHandled = events.listenerCount(event) > 0;
  process.nextTick(() => {
    if (runs > 0 && (isHandled || event === "unhandledRejection")) listen();
    if (!isHandled) throw error;
  });
}
