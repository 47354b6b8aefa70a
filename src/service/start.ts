import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { CompiledQuery } from "kysely";
import { parseConfig } from "../core/config/load-config.ts";
import { ProofmarkError } from "../core/errors.ts";
import { readEnvironment } from "../gateway/environment.ts";
import { registerKeys } from "../gateway/routes.ts";
import type { Database } from "../storage/sql/drivers/database.ts";
import { cannotOpenError, type DatabaseOptions, openDatabase } from "../storage/sql/open.ts";
import { createApp, type ServiceApp } from "./http/app.ts";
import { listen } from "./http/listen.ts";
import type { Log } from "./log.ts";
import { ServiceMetrics } from "./metrics.ts";
import { registerMonitorGauges } from "./monitoring/gauges.ts";
import { findSamples } from "./monitoring/intake.ts";
import { MonitorRegistry } from "./monitoring/registry.ts";
import { stopRun } from "./runs/end.ts";
import { startRun } from "./runs/job.ts";
import type { Service, ServiceSettings } from "./service.ts";
import type { ThreadSettings } from "./threads/thread.ts";
import { ServiceThreads } from "./threads/threads.ts";
import { runWorker } from "./worker.ts";

export interface ServiceOptions extends DatabaseOptions, ServiceSettings, Pick<ThreadSettings, "configFile"> {
  log: Log;
  host: string;
  /** Without one, nothing listens. */
  port?: number;
  /** Serves the API and the dashboard, and not only health and metrics. */
  api: boolean;
  /** Runs jobs and loops. */
  worker: boolean;
}

export interface RunningService {
  app: ServiceApp;
  url?: string;
  /** Closes the port, hands unfinished work back to the queue, and closes the database. */
  stop(): Promise<void>;
}

/** On a stop, requests under way get this long, so that a short gate still gets its verdict. */
const DRAIN_MS = 5000;
/** Jobs then get this long to store what they have, before their threads are ended. */
const RELEASE_MS = 3000;
/** Whatever has not ended after this much more is left as if the process had been killed, which loses nothing. */
const CLOSE_MS = 1000;

export async function startService(options: ServiceOptions): Promise<RunningService> {
  const { log, host, port } = options;
  const shutdown = new AbortController();
  // Every job and every waiting gate listens for the shutdown.
  setMaxListeners(0, shutdown.signal);
  const { service, database } = await openService(options, shutdown.signal);
  const app = createApp(service, options);
  const listener = port === undefined ? undefined : await listen(app.fetch, host, port);
  const working = options.worker && runWorker(service);
  log.info({ url: listener?.url, database: service.shared ? "postgres" : "sqlite", worker: options.worker }, "started");

  async function stop(): Promise<void> {
    log.info("stopping");
    const answered = listener?.close();
    await waitAtMost(DRAIN_MS, answered);
    shutdown.abort(new ProofmarkError("shutting_down", "The service is stopping"));
    const released = Promise.all([answered, working]);
    await waitAtMost(RELEASE_MS, released);
    service.threads.close();
    // A client that stalls in the middle of its request would keep the database from being closed.
    listener?.destroy();
    const closed = released.then(() => database[Symbol.asyncDispose]());
    await waitAtMost(CLOSE_MS, closed);
    log.info("stopped");
  }
  return { app, url: listener?.url, stop };
}

async function openService(
  options: ServiceOptions,
  stopping: AbortSignal,
): Promise<{ service: Service; database: Database }> {
  const { configFile, cacheDir, env, log } = options;
  const config = parseConfig(configFile.text, configFile.path);
  registerKeys(config.gateways, env ?? readEnvironment());
  const database = await openDatabase(options);
  const { db, shared, lock, withoutSync } = database;
  const { queue, signals } = await database
    .join((error) => log.warn({ error }, "queue upkeep failed"))
    .catch((error) => {
      throw cannotOpenError("the queue", error);
    });
  const threads = new ServiceThreads({
    settings: { configFile, shared, cacheDir },
    env,
    log,
    main: {
      runStatement: (sql, parameters) => db.executeQuery(CompiledQuery.raw(sql, [...parameters])),
      startRun: (run, layout) => startRun(service, run, layout),
      stopRun: (id, reason) => stopRun(service, id, ProofmarkError.restore(reason)),
      findSamples: (feed, window) => findSamples(service, feed, window),
    },
  });
  const service: Service = {
    db,
    shared,
    lock,
    withoutSync,
    queue,
    signals,
    config,
    settings: options,
    log,
    metrics: new ServiceMetrics(db),
    threads,
    monitors: new MonitorRegistry(db, threads.setup),
    intakeBytes: 0,
    stopping,
  };
  registerMonitorGauges(service);
  return { service, database };
}

function waitAtMost(ms: number, work: Promise<unknown> | undefined): Promise<unknown> {
  return Promise.race([work, sleep(ms)]);
}
