import { ProofmarkError } from "../../../core/errors.ts";
import { quote } from "../../../core/util/text.ts";
import type { Db, Tables } from "../schema.ts";

export type ExplorationRow = Tables["explorations"];

export async function insertExploration(db: Db, row: ExplorationRow): Promise<void> {
  await db.insertInto("explorations").values(row).execute();
}

export function findExplorationRow(db: Db, id: string): Promise<ExplorationRow | undefined> {
  return db.selectFrom("explorations").selectAll().where("id", "=", id).executeTakeFirst();
}

export async function getExploration(db: Db, id: string): Promise<ExplorationRow> {
  const row = await findExplorationRow(db, id);
  if (!row) throw new ProofmarkError("not_found", `There is no exploration ${quote(id)}`, { hint: "Check the id." });
  return row;
}

/** Newest first: ids sort by time. */
export function listExplorations(
  db: Db,
  { before, limit }: { before?: string; limit: number },
): Promise<ExplorationRow[]> {
  const query = db.selectFrom("explorations").selectAll().orderBy("id", "desc").limit(limit);
  return (before ? query.where("id", "<", before) : query).execute();
}

/** It changes nothing, and returns false, if the exploration was resumed or cancelled since `row` was read. */
export async function updateExploration(
  db: Db,
  row: ExplorationRow,
  change: Partial<ExplorationRow>,
): Promise<boolean> {
  const query = db.updateTable("explorations").set(change).where("id", "=", row.id).where("sitting", "=", row.sitting);
  return (await query.returning("id").executeTakeFirst()) !== undefined;
}

export async function countRunningExplorations(db: Db): Promise<number> {
  return (await db.selectFrom("explorations").select("id").where("status", "=", "running").execute()).length;
}

export async function deleteOldExplorations(db: Db, time: number): Promise<void> {
  await db.deleteFrom("explorations").where("created_at", "<", time).where("status", "!=", "running").execute();
}
