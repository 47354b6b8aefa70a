import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import { baselineText, toBaseline } from "../../engine/baseline/baseline.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { deleteBaseline, findBaseline, type StoredBaseline, saveBaseline } from "../../storage/sql/tables/baselines.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { resultsOf } from "../../storage/sql/tables/results.ts";
import { getRun } from "../../storage/sql/tables/runs.ts";
import type { Feature } from "../feature.ts";
import { route } from "../http/route.ts";
import { bringsBaseline } from "./read.ts";

const PATH = "/v1/evaluations/:name/baseline";

const baselineSchema = z
  .object({ evaluation: z.string(), run_id: z.string(), created_at: z.iso.datetime(), created_by: z.string() })
  .meta({ id: "Baseline" });

function describe({ evaluation, run_id, created_at, created_by }: StoredBaseline): z.output<typeof baselineSchema> {
  return { evaluation, run_id, created_at: new Date(created_at).toISOString(), created_by };
}

async function requireBaseline(db: Db, name: string): Promise<StoredBaseline> {
  const found = await findBaseline(db, name);
  if (!found) throw new ProofmarkError("not_found", `No run was accepted as the baseline of ${quote(name)}`);
  return found;
}

export const baselines: Feature = {
  routes: [
    route({
      method: "put",
      path: PATH,
      role: "admin",
      summary: "Accept a finished run as the baseline that regression gates compare with",
      body: z.strictObject({ run_id: z.string().regex(/^[\w-]+$/) }),
      responses: { 200: baselineSchema },
      async handle({ c, service: { db }, caller, param, body: { run_id } }) {
        const definition = await getDefinition(db, param("name"));
        if (bringsBaseline(definition)) {
          const hint = "Renew that file with `proofmark baseline accept`, and apply the Definition again.";
          throw new ProofmarkError("conflict", "The Definition was uploaded with a baseline file", { hint });
        }
        const { evaluation, record } = await getRun(db, run_id);
        if (evaluation !== definition.name) {
          throw new ProofmarkError("run_not_acceptable", `Run ${run_id} is a run of ${quote(evaluation)}`);
        }
        const text = baselineText(await toBaseline({ record, results: resultsOf(db, run_id) }));
        return c.json(describe(await saveBaseline(db, { evaluation, run_id, created_by: caller.name }, text)));
      },
    }),
    route({
      method: "get",
      path: PATH,
      role: "read",
      summary: "Say which run was accepted as the baseline",
      responses: { 200: baselineSchema },
      handle: async ({ c, service, param }) => c.json(describe(await requireBaseline(service.db, param("name")))),
    }),
    route({
      method: "delete",
      path: PATH,
      role: "admin",
      summary: "Forget the accepted baseline",
      responses: { 204: null },
      async handle({ c, service: { db }, param }) {
        await deleteBaseline(db, (await requireBaseline(db, param("name"))).evaluation);
        return c.body(null, 204);
      },
    }),
  ],
};
