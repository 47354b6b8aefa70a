import { ProofmarkError } from "../../../core/errors.ts";
import { type Alert, alertSchema, iso } from "../../../core/model/alert.ts";
import { quote } from "../../../core/util/text.ts";
import type { Db, Tables } from "../schema.ts";

export interface AlertFilter {
  evaluation?: string;
  status?: Alert["status"] | "unresolved";
  kind?: Alert["kind"];
  /** The id of the previous page's last alert. */
  before?: string;
  limit: number;
}

/** An alert that is stored already keeps its examples and its acknowledgement. */
export async function saveAlert(tx: Db, { examples, ...alert }: Alert): Promise<void> {
  const { id, evaluation, kind, status } = alert;
  const changes = { body: JSON.stringify(alert), ...(status === "resolved" && { status }) };
  await tx
    .insertInto("alerts")
    .values({ id, evaluation, kind, status, created_at: Date.now(), examples: JSON.stringify(examples), ...changes })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(changes))
    .execute();
}

/** Newest first. */
export async function listAlerts(db: Db, { evaluation, status, kind, before, limit }: AlertFilter): Promise<Alert[]> {
  let query = db.selectFrom("alerts").selectAll();
  if (evaluation !== undefined) query = query.where("evaluation", "=", evaluation);
  if (kind) query = query.where("kind", "=", kind);
  if (status) {
    query = status === "unresolved" ? query.where("status", "!=", "resolved") : query.where("status", "=", status);
  }
  if (before) query = query.where("id", "<", before);
  return (await query.orderBy("id", "desc").limit(limit).execute()).map(fromRow);
}

export async function getAlert(db: Db, id: string): Promise<Alert> {
  const row = await db.selectFrom("alerts").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw new ProofmarkError("not_found", `There is no alert ${quote(id)}`, { hint: "Check the id." });
  return fromRow(row);
}

/** Only the first acknowledgement is recorded, and a resolved alert stays resolved. */
export async function acknowledgeAlert(db: Db, id: string, by: string): Promise<Alert> {
  const changes = { status: "acknowledged" as const, acknowledged_at: Date.now(), acknowledged_by: by };
  await db.updateTable("alerts").set(changes).where("id", "=", id).where("status", "=", "open").execute();
  return getAlert(db, id);
}

export async function forgetExamples(db: Db, evaluation: string, time: number): Promise<void> {
  const old = db
    .updateTable("alerts")
    .set({ examples: null })
    .where("evaluation", "=", evaluation)
    .where("created_at", "<", time);
  await old.where("examples", "is not", null).execute();
}

export async function deleteOldAlerts(db: Db, time: number): Promise<void> {
  await db.deleteFrom("alerts").where("status", "=", "resolved").where("created_at", "<", time).execute();
}

function fromRow({ body, examples, status, acknowledged_at, acknowledged_by }: Tables["alerts"]): Alert {
  const acknowledged = { acknowledged_at: acknowledged_at === null ? null : iso(acknowledged_at), acknowledged_by };
  return alertSchema.parse({ ...JSON.parse(body), status, ...acknowledged, examples: JSON.parse(examples ?? "[]") });
}
