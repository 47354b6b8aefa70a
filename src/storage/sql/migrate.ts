import { ProofmarkError } from "../../core/errors.ts";
import type { Database } from "./drivers/database.ts";
import { runs } from "./migrations/001-runs.ts";
import { monitoring } from "./migrations/002-monitoring.ts";
import { explorations } from "./migrations/003-explorations.ts";
import { sessions } from "./migrations/004-sessions.ts";
import type { Migration } from "./migrations/migration.ts";

/** They are applied in this order, and a database records the name of each one that it has had. */
export const MIGRATIONS: Record<string, Migration> = {
  "001-runs": runs,
  "002-monitoring": monitoring,
  "003-explorations": explorations,
  "004-sessions": sessions,
};

/**
 * Applies all missing migrations or none, in one process at a time. Kysely's own migrator promises neither on SQLite.
 */
export async function migrate({ db, columns, lock }: Database, migrations = MIGRATIONS): Promise<void> {
  await db.transaction().execute(async (tx) => {
    await lock(tx, "migrations");
    await tx.schema
      .createTable("migrations")
      .ifNotExists()
      .addColumn("name", "text", (column) => column.primaryKey())
      .execute();
    const applied = (await tx.selectFrom("migrations").select("name").execute()).map(({ name }) => name);
    const unknown = applied.find((name) => !Object.hasOwn(migrations, name));
    if (unknown) {
      const reason = `The database is from a later release: it has the migration ${unknown}`;
      throw new ProofmarkError("cannot_start", reason, { hint: "Upgrade Proofmark, or restore an earlier backup." });
    }
    for (const [name, migration] of Object.entries(migrations)) {
      if (applied.includes(name)) continue;
      await migration(tx, columns);
      await tx.insertInto("migrations").values({ name }).execute();
    }
  });
}
