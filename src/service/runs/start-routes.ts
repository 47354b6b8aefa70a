import type { Context } from "hono";
import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { runRecordSchema } from "../../core/model/schemas/run.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { getRun } from "../../storage/sql/tables/runs.ts";
import type { ApiEnv } from "../http/auth.ts";
import { exactJson } from "../http/body.ts";
import { apiRoute, createRouter, json } from "../http/route.ts";
import { acceptRun } from "./accept.ts";
import { awaitVerdict, gateStatus } from "./await-verdict.ts";
import { describeRecord, describeRun, runSchema } from "./describe.ts";
import { failRun, stopRun } from "./end.ts";
import { type RunRequest, runRequestSchema, type ServiceRun } from "./request.ts";

const headers = z.object({
  "Idempotency-Key": z.string().optional().describe("Repeating a request with its key gives the same run."),
});

const bodySchema = z.preprocess((sent: z.input<typeof runRequestSchema>) => {
  if (!isRecord(sent)) return sent;
  // The number 1.10 is read as 1.1, which may be another version, and one that passes.
  if (typeof sent.subject_version === "number" && !Number.isSafeInteger(sent.subject_version)) {
    throw new ProofmarkError("invalid_value", "subject_version is a number", { hint: "Put it in quotes." });
  }
  // Many clients write a field that is not set as null.
  return Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
}, runRequestSchema);

const request = { headers, body: json(bodySchema, "Optional") };

async function accept(c: Context<ApiEnv>, evaluation: string, body: RunRequest, trigger: string): Promise<ServiceRun> {
  const { service, caller } = c.var;
  // If `?subject_version=v2` were ignored, the default version would be gated and v2 would seem to pass.
  if (Object.keys(c.req.query()).length > 0) {
    const hint = 'Send its fields in a JSON body, such as {"subject_version": "v2"}.';
    throw new ProofmarkError("invalid_request", "This request takes no query", { hint });
  }
  // An older version may have weaker checks, and a pipeline must not be able to choose its own gate.
  if (body.version !== undefined && caller.role !== "admin") {
    const { version: latest } = await getDefinition(service.db, evaluation);
    if (body.version < latest) {
      const reason = `Only an admin token can run version ${body.version} of the Definition, since the latest is ${latest}`;
      throw new ProofmarkError("forbidden", reason, { hint: "Leave the version out." });
    }
  }
  // An empty key, as from an unset variable, would give every later request the first one's verdict.
  const idempotencyKey = c.req.header("idempotency-key") || undefined;
  const run = await acceptRun(service, { evaluation, request: body, trigger, by: caller.name, idempotencyKey });
  c.header("location", `/v1/runs/${run.id}`);
  return run;
}

export const runStartRoutes = createRouter()
  .openapi(
    apiRoute("gate", {
      method: "post",
      path: "/v1/evaluations/{name}/gate",
      summary: "Run an evaluation and answer with its verdict; only a pass is a 200",
      request,
      responses: {
        200: json(runRecordSchema, "It passed"),
        400: json(runRecordSchema, "A config_error"),
        422: json(runRecordSchema, "A regression, or inconclusive"),
        503: json(runRecordSchema, "A harness_error"),
        504: json(runRecordSchema, "The gate timed out"),
      },
    }),
    async (c) => {
      const run = await accept(c, c.req.param("name"), c.req.valid("json"), "gate");
      const record = await awaitVerdict(c.var.service, run, c.req.raw.signal);
      return exactJson(c, describeRecord(record), gateStatus(record));
    },
  )
  .openapi(
    apiRoute("gate", {
      method: "post",
      path: "/v1/evaluations/{name}/runs",
      summary: "Run an evaluation in the background",
      request,
      responses: { 202: json(z.object({ id: z.string() }), "The run is queued") },
    }),
    async (c) => {
      const { id } = await accept(c, c.req.param("name"), c.req.valid("json"), "api");
      return c.json({ id }, 202);
    },
  )
  .openapi(
    apiRoute("gate", {
      method: "post",
      path: "/v1/runs/{id}/cancel",
      summary: "Stop a run; the cases that it has not run count as errored",
      responses: { 202: json(runSchema, "The run is stopping") },
    }),
    async (c) => {
      const { service, caller } = c.var;
      const run = await getRun<ServiceRun["request"]>(service.db, c.req.param("id"));
      if (run.status === "finished") throw new ProofmarkError("conflict", "The run has finished", { hint: "" });
      const reason = new ProofmarkError("interrupted", `The run was cancelled by ${caller.name}`, { hint: "" });
      await (run.status === "queued" ? failRun(service, run, reason) : stopRun(service, run.id, reason));
      return exactJson(c, describeRun(await getRun(service.db, run.id)), 202);
    },
  );
