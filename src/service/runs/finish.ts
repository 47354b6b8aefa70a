import { isRecord } from "../../core/config/validate.ts";
import type { ProofmarkError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Plan } from "../../engine/plan/plan.ts";
import { failedRun, RunTally } from "../../engine/run.ts";
import { restoredResultsOf } from "../../storage/sql/tables/results.ts";
import { markFinished } from "../../storage/sql/tables/runs.ts";
import type { Service } from "../service.ts";
import { runTopic } from "../topics.ts";
import { forApi, reworded } from "../wording.ts";
import type { Run } from "./request.ts";

/** Decides from what is stored, so it makes no difference who ran which case, or how often the run was resumed. */
export async function decideRun(service: Service, run: Run, plan: Plan, facts: object[]): Promise<void> {
  const tally = new RunTally(plan);
  for await (const result of restoredResultsOf(service.db, run.id)) tally.add(result);
  const record = tally.close(run.record, Date.now() - Date.parse(run.record.startedAt));
  await finish(service, run, {
    ...record,
    provenance: facts.reduce(merge, record.provenance) as RunRecord["provenance"],
  });
}

/** Ends a run that can reach no verdict of its own. */
export function failRun(service: Service, run: Run, error: ProofmarkError): Promise<void> {
  return finish(service, run, failedRun(run.evaluation, error, run.record));
}

async function finish(service: Service, run: Run, decided: RunRecord): Promise<void> {
  const record = { ...decided, reasons: decided.reasons.map(reworded), notes: decided.notes.map(forApi) };
  if (!(await markFinished(service.db, record))) return;
  service.signals.publish(runTopic(run.id));
  const { id, suite, classification, durationMs } = record;
  service.log.info({ run: id, evaluation: suite, trigger: run.trigger, classification, durationMs }, "run finished");
  for (const hooks of service.hooks) await hooks.onFinished?.(service, run, record);
}

/** Each worker knows only the prices and judges that it met itself. */
function merge(known: unknown, more: unknown): unknown {
  if (Array.isArray(known) && Array.isArray(more)) return [...new Set([...known, ...more])].sort();
  if (!isRecord(known) || !isRecord(more)) return known ?? more;
  return {
    ...known,
    ...Object.fromEntries(Object.entries(more).map(([key, value]) => [key, merge(known[key], value)])),
  };
}
