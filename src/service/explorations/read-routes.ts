import { z } from "zod";
import { renderDefinition } from "../../explore/promote/promote.ts";
import { renderMarkdown } from "../../explore/report.ts";
import { summarize } from "../../explore/summary.ts";
import { type ExplorationRow, getExploration, listExplorations } from "../../storage/sql/tables/explorations.ts";
import { exactJson } from "../http/body.ts";
import { page, pageQuery, pageSchema } from "../http/paging.ts";
import { type Route, route } from "../http/route.ts";
import { classificationSchema } from "../runs/describe.ts";
import { explorationIn, locate } from "./job.ts";

const headSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: z.enum(["running", "stopped", "finished"]),
  created_at: z.iso.datetime(),
  created_by: z.string(),
});

const summarySchema = headSchema
  .extend({ classification: classificationSchema })
  .loose()
  .describe(
    "With `reasons`, `behaviours`, `findings`, `notCovered` and `spend`, as `proofmark explore --json` has them.",
  );

function headOf({ id, name, status, created_at, created_by }: ExplorationRow): object {
  return { id, name, status, created_at: new Date(created_at).toISOString(), created_by };
}

export const readRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/explorations",
    role: "read",
    summary: "List explorations, newest first",
    query: pageQuery,
    responses: { 200: pageSchema("explorations", headSchema) },
    async handle({ c, service, query: { limit, cursor } }) {
      const found = await listExplorations(service.db, { limit: limit + 1, before: cursor });
      const { items, next } = page(found, limit, ({ id }) => id);
      return c.json({ explorations: items.map(headOf), next });
    },
  }),
  route({
    method: "get",
    path: "/v1/explorations/:id",
    role: "read",
    summary: "Get an exploration's behaviours, findings and cost so far",
    responses: { 200: summarySchema },
    async handle({ c, service, param }) {
      const row = await getExploration(service.db, param("id"));
      return exactJson(c, { ...headOf(row), ...summarize(explorationIn(row)) });
    },
  }),
  route({
    method: "get",
    path: "/v1/explorations/:id/report",
    role: "read",
    summary: "Get an exploration's report",
    responses: { 200: "text/markdown" },
    async handle({ c, service, param }) {
      const summary = summarize(explorationIn(await getExploration(service.db, param("id"))));
      return c.body(renderMarkdown(summary), 200, { "content-type": "text/markdown; charset=utf-8" });
    },
  }),
  route({
    method: "get",
    path: "/v1/explorations/:id/definition",
    role: "read",
    summary: "Get an exploration's best cases as a Definition, which is not stored until it is PUT",
    responses: { 200: "application/yaml" },
    async handle({ c, service, param }) {
      const exploration = explorationIn(await getExploration(service.db, param("id")));
      const definition = renderDefinition(exploration, await locate(service, exploration.brief));
      return c.body(definition, 200, { "content-type": "application/yaml" });
    },
  }),
];
