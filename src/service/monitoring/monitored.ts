import type { Settings } from "../../monitor/settings.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import type { Feed } from "../../storage/sql/tables/samples.ts";

/** The latest version of an evaluation that has a monitor. */
export interface MonitoredEvaluation {
  name: string;
  definition: StoredDefinition;
  settings: Settings;
}

/** Where the samples of a monitor with a traffic source are stored. */
export function feedOf({ name, settings }: MonitoredEvaluation): Feed {
  return { evaluation: name, source: String(settings.traffic) };
}
