import { setTimeout as sleep } from "node:timers/promises";
import type { RunRecord } from "../../core/model/run.ts";
import { abortAfter, abortable } from "../../core/util/abortable.ts";
import { failedRun } from "../../engine/index.ts";
import { isDatabaseOutage } from "../../storage/sql/drivers/outage.ts";
import { getRun } from "../../storage/sql/tables/runs.ts";
import { toApiError } from "../http/problem.ts";
import type { Service } from "../service.ts";
import { runTopic } from "../topics.ts";
import { failRun, timeoutError } from "./end.ts";
import type { ServiceRun } from "./request.ts";

const POLL_MS = 500;
/** After the deadline, workers have this long to record the cases that they did not run. */
const GRACE_MS = 1500;
/** A gate waits this long for the database to come back, which is enough for a restart. */
const OUTAGE_MS = 10_000;

/** Only a stored verdict can be a pass. Whatever else ends the wait gives a failing record. */
export async function awaitVerdict(
  service: Service,
  accepted: ServiceRun,
  disconnected: AbortSignal,
): Promise<RunRecord> {
  const remainingMs = Math.max(0, Number(accepted.deadline) - Date.now());
  using deadline = abortAfter(remainingMs + GRACE_MS, timeoutError);
  const signal = AbortSignal.any([deadline.signal, service.stopping, disconnected]);
  using subscription = service.signals.watch(runTopic(accepted.id));
  let run = accepted;
  try {
    for (let lastReadAt = Date.now(); run.status !== "finished"; ) {
      await subscription.next(POLL_MS, signal);
      try {
        run = await abortable(getRun<ServiceRun["request"]>(service.db, run.id), signal);
        lastReadAt = Date.now();
      } catch (error) {
        if (!isDatabaseOutage(error) || Date.now() - lastReadAt > OUTAGE_MS) throw error;
      }
    }
    return run.record;
  } catch (error) {
    // The caller is told that it timed out, so no later verdict may say otherwise.
    if (deadline.signal.aborted) {
      await Promise.race([failRun(service, run, timeoutError()).catch(() => {}), sleep(POLL_MS)]);
    }
    return failedRun(run.evaluation, toApiError(error), run.record);
  }
}

export function gateStatus({ classification, reasons }: RunRecord): 200 | 400 | 422 | 503 | 504 {
  if (classification === "harness_error") return reasons.some(({ code }) => code === "gate_timeout") ? 504 : 503;
  return ({ pass: 200, regression: 422, inconclusive: 422, config_error: 400 } as const)[classification];
}
