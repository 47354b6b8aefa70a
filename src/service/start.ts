import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Registry } from "prom-client";
import type { Config } from "../core/config/config.ts";
import { limitYaml } from "../core/config/yaml.ts";
import { ProofmarkError } from "../core/errors.ts";
import { readEnvironment } from "../gateway/environment.ts";
import { registerKeys } from "../gateway/routes.ts";
import { type DatabaseOptions, openDatabase, unusable } from "../storage/sql/open.ts";
import { FEATURES } from "./features.ts";
import { createApp } from "./http/app.ts";
import { listen } from "./http/listen.ts";
import { LIMITS } from "./limits.ts";
import { createLog } from "./log.ts";
import { operations } from "./operations.ts";
import type { Service, Settings } from "./service.ts";
import { work } from "./work.ts";

export interface Options extends DatabaseOptions, Settings {
  config: Config;
  logLevel: string;
  host: string;
  /** Without one, nothing listens. */
  port?: number;
  /** Serves the API, and not only health and metrics. */
  api: boolean;
  /** Runs jobs and loops. */
  worker: boolean;
}

/** On a stop, requests under way get this long, so that a short gate still gets its verdict. */
const DRAIN_MS = 5000;
/** Work then gets this long to let go. After that it is as if the process had been killed, which loses nothing. */
const RELEASE_MS = 4000;

/** Runs one process of the service until `stop` fires. */
export async function runService(options: Options, stop: AbortSignal, onReady: (url?: string) => void): Promise<void> {
  const { config } = options;
  const shutdown = new AbortController();
  registerKeys(config.gateways, readEnvironment());
  limitYaml(LIMITS.yamlFileCharacters);
  const log = createLog(options.logLevel);
  const database = await openDatabase(options);
  const { db, shared, lock } = database;
  const joined = await database
    .join((error) => log.warn({ error }, "queue upkeep failed"))
    .catch((error) => {
      throw unusable("the queue", error);
    });
  const service: Service = {
    db,
    shared,
    lock,
    ...joined,
    config,
    log,
    stopping: shutdown.signal,
    settings: options,
    metrics: new Registry(),
    hooks: FEATURES,
  };
  for (const feature of FEATURES) feature.measure?.(service);

  const routes = (options.api ? FEATURES : [operations]).flatMap(({ routes = [] }) => routes);
  const server =
    options.port === undefined ? undefined : await listen(createApp(service, routes).fetch, options.host, options.port);
  const working = options.worker && work(service, FEATURES);
  log.info({ url: server?.url, database: shared ? "postgres" : "sqlite", worker: options.worker }, "started");
  onReady(server?.url);

  if (!stop.aborted) await once(stop, "abort");
  log.info("stopping");
  const closed = server?.close();
  await Promise.race([closed, sleep(DRAIN_MS)]);
  shutdown.abort(new ProofmarkError("shutting_down", "The service is stopping"));
  const released = Promise.all([closed, working]).then(() => database[Symbol.asyncDispose]());
  await Promise.race([released, sleep(RELEASE_MS)]);
  log.info("stopped");
}
