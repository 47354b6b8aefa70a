import { ProofmarkError } from "../../core/errors.ts";
import { hashOf } from "../../core/util/hash.ts";
import { type Evaluation, failedRun, type Plan, planRun, unfinishedRecord } from "../../engine/index.ts";
import { parseMetric } from "../../metrics/entry.ts";
import { noRegression } from "../../metrics/regression.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import { baselineReader, hasBaselineFile } from "../baselines/read.ts";
import type { DefinitionLoader } from "../evaluations/load.ts";
import { BACKGROUND_CONCURRENCY } from "../limits.ts";
import { trafficDataset, withUnmaskedResults } from "../monitoring/traffic-window.ts";
import type { ThreadContext } from "../threads/context.ts";
import type { RunLayout } from "../threads/main-thread.ts";
import { type Batch, batchSizeFor, countPlannedResults, cutIntoBatches } from "./batches.ts";
import { withDraft } from "./draft.ts";
import { isRunOf, SCHEDULE_TRIGGER, type ServiceRun, unfinishedError } from "./request.ts";

/** A run, and the Definition that is now stored under its evaluation and version. */
export interface RunToPlan {
  run: ServiceRun;
  definition: StoredDefinition;
}

export interface PlannedRun {
  plan: Plan;
  batches: Batch[];
  layout: RunLayout;
}

/** Plans a stored run. Every process that does so gets the same cases in the same batches. */
export async function planStoredRun(
  context: Omit<ThreadContext, "cacheDir"> & { cacheDir?: string },
  definitions: DefinitionLoader,
  { run, definition }: RunToPlan,
): Promise<PlannedRun> {
  const { db, shared, cacheDir } = context;
  if (!isRunOf(run, definition)) {
    const reason = "The evaluation was deleted and uploaded again after the run was accepted";
    throw new ProofmarkError("run_changed", reason, { hint: "Start a new run." });
  }
  const { draft, subject_version: version, without_baseline: withoutBaseline, baseline } = run.request;
  const traffic = await trafficDataset(context, definitions, definition, run);
  const published = withScheduledRegressionGate(await definitions.load(definition, traffic), definition, run);
  const { concurrency } = published;
  const plan = withUnmaskedResults(
    await planRun(draft ? await withDraft(published, draft, version) : published, {
      subjectVersion: draft ? undefined : version,
      cacheDir,
      concurrency: run.trigger === "gate" || !concurrency ? concurrency : Math.min(concurrency, BACKGROUND_CONCURRENCY),
      withoutBaseline,
      readBaseline: baselineReader(db, definition, baseline),
    }),
  );
  const total = countPlannedResults(plan);
  const batchSize = run.batch_size || batchSizeFor(plan, shared);
  const record = await unfinishedRecord(plan);
  const requested = { definitionVersion: run.version, subjectVersion: version, draftHash: draft && hashOf(draft) };
  const provenance = { ...record.provenance, ...requested };
  const notes = draft ? [...record.notes, "The draft was run in place of the subject."] : record.notes;
  const initialRecord = failedRun(run.evaluation, unfinishedError(), { ...record, id: run.id, provenance, notes });
  const batches = await cutIntoBatches(plan, batchSize);
  return { plan, batches, layout: { initialRecord, total, batchSize, batchCount: batches.length } };
}

/** A scheduled run is compared with the baseline, if there is one, even if the Definition has no regression gate. */
function withScheduledRegressionGate(
  evaluation: Evaluation,
  definition: StoredDefinition,
  run: ServiceRun,
): Evaluation {
  const hasBaseline = run.request.baseline !== undefined || hasBaselineFile(definition);
  // Traffic has other cases in every window, so there is nothing to pair them with.
  const canCompare = run.trigger === SCHEDULE_TRIGGER && hasBaseline && evaluation.subject.kind !== "traffic";
  if (!canCompare || evaluation.metrics.some(({ kind }) => kind === "regression")) return evaluation;
  return { ...evaluation, metrics: [...evaluation.metrics, parseMetric(noRegression())] };
}
