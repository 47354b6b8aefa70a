import { ProofmarkError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { type Plan, planRun } from "../../engine/plan/plan.ts";
import { failedRun, openRun } from "../../engine/run.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { baselineReader } from "../baselines/read.ts";
import { readDefinition, toUntrusted } from "../evaluations/load.ts";
import { BACKGROUND_CONCURRENCY } from "../limits.ts";
import type { Service } from "../service.ts";
import { isRunOf, unfinished } from "./accept.ts";
import { withDraft } from "./draft.ts";
import { type Batch, batchSizeFor, countResults, cutIntoBatches } from "./layout.ts";
import type { Run } from "./request.ts";

export interface Prepared {
  plan: Plan;
  opened: RunRecord;
  total: number;
  batchSize: number;
  batches: Batch[];
}

/** A worker plans a run once, however many of its batches it takes, and forgets it this long after the last. */
const KEEP_MS = 5000;
const kept = new Map<string, { prepared: Prepared; timer: NodeJS.Timeout }>();

export async function prepare(service: Service, run: Run): Promise<Prepared> {
  const earlier = kept.get(run.id);
  clearTimeout(earlier?.timer);
  kept.delete(run.id);
  const prepared = earlier?.prepared ?? (await plan(service, run, service.settings.cacheDir));
  if (run.status === "queued") return prepared;
  const [before, now] = [run.record.provenance, prepared.opened.provenance];
  if (before.definitionHash === now.definitionHash && before.datasetHash === now.datasetHash) return prepared;
  const hint = "Give every process the same release and proofmark.yaml, and start a new run.";
  throw new ProofmarkError("run_changed", "The subject, a check or the cases changed during the run", { hint });
}

export function prepareWithoutCache(service: Service, run: Run): Promise<Prepared> {
  return plan(service, run);
}

export function keep(id: string, prepared: Prepared): void {
  kept.set(id, { prepared, timer: setTimeout(() => kept.delete(id), KEEP_MS).unref() });
}

async function plan(service: Service, run: Run, cacheDir?: string): Promise<Prepared> {
  const definition = await getDefinition(service.db, run.evaluation, run.version);
  if (!isRunOf(run, definition)) {
    const reason = "The evaluation was deleted and uploaded again after the run was accepted";
    throw new ProofmarkError("run_changed", reason, { hint: "Start a new run." });
  }
  let dataset: Dataset | undefined;
  for (const hooks of service.hooks) dataset ??= await hooks.datasetFor?.(service, definition, run);
  const { draft, subject_version: version, without_baseline: withoutBaseline, baseline } = run.request;
  let published = toUntrusted(service, await readDefinition(service, definition), dataset);
  for (const hooks of service.hooks) published = hooks.evaluationFor?.(published, definition, run) ?? published;
  const asked = published.concurrency;
  let plan = await planRun(draft ? await withDraft(published, draft, version) : published, {
    subjectVersion: draft ? undefined : version,
    cacheDir,
    concurrency: run.trigger === "gate" || !asked ? asked : Math.min(asked, BACKGROUND_CONCURRENCY),
    withoutBaseline,
    readBaseline: baselineReader(service.db, definition, baseline),
  });
  for (const hooks of service.hooks) plan = hooks.planFor?.(plan) ?? plan;
  const total = countResults(plan);
  const batchSize = run.batch_size || batchSizeFor(plan, service.shared);
  const record = await openRun(plan);
  const facts = { definitionVersion: run.version, subjectVersion: version, draftHash: draft && hashOf(draft) };
  const provenance = { ...record.provenance, ...facts };
  const notes = draft ? [...record.notes, "The draft was run in place of the subject."] : record.notes;
  const opened = failedRun(run.evaluation, unfinished(), { ...record, id: run.id, provenance, notes });
  return { plan, opened, total, batchSize, batches: await cutIntoBatches(plan, batchSize) };
}
