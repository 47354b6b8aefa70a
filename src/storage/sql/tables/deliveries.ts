import { v7 as uuidv7 } from "uuid";
import type { Db, Tables } from "../schema.ts";

export type Delivery = Tables["deliveries"];

export async function addDelivery(tx: Db, webhook: string, event: object): Promise<void> {
  const row = { id: uuidv7(), webhook, attempts: 0, due_at: Date.now(), event: JSON.stringify(event) };
  await tx.insertInto("deliveries").values(row).execute();
}

export function dueDeliveries(db: Db): Promise<Delivery[]> {
  return db.selectFrom("deliveries").selectAll().where("due_at", "<=", Date.now()).orderBy("id").limit(100).execute();
}

/** Counts an attempt, and keeps others from making one until `until`. It returns true to only one caller. */
export async function claimDelivery(db: Db, { id, attempts }: Delivery, until: number): Promise<boolean> {
  const query = db.updateTable("deliveries").set({ attempts: attempts + 1, due_at: until });
  const { numUpdatedRows } = await query
    .where("id", "=", id)
    .where("attempts", "=", attempts)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** Ends an attempt. The delivery is tried again at `retryAt`, or deleted if there is none. */
export async function finishDeliveryAttempt(db: Db, id: string, retryAt?: number): Promise<void> {
  const query =
    retryAt === undefined
      ? db.deleteFrom("deliveries").where("id", "=", id)
      : db.updateTable("deliveries").set({ due_at: retryAt }).where("id", "=", id);
  await query.execute();
}
