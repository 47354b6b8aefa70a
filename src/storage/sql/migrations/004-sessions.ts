import { key, type Migration, required } from "./migration.ts";

export const sessions: Migration = async ({ schema }) => {
  await schema
    .createTable("sessions")
    .addColumn("hash", "text", key)
    .addColumn("token_hash", "text", required)
    .addColumn("expires_at", "bigint", required)
    .execute();
};
