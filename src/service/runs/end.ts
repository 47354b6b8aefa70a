import { ProofmarkError } from "../../core/errors.ts";
import { failedRun } from "../../engine/index.ts";
import { saveResults } from "../../storage/sql/tables/results.ts";
import { findRun, markFinished, markStopped } from "../../storage/sql/tables/runs.ts";
import type { Service } from "../service.ts";
import { runTopic } from "../topics.ts";
import type { DecidedRun } from "./batch-runner.ts";
import type { ServiceRun } from "./request.ts";

const POLL_MS = 1000;

/** Stores a run's verdict, unless it has one already. */
export async function finishRun(
  service: Service,
  { trigger, evaluation }: ServiceRun,
  { record, unsaved = [] }: DecidedRun,
): Promise<void> {
  const isFirst = await service.db.transaction().execute(async (tx) => {
    if (unsaved.length > 0) await saveResults(tx, record.id, unsaved);
    return markFinished(tx, record);
  });
  if (!isFirst) return;
  const { id, classification, durationMs } = record;
  service.signals.publish(runTopic(id));
  service.log.info({ run: id, evaluation, trigger, classification, durationMs }, "run finished");
  service.metrics.runsFinished.inc({ evaluation, trigger, classification });
}

/** Ends a run that can reach no verdict of its own. */
export function failRun(service: Service, run: ServiceRun, error: ProofmarkError): Promise<void> {
  return finishRun(service, run, { record: failedRun(run.evaluation, error, run.record) });
}

/** Tells every batch to stop, on every worker. Each records the cases that it has not run as errored. */
export async function stopRun(service: Service, id: string, reason: ProofmarkError): Promise<void> {
  await markStopped(service.db, id, reason);
  service.signals.publish(runTopic(id));
}

export function timeoutError(): ProofmarkError {
  return new ProofmarkError("gate_timeout", "The gate ran out of time", { hint: "Retry, or allow more time." });
}

/** Why the run must end now, if it must. */
export function stopReasonOf({ stop, deadline }: ServiceRun): ProofmarkError | undefined {
  if (stop) return ProofmarkError.restore(stop);
  return deadline !== null && Date.now() >= deadline ? timeoutError() : undefined;
}

/** The signal fires when the run is stopped or ended by any process, when it runs out of time, and on a shutdown. */
export function watchForStop(
  { db, signals, stopping }: Service,
  run: ServiceRun,
): Disposable & { signal: AbortSignal } {
  const stop = new AbortController();
  const poll = async (): Promise<void> => {
    using subscription = signals.watch(runTopic(run.id));
    for (let latest: ServiceRun | undefined = run; !stop.signal.aborted; ) {
      if (stopping.aborted) return stop.abort(stopping.reason);
      if (!latest || latest.status === "finished") {
        return stop.abort(new ProofmarkError("interrupted", "The run has ended"));
      }
      const reason = stopReasonOf(latest);
      if (reason) return stop.abort(reason);
      await subscription.next(POLL_MS, stop.signal);
      if (!stop.signal.aborted) latest = await findRun<ServiceRun["request"]>(db, "id", run.id).catch(() => latest);
    }
  };
  void poll();
  const { deadline } = run;
  const timer = deadline === null ? undefined : setTimeout(() => stop.abort(timeoutError()), deadline - Date.now());
  const onShutdown = (): void => stop.abort(stopping.reason);
  stopping.addEventListener("abort", onShutdown);
  return {
    signal: stop.signal,
    [Symbol.dispose]() {
      clearTimeout(timer);
      stopping.removeEventListener("abort", onShutdown);
      stop.abort();
    },
  };
}
