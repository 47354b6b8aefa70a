import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Db } from "../storage/sql/schema.ts";
import { countUnfinished } from "../storage/sql/tables/runs.ts";

/** The Prometheus metrics of one service. Those of monitors are added by `registerMonitorGauges`. */
export class ServiceMetrics {
  readonly registry = new Registry();

  readonly requestDuration = new Histogram({
    name: "proofmark_http_request_duration_seconds",
    help: "Time to answer a request.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600],
    registers: [this.registry],
  });

  readonly runsFinished = new Counter({
    name: "proofmark_runs_finished_total",
    help: "Verdicts stored by this process.",
    labelNames: ["evaluation", "trigger", "classification"],
    registers: [this.registry],
  });

  constructor(db: Db) {
    collectDefaultMetrics({ register: this.registry });
    new Gauge({
      name: "proofmark_runs_unfinished",
      help: "Runs that are queued or running, in all processes. Absent while the database is unavailable.",
      labelNames: ["trigger", "status"],
      registers: [this.registry],
      async collect() {
        const groups = await countUnfinished(db).catch(() => undefined);
        this.reset();
        if (!groups) return;
        for (const trigger of ["gate", "api"]) {
          for (const status of ["queued", "running"]) this.set({ trigger, status }, 0);
        }
        for (const { count, ...labels } of groups) this.set(labels, count);
      },
    });
  }
}
