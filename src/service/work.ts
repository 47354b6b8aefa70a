import { setTimeout as sleep } from "node:timers/promises";
import { ProofmarkError } from "../core/errors.ts";
import { type ClaimedJob, LANES, type Lane } from "../storage/sql/queue/queue.ts";
import type { Feature } from "./feature.ts";
import { SLOTS } from "./limits.ts";
import type { JobKind, Loop, Service } from "./service.ts";
import { laneTopic } from "./topics.ts";

const POLL_MS = 1000;
const HEARTBEAT_MS = 2000;
const MAX_ATTEMPTS = 10;

/** Runs jobs and loops until the service stops, and resolves once each has let go. */
export async function work(service: Service, features: Feature[]): Promise<void> {
  const kinds = new Map(features.flatMap(({ jobs = {} }) => Object.entries(jobs)));
  await Promise.all([
    ...LANES.map((lane) => workLane(service, lane, kinds)),
    ...features.flatMap(({ loops = [] }) => loops).map((loop) => repeat(service, loop)),
  ]);
}

async function repeat(service: Service, { name, everyMs, topic = name, pass }: Loop): Promise<void> {
  using watch = service.signals.watch(topic);
  while (!service.stopping.aborted) {
    await pass(service).catch((error) => service.log.warn({ loop: name, error }, "pass failed"));
    await watch.next(everyMs, service.stopping);
  }
}

async function workLane(service: Service, lane: Lane, kinds: Map<string, JobKind>): Promise<void> {
  const topic = laneTopic(lane);
  const active = new Map<string, Promise<void>>();
  const fill = async (): Promise<void> => {
    while (active.size < SLOTS[lane] && !service.stopping.aborted) {
      const job = await service.queue.claim(lane, [...active.keys()]);
      if (!job) return;
      const done = perform(service, job, kinds.get(job.kind))
        .catch((error) => service.log.warn({ job: job.kind, key: job.key, error }, "job not settled"))
        .finally(() => {
          active.delete(job.key);
          service.signals.deliver(topic);
        });
      active.set(job.key, done);
    }
  };
  await repeat(service, { name: topic, everyMs: POLL_MS, pass: fill });
  await Promise.all(active.values());
}

async function perform(service: Service, job: ClaimedJob, kind: JobKind | undefined): Promise<void> {
  const { queue, log, stopping } = service;
  // During a deploy, a job of a new kind waits for a worker of the new release.
  if (!kind) return sleep(POLL_MS).then(() => handOver(service, job));
  const heartbeat = setInterval(() => queue.touch(job).catch(() => {}), HEARTBEAT_MS);
  try {
    if (job.attempt <= MAX_ATTEMPTS) await kind.run(service, job);
    else await kind.giveUp(service, job, new ProofmarkError("worker_lost", `The work failed ${MAX_ATTEMPTS} times`));
  } catch (error) {
    if (stopping.aborted) return await handOver(service, job);
    log.error({ job: job.kind, key: job.key, attempt: job.attempt, error }, "job failed");
    return await queue.retry(job);
  } finally {
    clearInterval(heartbeat);
  }
  await queue.complete(job);
}

/** Not a failure: the job starts afresh, with all its attempts, on whichever worker is free. */
async function handOver({ db, queue, signals }: Service, job: ClaimedJob): Promise<void> {
  const { lane, kind, key, data } = job;
  await queue.add(db, [{ lane, kind, key, data }]);
  await queue.complete(job);
  signals.publish(laneTopic(lane));
}
