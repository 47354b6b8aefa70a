import type { Migration } from "./migration.ts";

export const sessions: Migration = async ({ schema }) => {
  await schema
    .createTable("sessions")
    .addColumn("hash", "text", (column) => column.notNull().primaryKey())
    .addColumn("token_hash", "text", (column) => column.notNull())
    .addColumn("expires_at", "bigint", (column) => column.notNull())
    .execute();
};
