import { LRUCache } from "lru-cache";
import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import type { CheckSummary } from "../../monitor/score/scorer.ts";
import { monitorSettingsOf } from "../../monitor/settings.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { getDefinition, listDefinitions, type StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import { contentKey } from "../evaluations/load.ts";
import type { ServiceThread } from "../threads/thread.ts";
import type { MonitoredEvaluation } from "./monitored.ts";

const MAX_CACHED = 10_000;

/** Finds the monitored evaluations as they are stored now, and remembers what is costly to work out for each version. */
export class MonitorRegistry {
  private readonly settings = new LRUCache<string, { settings?: MonitorSettings }, StoredDefinition>({
    max: MAX_CACHED,
    memoMethod: (_key, _stale, { context: { name, outline } }) => ({ settings: monitorSettingsOf(name, outline) }),
  });

  private readonly checks = new LRUCache<string, CheckSummary, MonitoredEvaluation>({
    max: MAX_CACHED,
    fetchMethod: (_key, _stale, { context }) => this.thread.run("describeChecks", context),
  });

  constructor(
    private readonly db: Db,
    private readonly thread: ServiceThread,
  ) {}

  /** Sorted by name. */
  async list(): Promise<MonitoredEvaluation[]> {
    return (await listDefinitions(this.db)).flatMap((definition) => this.toMonitored(definition) ?? []);
  }

  async get(name: string): Promise<MonitoredEvaluation> {
    const monitored = this.toMonitored(await getDefinition(this.db, name));
    if (monitored) return monitored;
    const hint = "Give it spec.monitor.";
    throw new ProofmarkError("not_found", `The evaluation ${quote(name)} has no monitor`, { hint });
  }

  /** Throws if the checks cannot be set up. The next call tries again. */
  getChecks(monitored: MonitoredEvaluation): Promise<CheckSummary> {
    return this.checks.forceFetch(contentKey(monitored.definition), { context: monitored });
  }

  /** `undefined` for a monitor that has no traffic source, or whose checks cannot be set up. */
  async findChecks(monitored: MonitoredEvaluation): Promise<CheckSummary | undefined> {
    return monitored.settings.traffic === undefined ? undefined : this.getChecks(monitored).catch(() => undefined);
  }

  private toMonitored(definition: StoredDefinition): MonitoredEvaluation | undefined {
    const { settings } = this.settings.memo(contentKey(definition), { context: definition });
    return settings && { name: definition.name, definition, settings };
  }
}
