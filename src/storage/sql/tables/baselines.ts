import type { Db, Tables } from "../schema.ts";
import { putFile } from "./files.ts";

export type StoredBaseline = Tables["baselines"];

export function findBaseline(db: Db, evaluation: string): Promise<StoredBaseline | undefined> {
  return db.selectFrom("baselines").selectAll().where("evaluation", "=", evaluation).executeTakeFirst();
}

/** The one that it replaces stays among the files, for the runs that were accepted under it. */
export function saveBaseline(
  db: Db,
  fields: Pick<StoredBaseline, "evaluation" | "run_id" | "created_by">,
  text: string,
): Promise<StoredBaseline> {
  return db.transaction().execute(async (tx) => {
    const row = { ...fields, hash: await putFile(tx, fields.evaluation, Buffer.from(text)), created_at: Date.now() };
    await tx
      .insertInto("baselines")
      .values(row)
      .onConflict((conflict) => conflict.column("evaluation").doUpdateSet(row))
      .execute();
    return row;
  });
}

export async function deleteBaseline(db: Db, evaluation: string): Promise<void> {
  await db.deleteFrom("baselines").where("evaluation", "=", evaluation).execute();
}
