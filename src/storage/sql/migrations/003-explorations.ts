import type { Migration } from "./migration.ts";

export const explorations: Migration = async ({ schema }) => {
  await schema
    .createTable("explorations")
    .addColumn("id", "text", (column) => column.notNull().primaryKey())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("status", "text", (column) => column.notNull())
    .addColumn("sitting", "integer", (column) => column.notNull())
    .addColumn("created_at", "bigint", (column) => column.notNull())
    .addColumn("created_by", "text", (column) => column.notNull())
    .addColumn("record", "text", (column) => column.notNull())
    .execute();
};
