import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import type { SampleSource } from "../../storage/sql/tables/samples.ts";

/** The latest version of an evaluation that has a monitor. */
export interface MonitoredEvaluation {
  name: string;
  definition: StoredDefinition;
  settings: MonitorSettings;
}

/** Where the samples of a monitor with a traffic source are stored. */
export function feedOf({ name, settings }: MonitoredEvaluation): SampleSource {
  return { evaluation: name, source: String(settings.traffic) };
}
