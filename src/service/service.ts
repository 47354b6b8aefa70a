import type { Config } from "../core/config/config.ts";
import type { ProofmarkError } from "../core/errors.ts";
import type { Environment } from "../gateway/environment.ts";
import type { ChangeNotifier } from "../storage/sql/drivers/change-notifier.ts";
import type { Database } from "../storage/sql/drivers/database.ts";
import type { ClaimedJob, Queue } from "../storage/sql/queue/queue.ts";
import type { Log } from "./log.ts";
import type { ServiceMetrics } from "./metrics.ts";
import type { MonitorRegistry } from "./monitoring/registry.ts";
import type { ServiceThreads } from "./threads/threads.ts";

export interface ServiceSettings {
  /** Where judges' replies are cached. */
  cacheDir: string;
  /** The most unfinished gates, and also the most unfinished background runs. */
  maxQueue: number;
  retentionMs: number;
  /** Variables to use in place of the process's own, for gateway keys and webhook secrets. */
  env?: Environment;
}

/** All the state of one running service. Every route, job and loop on the main thread works with it. */
export interface Service extends Pick<Database, "db" | "shared" | "lock" | "withoutSync"> {
  queue: Queue;
  signals: ChangeNotifier;
  /** The operator's `proofmark.yaml`. */
  config: Config;
  settings: ServiceSettings;
  log: Log;
  metrics: ServiceMetrics;
  threads: ServiceThreads;
  monitors: MonitorRegistry;
  /** The size of the traffic that requests hold in memory just now. */
  intakeBytes: number;
  /** Fires when the service begins to shut down. */
  stopping: AbortSignal;
}

/** Periodic work that every working process does, one pass at a time. A pass that throws is logged. */
export interface Loop {
  name: string;
  everyMs: number;
  /** A topic of `service.signals` that starts the next pass early. */
  topic?: string;
  pass(): Promise<void>;
}

export interface JobHandler {
  /**
   * Runs at least once: if it throws, or its process dies, it runs again. Soon after `service.stopping` fires it must
   * throw, and the job then continues in another process.
   */
  run(service: Service, job: ClaimedJob): Promise<void>;
  /** Called in place of `run` once the job has failed too often. */
  giveUp(service: Service, job: ClaimedJob, error: ProofmarkError): Promise<void>;
}
