import { setTimeout as sleep } from "node:timers/promises";
import type { RunRecord } from "../../core/model/run.ts";
import { abortAfter, abortable } from "../../core/util/abortable.ts";
import { failedRun } from "../../engine/run.ts";
import { isOutage } from "../../storage/sql/drivers/outage.ts";
import { getRun } from "../../storage/sql/tables/runs.ts";
import { toApiError } from "../http/problem.ts";
import type { Service } from "../service.ts";
import { runTopic } from "../topics.ts";
import { failRun } from "./finish.ts";
import type { Run } from "./request.ts";
import { timedOut } from "./stop.ts";

const POLL_MS = 500;
/** After the deadline, workers have this long to record the cases that they did not run. */
const GRACE_MS = 1500;
/** A gate waits out a restart of the database, but not an outage. */
const OUTAGE_MS = 10_000;

/** Only a stored verdict can be a pass. Whatever else ends the wait gives a failing record. */
export async function awaitVerdict(service: Service, accepted: Run, hungUp: AbortSignal): Promise<RunRecord> {
  const left = Math.max(0, Number(accepted.deadline) - Date.now());
  using late = abortAfter(left + GRACE_MS, timedOut);
  const signal = AbortSignal.any([late.signal, service.stopping, hungUp]);
  using watch = service.signals.watch(runTopic(accepted.id));
  let run = accepted;
  try {
    for (let reached = Date.now(); ; await watch.next(POLL_MS, signal)) {
      try {
        run = await abortable(getRun<Run["request"]>(service.db, run.id), signal);
        reached = Date.now();
      } catch (error) {
        if (!isOutage(error) || Date.now() - reached > OUTAGE_MS) throw error;
      }
      if (run.status === "finished") return run.record;
    }
  } catch (error) {
    // The caller was told that it timed out, so no later verdict may say otherwise.
    if (late.signal.aborted) {
      await Promise.race([failRun(service, run, timedOut()).catch(() => {}), sleep(POLL_MS)]);
    }
    return failedRun(run.evaluation, toApiError(error), run.record);
  }
}

export function gateStatus({ classification, reasons }: RunRecord): 200 | 400 | 422 | 503 | 504 {
  if (classification === "harness_error") return reasons.some(({ code }) => code === "gate_timeout") ? 504 : 503;
  return ({ pass: 200, regression: 422, inconclusive: 422, config_error: 400 } as const)[classification];
}
