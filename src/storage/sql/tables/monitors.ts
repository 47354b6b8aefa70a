import type { Db, Tables } from "../schema.ts";

export type MonitorRow = Tables["monitors"];

export function findMonitor(db: Db, evaluation: string): Promise<MonitorRow | undefined> {
  return db.selectFrom("monitors").selectAll().where("evaluation", "=", evaluation).executeTakeFirst();
}

export async function saveMonitor(tx: Db, row: MonitorRow): Promise<void> {
  await tx
    .insertInto("monitors")
    .values(row)
    .onConflict((conflict) =>
      conflict
        .column("evaluation")
        .doUpdateSet(({ ref }) => ({ scored: ref("excluded.scored"), state: ref("excluded.state") })),
    )
    .execute();
}

/** Every evaluation that has a monitor's data. */
export async function monitoredNames(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom("monitors")
    .select("evaluation")
    .union(db.selectFrom("intakes").select("evaluation"))
    .execute();
  return rows.map(({ evaluation }) => evaluation);
}

export async function deleteMonitor(tx: Db, evaluation: string): Promise<void> {
  for (const table of ["samples", "traces", "observations", "alerts", "intakes", "monitors"] as const) {
    await tx.deleteFrom(table).where("evaluation", "=", evaluation).execute();
  }
}

/** Takes a lease that is free or has run out, or renews one's own. */
export async function takeLease(db: Db, name: string, holder: string, ms: number): Promise<boolean> {
  const now = Date.now();
  const taken = await db
    .insertInto("leases")
    .values({ name, holder, until: now + ms })
    .onConflict((conflict) =>
      conflict
        .column("name")
        .doUpdateSet({ holder, until: now + ms })
        .where(({ or, eb }) => or([eb("leases.holder", "=", holder), eb("leases.until", "<", now)])),
    )
    .returning("name")
    .execute();
  return taken.length > 0;
}

export async function releaseLease(db: Db, name: string, holder: string): Promise<void> {
  await db.deleteFrom("leases").where("name", "=", name).where("holder", "=", holder).execute();
}
