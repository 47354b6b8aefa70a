import { once } from "node:events";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { diskFiles, readText } from "../core/config/files.ts";
import { findConfigFile } from "../core/config/load-config.ts";
import { parseDuration } from "../core/util/duration.ts";
import { interruptSignal } from "../core/util/interruption.ts";
import type { ServiceOptions } from "../service/start.ts";
import { period } from "./command.ts";
import { withStoreFlags } from "./store-flags.ts";

export interface ProcessFlags extends Pick<ServiceOptions, "data" | "database" | "host" | "port"> {
  logLevel: string;
  config?: string;
  retention: number;
  maxQueue?: number;
}

export const DEFAULT_MAX_QUEUE = 1000;

/** The flags that `serve` and `worker` share. */
export function withProcessFlags(command: Command): Command {
  return withStoreFlags(command)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--config <file>", "the operator's proofmark.yaml (default: the nearest one)")
    .addOption(
      new Option("--retention <time>", "how long finished runs are kept")
        .argParser(period)
        .default(parseDuration("90d"), "90d"),
    )
    .addOption(new Option("--log-level <level>").choices(["debug", "info", "warn", "error"]).default("info"));
}

/** Runs until the process is told to stop. */
export async function runProcess(
  flags: ProcessFlags,
  duties: Pick<ServiceOptions, "api" | "worker">,
  onReady: (url?: string) => void,
): Promise<void> {
  const stopping = interruptSignal();
  const [{ startService }, { createLog }] = await Promise.all([
    import("../service/start.ts"),
    import("../service/log.ts"),
  ]);
  const { data, retention: retentionMs, maxQueue = DEFAULT_MAX_QUEUE } = flags;
  const service = await startService({
    ...flags,
    ...duties,
    configFile: await readConfigFile(flags.config),
    log: createLog(flags.logLevel),
    cacheDir: join(data, "judge-cache"),
    retentionMs,
    maxQueue,
  });
  onReady(service.url);
  if (!stopping.aborted) await once(stopping, "abort");
  await service.stop();
}

/** Having no proofmark.yaml is the same as having an empty one in the working folder. */
async function readConfigFile(path = findConfigFile()): Promise<ServiceOptions["configFile"]> {
  return path === undefined
    ? { path: "proofmark.yaml", text: "" }
    : { path, text: await readText(diskFiles("."), path) };
}
