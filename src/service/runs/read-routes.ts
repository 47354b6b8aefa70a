import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { caseResultSchema, caseStatusSchema } from "../../core/model/schemas/result.ts";
import { classificationSchema } from "../../core/model/schemas/run.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { type PositionedResult, readResults } from "../../storage/sql/tables/results.ts";
import { getRun, listRuns } from "../../storage/sql/tables/runs.ts";
import { exactJson } from "../http/body.ts";
import { numberedPageQuery, pageQuery, pageSchema, toPage } from "../http/paging.ts";
import { apiRoute, createRouter, json, raw } from "../http/route.ts";
import { LIMITS } from "../limits.ts";
import { runTopic } from "../topics.ts";
import { storedIdempotencyKey } from "./accept.ts";
import { describeRecord, describeResult, describeRun, progressOf, runSchema, runStatusSchema } from "./describe.ts";

const PROGRESS_EVERY_MS = 1000;
const text = z.string().optional();

const runsQuery = pageQuery.extend({
  evaluation: text,
  status: runStatusSchema.optional(),
  classification: classificationSchema.optional(),
  trigger: text,
  idempotency_key: text.describe("The run that this token started with that Idempotency-Key."),
});

const casesQuery = numberedPageQuery.extend({
  status: z
    .preprocess((list) => String(list).split(","), z.array(caseStatusSchema))
    .optional()
    .meta({ type: "string", description: "One or more of passed, failed and errored, with commas between." }),
  id: text,
  candidate: text,
  tag: text,
  check: text.describe("The name of a check that the case failed."),
  search: text.describe("Text in the id, input, expected value, transcript, comments or error."),
});

export const runReadRoutes = createRouter()
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/runs",
      summary: "List runs, newest first",
      request: { query: runsQuery },
      responses: { 200: json(pageSchema({ runs: z.array(runSchema) }), "A page of runs") },
    }),
    async (c) => {
      const { limit, cursor, idempotency_key: key, ...filter } = c.req.valid("query");
      const idempotency_key = key && storedIdempotencyKey(c.var.caller.name, key);
      const found = await listRuns(c.var.service.db, { ...filter, idempotency_key, limit: limit + 1, before: cursor });
      const { items, next } = toPage(found, limit, ({ id }) => id);
      return exactJson(c, { runs: items.map(describeRun), next }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/runs/{id}",
      summary: "Get a run: its progress, or once it has finished its run.json",
      responses: { 200: json(runSchema, "The run") },
    }),
    async (c) => {
      const { db } = c.var.service;
      const run = await getRun(db, c.req.param("id"));
      const progress = run.status === "running" ? await progressOf(db, run) : undefined;
      return exactJson(c, { ...describeRun(run), progress }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/runs/{id}/cases",
      summary: "List a run's cases with their scores, in the dataset's order",
      request: { query: casesQuery },
      responses: { 200: json(pageSchema({ cases: z.array(caseResultSchema) }), "A page of cases") },
    }),
    async (c) => {
      const { db } = c.var.service;
      let { limit, cursor, ...filter } = c.req.valid("query");
      const { id } = await getRun(db, c.req.param("id"));
      const found: PositionedResult[] = [];
      let characters = 0;
      for await (const placed of readResults(db, id, { ...filter, after: cursor })) {
        if (characters > LIMITS.pageCharacters) limit = found.length;
        if (found.push(placed) > limit) break;
        characters += placed.size;
      }
      const { items, next } = toPage(found, limit, ({ position }) => position);
      return exactJson(c, { cases: items.map(({ result }) => describeResult(result)), next }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/runs/{id}/events",
      summary: "Follow a run: a `progress` event each second, then one `finished` event with its run.json",
      responses: { 200: raw("The events", "text/event-stream") },
    }),
    async (c) => {
      const { db, signals, stopping } = c.var.service;
      const { id } = await getRun(db, c.req.param("id"));
      const ended = AbortSignal.any([stopping, c.req.raw.signal]);
      return streamSSE(c, async (stream) => {
        using subscription = signals.watch(runTopic(id));
        const send = (event: string, data: object): Promise<void> => stream.writeSSE({ event, data: toJson(data) });
        try {
          for (; !ended.aborted && !stream.aborted; await subscription.next(PROGRESS_EVERY_MS, ended)) {
            const run = await getRun(db, id);
            await send("progress", { status: run.status, ...(await progressOf(db, run)) });
            if (run.status === "finished") return await send("finished", describeRecord(run.record));
          }
        } catch {
          // A stream that ends without `finished` tells its reader to connect again.
        }
      });
    },
  );
