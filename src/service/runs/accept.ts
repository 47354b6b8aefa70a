import { hash as cryptoHash } from "node:crypto";
import { ProofmarkError } from "../../core/errors.ts";
import { GATE_TIMEOUT_MS } from "../../core/model/api.ts";
import { newRunId } from "../../core/model/run-id.ts";
import { hashOf } from "../../core/util/hash.ts";
import { failedRun } from "../../engine/index.ts";
import type { Lane, QueueJob } from "../../storage/sql/queue/queue.ts";
import { findBaseline } from "../../storage/sql/tables/baselines.ts";
import { getDefinition, type StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import { countUnfinished, findRun, insertRun } from "../../storage/sql/tables/runs.ts";
import type { Service } from "../service.ts";
import { laneTopic } from "../topics.ts";
import { isRunOf, type RunRequest, type ServiceRun, unfinishedError, uploadIdOf } from "./request.ts";

export interface RunSubmission {
  evaluation: string;
  request: RunRequest;
  /** `gate` when someone waits for the verdict. A run in the background has `api` or `schedule`. */
  trigger: string;
  /** The name of the token, or of the part of the service. */
  by: string;
  /** Submissions by one caller with one key are one run, on any number of servers. */
  idempotencyKey?: string;
}

const laneOf = ({ trigger }: { trigger: string }): Lane => (trigger === "gate" ? "gate" : "background");

export function batchJob(run: ServiceRun, batch: number): QueueJob {
  return { lane: laneOf(run), kind: "run", key: run.id, data: batch };
}

/** The caller's name is part of the stored key, so that two callers who pick the same key do not share a run. */
export function storedIdempotencyKey(by: string, idempotencyKey: string): string {
  return cryptoHash("sha256", `${by}\n${idempotencyKey}`, "hex");
}

/** Stores a run and its first job together, so that a run which was accepted gets a verdict. */
export async function acceptRun(service: Service, submission: RunSubmission): Promise<ServiceRun> {
  const { evaluation, request, trigger, by } = submission;
  const key = submission.idempotencyKey === undefined ? null : storedIdempotencyKey(by, submission.idempotencyKey);
  const accepted = await service.db.transaction().execute(async (tx) => {
    if (key) await service.lock(tx, key);
    const earlier = key && (await findRun<ServiceRun["request"]>(tx, "idempotency_key", key));
    const definition = await getDefinition(tx, evaluation, request.version);
    const baseline = (await findBaseline(tx, evaluation))?.hash;
    if (earlier) return requireSameRun(earlier, submission, definition, baseline);
    const waiting = (await countUnfinished(tx)).filter((group) => laneOf(group) === laneOf(submission));
    if (waiting.reduce((sum, { count }) => sum + count, 0) >= service.settings.maxQueue) {
      throw new ProofmarkError("overloaded", `The queue is at its limit of ${service.settings.maxQueue}`);
    }
    const now = Date.now();
    const timeout = request.timeout_ms ?? (trigger === "gate" ? GATE_TIMEOUT_MS : undefined);
    // The random part is longer than for a local run, because many servers can begin runs in one millisecond.
    const id = `${newRunId(evaluation, new Date(now))}${crypto.randomUUID().slice(0, 8)}`;
    const run: ServiceRun = {
      id,
      evaluation,
      version: definition.version,
      trigger,
      created_at: now,
      created_by: by,
      idempotency_key: key,
      status: "queued",
      classification: null,
      stop: null,
      total: 0,
      batch_size: 0,
      request: { ...request, baseline, upload: uploadIdOf(definition) },
      deadline: timeout === undefined ? null : now + timeout,
      record: failedRun(evaluation, unfinishedError(), { id }),
    };
    await insertRun(tx, run);
    await service.queue.add(tx, [batchJob(run, 0)]);
    return run;
  });
  service.signals.publish(laneTopic(laneOf(submission)));
  return accepted;
}

/** An earlier run answers a repeated submission only if a new run would be the same one. */
function requireSameRun(
  run: ServiceRun,
  submission: RunSubmission,
  definition: StoredDefinition,
  baseline: string | undefined,
): ServiceRun {
  const refuse = (why: string): never => {
    throw new ProofmarkError("idempotency_key_reused", `This Idempotency-Key belongs to run ${run.id}, ${why}`);
  };
  const { baseline: earlierBaseline, upload: _, ...asked } = run.request;
  const { evaluation, trigger, request } = submission;
  if (hashOf([run.evaluation, run.trigger, asked]) !== hashOf([evaluation, trigger, request])) {
    refuse("which another request started");
  }
  if (!isRunOf(run, definition)) refuse("which ran another version of the Definition");
  if (earlierBaseline !== baseline) refuse("and the evaluation's baseline has changed since");
  return run;
}
