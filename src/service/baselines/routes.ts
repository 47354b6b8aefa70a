import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import { baselineText, toBaseline } from "../../engine/baseline/baseline.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { deleteBaseline, findBaseline, type StoredBaseline, saveBaseline } from "../../storage/sql/tables/baselines.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { resultsOf } from "../../storage/sql/tables/results.ts";
import { getRun } from "../../storage/sql/tables/runs.ts";
import { apiRoute, createRouter, json } from "../http/route.ts";
import { hasBaselineFile } from "./read.ts";

const baselineSchema = z
  .object({ evaluation: z.string(), run_id: z.string(), created_at: z.iso.datetime(), created_by: z.string() })
  .meta({ id: "Baseline" });

function describeBaseline({
  evaluation,
  run_id,
  created_at,
  created_by,
}: StoredBaseline): z.output<typeof baselineSchema> {
  return { evaluation, run_id, created_at: new Date(created_at).toISOString(), created_by };
}

async function getBaseline(db: Db, name: string): Promise<StoredBaseline> {
  const found = await findBaseline(db, name);
  if (!found) throw new ProofmarkError("not_found", `No run was accepted as the baseline of ${quote(name)}`);
  return found;
}

export const baselineRoutes = createRouter()
  .openapi(
    apiRoute("admin", {
      method: "put",
      path: "/v1/evaluations/{name}/baseline",
      summary: "Accept a finished run as the baseline that regression gates compare with",
      request: { body: json(z.strictObject({ run_id: z.string().regex(/^[\w-]+$/) }), "The run to accept") },
      responses: { 200: json(baselineSchema, "The accepted run") },
    }),
    async (c) => {
      const { db } = c.var.service;
      const { run_id } = c.req.valid("json");
      const definition = await getDefinition(db, c.req.param("name"));
      if (hasBaselineFile(definition)) {
        const hint = "Renew that file, and upload the Definition with it again.";
        throw new ProofmarkError("conflict", "The Definition was uploaded with a baseline file", { hint });
      }
      const { evaluation, record } = await getRun(db, run_id);
      if (evaluation !== definition.name) {
        throw new ProofmarkError("run_not_acceptable", `Run ${run_id} is a run of ${quote(evaluation)}`);
      }
      const text = baselineText(await toBaseline({ record, results: resultsOf(db, run_id) }));
      const saved = await saveBaseline(db, { evaluation, run_id, created_by: c.var.caller.name }, text);
      return c.json(describeBaseline(saved), 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/evaluations/{name}/baseline",
      summary: "Say which run was accepted as the baseline",
      responses: { 200: json(baselineSchema, "The accepted run") },
    }),
    async (c) => c.json(describeBaseline(await getBaseline(c.var.service.db, c.req.param("name"))), 200),
  )
  .openapi(
    apiRoute("admin", {
      method: "delete",
      path: "/v1/evaluations/{name}/baseline",
      summary: "Forget the accepted baseline",
      responses: { 204: { description: "It is forgotten" } },
    }),
    async (c) => {
      const { db } = c.var.service;
      await deleteBaseline(db, (await getBaseline(db, c.req.param("name"))).evaluation);
      return c.body(null, 204);
    },
  );
