import type { Config } from "../../core/config/config.ts";
import { locate } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { settingsOf } from "../../monitor/settings.ts";
import { endpointOf } from "./webhooks.ts";

/** Refuses an upload whose monitor could not work. `document` has passed the Definition's schema. */
export function checkMonitor(config: Config, document: unknown): void {
  const { metadata, spec } = Object(document);
  const settings = settingsOf(metadata.name, spec);
  if (!settings) return;
  if (settings.traffic === undefined && settings.schedule === undefined) {
    const details = { at: locate(spec, "monitor"), hint: "Give it traffic, a schedule, or both." };
    throw new ProofmarkError("invalid_monitor", "The monitor has nothing to watch", details);
  }
  for (const name of settings.webhooks ?? Object.keys(config.webhooks)) endpointOf(config, name);
}
