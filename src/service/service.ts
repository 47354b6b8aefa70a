import type { Registry } from "prom-client";
import type { Config } from "../core/config/config.ts";
import type { ProofmarkError } from "../core/errors.ts";
import type { RunRecord } from "../core/model/run.ts";
import type { Dataset } from "../datasets/dataset.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import type { Plan } from "../engine/plan/plan.ts";
import type { Database } from "../storage/sql/drivers/dialect.ts";
import type { Signals } from "../storage/sql/drivers/signals.ts";
import type { ClaimedJob, Queue } from "../storage/sql/queue/queue.ts";
import type { StoredDefinition } from "../storage/sql/tables/definitions.ts";
import type { RunRow } from "../storage/sql/tables/runs.ts";
import type { Log } from "./log.ts";

export interface Settings {
  /** Where judge replies are cached. */
  cacheDir: string;
  /** Unfinished gates, and as many background runs. */
  maxQueue: number;
  retentionMs: number;
}

/** What every route, job and loop works with. */
export interface Service extends Pick<Database, "db" | "shared" | "lock"> {
  queue: Queue;
  signals: Signals;
  /** The operator's `proofmark.yaml`. */
  config: Config;
  settings: Settings;
  log: Log;
  metrics: Registry;
  /** Fires when the process begins to shut down. */
  stopping: AbortSignal;
  hooks: Hooks[];
}

export interface JobKind {
  /**
   * Runs at least once. If it throws, or its process dies, it runs again. It must throw soon after
   * `service.stopping` fires, and then goes on elsewhere.
   */
  run(service: Service, job: ClaimedJob): Promise<void>;
  /** Called in place of `run` once the job has failed too often. */
  giveUp(service: Service, job: ClaimedJob, error: ProofmarkError): Promise<void>;
}

/** Runs in every process that works, one pass at a time. A pass that throws is logged. */
export interface Loop {
  name: string;
  everyMs: number;
  /** A topic of `service.signals` that starts the next pass early. */
  topic?: string;
  pass(service: Service): Promise<void>;
}

export interface Hooks {
  /** Refuses an upload by throwing. `document` has passed the Definition's schema. */
  checkUpload?(service: Service, document: unknown): Promise<void>;
  /** Cases in place of the Definition's own. They must be the same at every call for a run. */
  datasetFor?(service: Service, definition: StoredDefinition, run: RunRow): Promise<Dataset | undefined>;
  /** The Evaluation that a run is to have in place of the Definition's. */
  evaluationFor?(evaluation: Evaluation, definition: StoredDefinition, run: RunRow): Evaluation;
  /** The plan that a run is to follow in place of the engine's. */
  planFor?(plan: Plan): Plan;
  /** Called in the process that stored the verdict, unless that process dies first. */
  onFinished?(service: Service, run: RunRow, record: RunRecord): void | Promise<void>;
}
