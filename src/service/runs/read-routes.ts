import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { toJson } from "../../core/util/long-integers.ts";
import { type Placed, readResults } from "../../storage/sql/tables/results.ts";
import { getRun, listRuns } from "../../storage/sql/tables/runs.ts";
import { exactJson } from "../http/body.ts";
import { numberedPageQuery, page, pageQuery, pageSchema } from "../http/paging.ts";
import { type Route, route } from "../http/route.ts";
import { LIMITS } from "../limits.ts";
import { runTopic } from "../topics.ts";
import { storedKey } from "./accept.ts";
import {
  caseSchema,
  caseStatusSchema,
  classificationSchema,
  describeRun,
  progressOf,
  runSchema,
  runStatusSchema,
} from "./describe.ts";

const PROGRESS_MS = 1000;
const text = z.string().optional();

export const readRoutes: Route[] = [
  route({
    method: "get",
    path: "/v1/runs",
    role: "read",
    summary: "List runs, newest first",
    query: pageQuery.extend({
      evaluation: text,
      status: runStatusSchema.optional(),
      classification: classificationSchema.optional(),
      trigger: text,
      idempotency_key: text.describe("The run that this token started with that Idempotency-Key."),
    }),
    responses: { 200: pageSchema("runs", runSchema) },
    async handle({ c, service, caller, query: { limit, cursor, idempotency_key: key, ...filter } }) {
      const idempotency_key = key && storedKey(caller.name, key);
      const found = await listRuns(service.db, { ...filter, idempotency_key, limit: limit + 1, before: cursor });
      const { items, next } = page(found, limit, ({ id }) => id);
      return exactJson(c, { runs: items.map(describeRun), next });
    },
  }),
  route({
    method: "get",
    path: "/v1/runs/:id",
    role: "read",
    summary: "Get a run: its progress, or once it has finished its run.json",
    responses: { 200: runSchema },
    async handle({ c, service: { db }, param }) {
      const run = await getRun(db, param("id"));
      return exactJson(c, {
        ...describeRun(run),
        progress: run.status === "running" ? await progressOf(db, run) : undefined,
      });
    },
  }),
  route({
    method: "get",
    path: "/v1/runs/:id/cases",
    role: "read",
    summary: "List a run's cases with their scores, in the dataset's order",
    query: numberedPageQuery.extend({
      status: z
        .preprocess((list) => String(list).split(","), z.array(caseStatusSchema))
        .optional()
        .meta({ type: "string", description: "One or more of passed, failed and errored, with commas between." }),
      id: text,
      candidate: text,
      tag: text,
      search: text.describe("Text in the id, input, expected value or answer."),
    }),
    responses: { 200: pageSchema("cases", caseSchema) },
    async handle({ c, service: { db }, param, query: { limit, cursor, ...filter } }) {
      const { id } = await getRun(db, param("id"));
      const found: Placed[] = [];
      let size = 0;
      for await (const placed of readResults(db, id, { ...filter, after: cursor })) {
        if (size > LIMITS.pageCharacters) limit = found.length;
        if (found.push(placed) > limit) break;
        size += placed.size;
      }
      const { items, next } = page(found, limit, ({ position }) => position);
      return exactJson(c, { cases: items.map(({ result }) => ({ ...result, masked: undefined })), next });
    },
  }),
  route({
    method: "get",
    path: "/v1/runs/:id/events",
    role: "read",
    summary: "Follow a run: a `progress` event each second, then one `finished` event with its run.json",
    responses: { 200: "text/event-stream" },
    async handle({ c, service: { db, signals, stopping }, param }) {
      const { id } = await getRun(db, param("id"));
      const ended = AbortSignal.any([stopping, c.req.raw.signal]);
      return streamSSE(c, async (stream) => {
        using watch = signals.watch(runTopic(id));
        const send = (event: string, data: object): Promise<void> => stream.writeSSE({ event, data: toJson(data) });
        try {
          for (; !ended.aborted; await watch.next(PROGRESS_MS, ended)) {
            const run = await getRun(db, id);
            await send("progress", { status: run.status, ...(await progressOf(db, run)) });
            if (run.status === "finished") return await send("finished", run.record);
          }
        } catch {
          // A stream that ends without `finished` tells its reader to connect again.
        }
      });
    },
  }),
];
