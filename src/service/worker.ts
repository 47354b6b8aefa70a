import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { ProofmarkError } from "../core/errors.ts";
import { type ClaimedJob, LANES, type Lane } from "../storage/sql/queue/queue.ts";
import { explorationJob } from "./explorations/job.ts";
import { JOBS_AT_ONCE } from "./limits.ts";
import { trafficRetentionLoop } from "./monitoring/retention.ts";
import { scheduleLoop } from "./monitoring/schedule.ts";
import { scoringLoop } from "./monitoring/scoring.ts";
import { webhookLoop } from "./monitoring/webhooks.ts";
import { retentionLoop } from "./retention.ts";
import { runJob } from "./runs/job.ts";
import type { JobHandler, Loop, Service } from "./service.ts";
import { laneTopic } from "./topics.ts";

const POLL_MS = 1000;
const HEARTBEAT_MS = 2000;
const MAX_ATTEMPTS = 10;

/** The handler for each `kind` of job in the queue. */
const JOB_HANDLERS: Record<string, JobHandler> = { run: runJob, explore: explorationJob };
const LOOPS = [retentionLoop, scoringLoop, scheduleLoop, webhookLoop, trafficRetentionLoop];

/** Runs jobs and loops until the service stops. Resolves once each has ended or been handed back to the queue. */
export async function runWorker(service: Service): Promise<void> {
  service.threads.gate.warmUp();
  await Promise.all([
    ...LANES.map((lane) => workOnLane(service, lane)),
    ...LOOPS.map((createLoop) => repeat(service, createLoop(service))),
  ]);
}

async function repeat(service: Service, { name, everyMs, topic = name, pass }: Loop): Promise<void> {
  using subscription = service.signals.watch(topic);
  while (!service.stopping.aborted) {
    await pass().catch((error) => service.log.warn({ loop: name, error }, "pass failed"));
    await subscription.next(everyMs, service.stopping);
  }
}

async function workOnLane(service: Service, lane: Lane): Promise<void> {
  const topic = laneTopic(lane);
  const active = new Map<string, Promise<void>>();
  const claimJobs = async (): Promise<void> => {
    while (active.size < JOBS_AT_ONCE[lane] && !service.stopping.aborted) {
      const job = await service.queue.claim(lane, [...active.keys()]);
      if (!job) return;
      const done = attemptJob(service, job)
        .catch((error) => service.log.warn({ job: job.kind, key: job.key, error }, "job not settled"))
        .finally(() => {
          active.delete(job.key);
          service.signals.deliver(topic);
        });
      active.set(job.key, done);
    }
  };
  await repeat(service, { name: topic, everyMs: POLL_MS, pass: claimJobs });
  await Promise.all(active.values());
}

async function attemptJob(service: Service, job: ClaimedJob): Promise<void> {
  const { queue, log, stopping } = service;
  const handler = JOB_HANDLERS[job.kind];
  // During a deploy, a job of a new kind waits for a worker of the new release.
  if (!handler) return sleep(POLL_MS).then(() => requeue(service, job));
  const heartbeat = setInterval(() => queue.touch(job).catch(() => {}), HEARTBEAT_MS);
  try {
    if (job.attempt <= MAX_ATTEMPTS) await handler.run(service, job);
    else await handler.giveUp(service, job, new ProofmarkError("worker_lost", `The work failed ${MAX_ATTEMPTS} times`));
  } catch (error) {
    if (stopping.aborted) return await requeue(service, job);
    log.error({ job: job.kind, key: job.key, attempt: job.attempt, error }, "job failed");
    return await queue.retry(job);
  } finally {
    clearInterval(heartbeat);
  }
  // The gate that waits for the job is answered first.
  await nextTurn();
  await queue.complete(job);
}

/** Hands back a job that has not failed. It starts again with all its attempts, on whichever worker is free. */
async function requeue({ db, queue, signals }: Service, job: ClaimedJob): Promise<void> {
  const { lane, kind, key, data } = job;
  await queue.add(db, [{ lane, kind, key, data }]);
  await queue.complete(job);
  signals.publish(laneTopic(lane));
}
