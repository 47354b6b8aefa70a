import { ProofmarkError } from "../../core/errors.ts";
import type { Database } from "./drivers/dialect.ts";
import { MIGRATIONS } from "./migrations/index.ts";

/** All or nothing, and one process at a time. Kysely's own migrator promises neither on SQLite. */
export async function migrate({ db, columns, lock }: Database, migrations = MIGRATIONS): Promise<void> {
  await db.transaction().execute(async (tx) => {
    await lock(tx, "migrations");
    await tx.schema
      .createTable("migrations")
      .ifNotExists()
      .addColumn("name", "text", (column) => column.primaryKey())
      .execute();
    const applied = (await tx.selectFrom("migrations").select("name").execute()).map(({ name }) => name);
    const foreign = applied.find((name) => !Object.hasOwn(migrations, name));
    if (foreign) {
      const reason = `The database is from a later release: it has the migration ${foreign}`;
      throw new ProofmarkError("cannot_start", reason, { hint: "Upgrade Proofmark, or restore an earlier backup." });
    }
    for (const [name, migration] of Object.entries(migrations)) {
      if (applied.includes(name)) continue;
      await migration(tx, columns);
      await tx.insertInto("migrations").values({ name }).execute();
    }
  });
}
