import pLimit from "p-limit";
import type { ClaimedJob } from "../../storage/sql/queue/queue.ts";
import { ServiceThread, type ThreadOptions } from "./thread.ts";

/** A job that has failed this often may be what ends its thread, so its next attempts get a thread of their own. */
const MAX_SHARED_ATTEMPTS = 2;
const MAX_OWN_THREADS = 4;
/** Such a job holds up nobody else, so it may keep its thread busy for ten minutes. */
const MAX_MISSED_PINGS_ALONE = 600;

/** The threads of one process. Each kind of work has its own, so that a slow check holds up only work of its kind. */
export class ServiceThreads {
  readonly gate: ServiceThread;
  /** Background runs, explorations and the scoring of traffic. */
  readonly background: ServiceThread;
  /** Checks uploads and sets up explorations and monitors, while a request waits. */
  readonly setup: ServiceThread;
  /** Reads and masks traffic as it arrives. */
  readonly intake: ServiceThread;
  private readonly ownThreads = new Set<ServiceThread>();
  private readonly limitOwnThreads = pLimit(MAX_OWN_THREADS);
  private isClosed = false;

  constructor(private readonly options: ThreadOptions) {
    this.gate = new ServiceThread("gate", options);
    this.background = new ServiceThread("background", options);
    this.setup = new ServiceThread("setup", options);
    this.intake = new ServiceThread("intake", options);
  }

  /** Calls `work` with the thread that the job belongs in. */
  forJob<Result>(job: ClaimedJob, work: (thread: ServiceThread) => Promise<Result>): Promise<Result> {
    if (job.attempt <= MAX_SHARED_ATTEMPTS) return work(this[job.lane]);
    return this.limitOwnThreads(async () => {
      const thread = new ServiceThread(`job ${job.key}`, this.options, MAX_MISSED_PINGS_ALONE);
      if (this.isClosed) thread.close();
      this.ownThreads.add(thread);
      try {
        return await work(thread);
      } finally {
        this.ownThreads.delete(thread);
        thread.close();
      }
    });
  }

  close(): void {
    this.isClosed = true;
    for (const thread of [this.gate, this.background, this.setup, this.intake, ...this.ownThreads]) thread.close();
  }
}
