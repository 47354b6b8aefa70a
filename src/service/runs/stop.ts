import { ProofmarkError } from "../../core/errors.ts";
import { findRun, markStopped } from "../../storage/sql/tables/runs.ts";
import type { Service } from "../service.ts";
import { runTopic } from "../topics.ts";
import type { Run } from "./request.ts";

const POLL_MS = 1000;

export function timedOut(): ProofmarkError {
  return new ProofmarkError("gate_timeout", "The gate ran out of time", { hint: "Retry, or allow more time." });
}

/** Why the run must end now, if it must. */
export function stopOf({ stop, deadline }: Run): ProofmarkError | undefined {
  if (stop) return ProofmarkError.restore(stop);
  return deadline !== null && Date.now() >= deadline ? timedOut() : undefined;
}

/** Reaches every batch, on every worker. Each records the cases that it has not run as errored. */
export async function stopRun(service: Service, id: string, reason: ProofmarkError): Promise<void> {
  await markStopped(service.db, id, reason);
  service.signals.publish(runTopic(id));
}

/** Fires when the run is stopped from anywhere, runs out of time, or has been ended by someone else. */
export function watchStop({ db, signals }: Service, run: Run): Disposable & { signal: AbortSignal } {
  const stop = new AbortController();
  const follow = async (): Promise<void> => {
    using watch = signals.watch(runTopic(run.id));
    for (let now: Run | undefined = run; !stop.signal.aborted; ) {
      if (now?.status !== "running") return stop.abort(new ProofmarkError("interrupted", "The run has ended"));
      const reason = stopOf(now);
      if (reason) return stop.abort(reason);
      await watch.next(POLL_MS, stop.signal);
      if (!stop.signal.aborted) now = await findRun<Run["request"]>(db, "id", run.id).catch(() => now);
    }
  };
  void follow();
  const timer = run.deadline === null ? undefined : setTimeout(() => stop.abort(timedOut()), run.deadline - Date.now());
  return {
    signal: stop.signal,
    [Symbol.dispose]() {
      clearTimeout(timer);
      stop.abort();
    },
  };
}
