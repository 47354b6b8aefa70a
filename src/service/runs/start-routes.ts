import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { getRun } from "../../storage/sql/tables/runs.ts";
import { exactJson } from "../http/body.ts";
import { type Call, type Route, route } from "../http/route.ts";
import { acceptRun } from "./accept.ts";
import { describeRun, recordSchema, runSchema } from "./describe.ts";
import { failRun } from "./finish.ts";
import { awaitVerdict, gateStatus } from "./gate.ts";
import { type Run, type RunRequest, runRequestSchema } from "./request.ts";
import { stopRun } from "./stop.ts";

const headers = z.object({
  "Idempotency-Key": z.string().optional().describe("Repeating a request with its key gives the same run."),
});

const body = z.preprocess((sent) => {
  if (!isRecord(sent)) return sent;
  // The number 1.10 is read as 1.1, which may be another version, and one that passes.
  if (typeof sent.subject_version === "number" && !Number.isSafeInteger(sent.subject_version)) {
    throw new ProofmarkError("invalid_value", "subject_version is a number", { hint: "Put it in quotes." });
  }
  // Many clients write a field that is not set as null.
  return Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
}, runRequestSchema);

async function accept({ c, service, caller, param, body }: Call<unknown, RunRequest>, trigger: string): Promise<Run> {
  // Were `?subject_version=v2` ignored, the default version would pass in its name.
  if (Object.keys(c.req.query()).length > 0) {
    const hint = 'Send its fields in a JSON body, such as {"subject_version": "v2"}.';
    throw new ProofmarkError("invalid_request", "This request takes no query", { hint });
  }
  // An older version may have weaker checks, and a pipeline must not be able to choose its own gate.
  if (body.version !== undefined && caller.role !== "admin") {
    const { version: latest } = await getDefinition(service.db, param("name"));
    if (body.version < latest) {
      const reason = `Only an admin token can run version ${body.version} of the Definition, since the latest is ${latest}`;
      throw new ProofmarkError("forbidden", reason, { hint: "Leave the version out." });
    }
  }
  // An empty key, as from an unset variable, would give every later request the first one's verdict.
  const idempotencyKey = c.req.header("idempotency-key") || undefined;
  const run = await acceptRun(service, {
    evaluation: param("name"),
    request: body,
    trigger,
    by: caller.name,
    idempotencyKey,
  });
  c.header("location", `/v1/runs/${run.id}`);
  return run;
}

export const startRoutes: Route[] = [
  route({
    method: "post",
    path: "/v1/evaluations/:name/gate",
    role: "gate",
    summary: "Run an evaluation and answer with its verdict; only a pass is a 200",
    headers,
    body,
    responses: Object.fromEntries([200, 400, 422, 503, 504].map((status) => [status, recordSchema])),
    async handle(call) {
      const record = await awaitVerdict(call.service, await accept(call, "gate"), call.c.req.raw.signal);
      return exactJson(call.c, record, gateStatus(record));
    },
  }),
  route({
    method: "post",
    path: "/v1/evaluations/:name/runs",
    role: "gate",
    summary: "Run an evaluation in the background",
    headers,
    body,
    responses: { 202: z.object({ id: z.string() }) },
    handle: async (call) => call.c.json({ id: (await accept(call, "api")).id }, 202),
  }),
  route({
    method: "post",
    path: "/v1/runs/:id/cancel",
    role: "gate",
    summary: "Stop a run; the cases that it has not run count as errored",
    responses: { 202: runSchema },
    async handle({ c, service, caller, param }) {
      const run = await getRun<Run["request"]>(service.db, param("id"));
      if (run.status === "finished") throw new ProofmarkError("conflict", "The run has finished", { hint: "" });
      const reason = new ProofmarkError("interrupted", `The run was cancelled by ${caller.name}`, { hint: "" });
      await (run.status === "queued" ? failRun(service, run, reason) : stopRun(service, run.id, reason));
      return c.json(describeRun(await getRun(service.db, run.id)), 202);
    },
  }),
];
