import { Counter, Gauge } from "prom-client";
import { countUnfinished } from "../../storage/sql/tables/runs.ts";
import type { Feature } from "../feature.ts";
import { runJob } from "./job.ts";
import { readRoutes } from "./read-routes.ts";
import { retention } from "./retention.ts";
import { startRoutes } from "./start-routes.ts";

const FINISHED = "proofmark_runs_finished_total";

export const runs: Feature = {
  routes: [...startRoutes, ...readRoutes],
  jobs: { run: runJob },
  loops: [retention],
  measure({ db, metrics }) {
    const help = "Verdicts stored by this process.";
    new Counter({
      name: FINISHED,
      help,
      labelNames: ["evaluation", "trigger", "classification"],
      registers: [metrics],
    });
    new Gauge({
      name: "proofmark_runs_unfinished",
      help: "Runs that are queued or running, in all processes. Absent while the database is unavailable.",
      labelNames: ["trigger", "status"],
      registers: [metrics],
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
  },
  onFinished({ metrics }, { evaluation, trigger }, { classification }) {
    (metrics.getSingleMetric(FINISHED) as Counter).inc({ evaluation, trigger, classification });
  },
};
