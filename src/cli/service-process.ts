import { join } from "node:path";
import { type Command, Option } from "commander";
import { loadConfig, readConfig } from "../core/config/load-config.ts";
import { parseDuration } from "../core/util/duration.ts";
import { interruption } from "../core/util/interruption.ts";
import type { Options } from "../service/start.ts";
import { period } from "./command.ts";
import { withStoreFlags } from "./store-flags.ts";

export interface ProcessFlags extends Pick<Options, "data" | "database" | "host" | "port" | "logLevel"> {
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
  duties: Pick<Options, "api" | "worker">,
  onReady: (url?: string) => void,
): Promise<void> {
  const stopping = interruption();
  const { runService } = await import("../service/start.ts");
  const config = await (flags.config === undefined ? loadConfig() : readConfig(flags.config));
  const { data, retention: retentionMs, maxQueue = DEFAULT_MAX_QUEUE } = flags;
  await runService(
    { ...flags, ...duties, config, retentionMs, maxQueue, cacheDir: join(data, "judge-cache") },
    stopping,
    onReady,
  );
}
