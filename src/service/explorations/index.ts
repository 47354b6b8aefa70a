import { deleteOldExplorations } from "../../storage/sql/tables/explorations.ts";
import type { Feature } from "../feature.ts";
import { exploreJob } from "./job.ts";
import { readRoutes } from "./read-routes.ts";
import { startRoutes } from "./start-routes.ts";

export const explorations: Feature = {
  routes: [...startRoutes, ...readRoutes],
  jobs: { explore: exploreJob },
  loops: [
    {
      name: "exploration retention",
      everyMs: 3_600_000,
      pass: ({ db, settings }) => deleteOldExplorations(db, Date.now() - settings.retentionMs),
    },
  ],
};
