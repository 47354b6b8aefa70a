import type { Config } from "../../core/config/config.ts";
import type { Db } from "../../storage/sql/schema.ts";
import type { MainThread } from "./main-thread.ts";

/** What code in a thread works with, as code on the main thread works with the `Service`. */
export interface ThreadContext {
  /** Runs single statements only. */
  db: Db;
  /** Other processes work on the same database. */
  shared: boolean;
  config: Config;
  /** Where judges' replies are cached. */
  cacheDir: string;
  main: MainThread;
}
