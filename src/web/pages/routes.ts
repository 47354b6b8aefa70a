import { Hono } from "hono";
import { casePage } from "./cases.tsx";
import { comparisonPage } from "./comparison.tsx";
import { explorationPage, explorationsPage } from "./explorations.tsx";
import { historyPage, runPage, suitesPage } from "./runs.tsx";
import type { Site } from "./site.tsx";

/** The pages that the viewer and the dashboard share. Mount them behind `pageLayout`. */
export function sharedPages(site: Site): Hono {
  return new Hono()
    .get("/", (c) => suitesPage(c, site))
    .get("/runs", (c) => historyPage(c, site))
    .get("/runs/:run", (c) => runPage(c, site, c.req.param("run")))
    .get("/runs/:run/case", (c) => casePage(c, site, c.req.param("run")))
    .get("/compare", (c) => comparisonPage(c, site))
    .get("/explorations", (c) => explorationsPage(c, site))
    .get("/explorations/:id", (c) => explorationPage(c, site, c.req.param("id")));
}
