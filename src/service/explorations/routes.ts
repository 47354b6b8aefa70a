import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { explorationSchema } from "../../explore/exploration.ts";
import { newExploration } from "../../explore/explore.ts";
import { renderMarkdown } from "../../explore/report.ts";
import { summarize, summarySchema } from "../../explore/summary.ts";
import {
  type ExplorationRow,
  getExploration,
  insertExploration,
  listExplorations,
  updateExploration,
} from "../../storage/sql/tables/explorations.ts";
import { exactJson } from "../http/body.ts";
import { pageQuery, pageSchema, toPage } from "../http/paging.ts";
import { apiRoute, createRouter, json, raw } from "../http/route.ts";
import { EXPLORATION_WORDING, withApiWording } from "../remedies.ts";
import { queueExploration, stopExploration } from "./job.ts";
import { capsOf, capsSchema, requestSchema, toExploreRequest } from "./request.ts";
import { explorationIn, toColumns } from "./row.ts";

const listedSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: explorationSchema.shape.status,
  created_at: z.iso.datetime(),
  created_by: z.string(),
});

const accepted = { 202: json(z.object({ id: z.string() }), "The request is accepted") };

function describeRow({ id, name, status, created_at, created_by }: ExplorationRow): z.output<typeof listedSchema> {
  return {
    id,
    name,
    status: listedSchema.shape.status.parse(status),
    created_at: new Date(created_at).toISOString(),
    created_by,
  };
}

function conflict(state: string): ProofmarkError {
  return new ProofmarkError("conflict", `The exploration is ${state}`, { hint: "" });
}

export const explorationRoutes = createRouter()
  .openapi(
    apiRoute("admin", {
      method: "post",
      path: "/v1/explorations",
      summary: "Explore a subject in the background, from an intent in plain words",
      request: { body: json(requestSchema, "What to explore") },
      responses: accepted,
    }),
    async (c) => {
      const { service, caller } = c.var;
      const body = c.req.valid("json");
      const requested = newExploration(toExploreRequest(body), capsOf(body), body.name);
      const exploration = await service.threads.setup.run("setUpExploration", requested);
      const { id, name } = exploration;
      const row = { id, name, sitting: 1, created_at: Date.now(), created_by: caller.name, ...toColumns(exploration) };
      await queueExploration(service, id, row.sitting, (tx) => insertExploration(tx, row));
      c.header("location", `/v1/explorations/${id}`);
      return c.json({ id }, 202);
    },
  )
  .openapi(
    apiRoute("admin", {
      method: "post",
      path: "/v1/explorations/{id}/resume",
      summary: "Continue an exploration that has ended, under the same or larger caps",
      request: { body: json(capsSchema, "The caps to change") },
      responses: accepted,
    }),
    async (c) => {
      const { service } = c.var;
      const row = await getExploration(service.db, c.req.param("id"));
      const stored = explorationIn(row);
      const caps = capsOf(c.req.valid("json"), stored.caps);
      const revision = row.sitting + 1;
      const columns = { ...toColumns({ ...stored, caps, status: "running", stoppedBy: undefined }), sitting: revision };
      await queueExploration(service, row.id, revision, async (tx) => {
        if (row.status === "running" || !(await updateExploration(tx, row, columns))) throw conflict("running");
      });
      return c.json({ id: row.id }, 202);
    },
  )
  .openapi(
    apiRoute("admin", {
      method: "post",
      path: "/v1/explorations/{id}/cancel",
      summary: "Stop an exploration at its next step; it can be resumed",
      responses: accepted,
    }),
    async (c) => {
      const { service, caller } = c.var;
      const row = await getExploration(service.db, c.req.param("id"));
      const reason = new ProofmarkError("interrupted", `The exploration was cancelled by ${caller.name}`, { hint: "" });
      if (row.status !== "running" || !(await stopExploration(service.db, row, reason))) throw conflict("not running");
      return c.json({ id: row.id }, 202);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/explorations",
      summary: "List explorations, newest first",
      request: { query: pageQuery },
      responses: { 200: json(pageSchema({ explorations: z.array(listedSchema) }), "A page of explorations") },
    }),
    async (c) => {
      const { limit, cursor } = c.req.valid("query");
      const found = await listExplorations(c.var.service.db, { limit: limit + 1, before: cursor });
      const { items, next } = toPage(found, limit, ({ id }) => id);
      return c.json({ explorations: items.map(describeRow), next }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/explorations/{id}",
      summary: "Get an exploration's behaviours, findings and cost so far",
      responses: { 200: json(listedSchema.extend(summarySchema.shape), "The exploration") },
    }),
    async (c) => {
      const row = await getExploration(c.var.service.db, c.req.param("id"));
      const summary = summarize(explorationIn(row), EXPLORATION_WORDING);
      const reasons = summary.reasons.map((reason) => withApiWording(reason, EXPLORATION_WORDING));
      return exactJson(c, { ...describeRow(row), ...summary, reasons }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/explorations/{id}/report",
      summary: "Get an exploration's report",
      responses: { 200: raw("The report", "text/markdown") },
    }),
    async (c) => {
      const summary = summarize(
        explorationIn(await getExploration(c.var.service.db, c.req.param("id"))),
        EXPLORATION_WORDING,
      );
      return c.body(renderMarkdown(summary, EXPLORATION_WORDING), 200, {
        "content-type": "text/markdown; charset=utf-8",
      });
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/explorations/{id}/definition",
      summary: "Get an exploration's best cases as a Definition, which is not stored until it is PUT",
      responses: { 200: raw("The Definition", "application/yaml") },
    }),
    async (c) => {
      const { db, threads } = c.var.service;
      const definition = await threads.setup.run("promoteExploration", await getExploration(db, c.req.param("id")));
      return c.body(definition, 200, { "content-type": "application/yaml" });
    },
  );
