import { runs } from "./001-runs.ts";
import { monitoring } from "./002-monitoring.ts";
import { explorations } from "./003-explorations.ts";
import { sessions } from "./004-sessions.ts";
import type { Migration } from "./migration.ts";

/** In order. A database records the names of those that it has had. */
export const MIGRATIONS: Record<string, Migration> = {
  "001-runs": runs,
  "002-monitoring": monitoring,
  "003-explorations": explorations,
  "004-sessions": sessions,
};
