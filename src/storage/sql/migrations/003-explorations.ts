import { key, type Migration, required } from "./migration.ts";

export const explorations: Migration = async ({ schema }) => {
  await schema
    .createTable("explorations")
    .addColumn("id", "text", key)
    .addColumn("name", "text", required)
    .addColumn("status", "text", required)
    .addColumn("sitting", "integer", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("created_by", "text", required)
    .addColumn("record", "text", required)
    .execute();
};
