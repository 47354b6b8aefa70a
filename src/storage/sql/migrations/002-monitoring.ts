import { key, type Migration, required } from "./migration.ts";

export const monitoring: Migration = async ({ schema }) => {
  const statements = [
    schema
      .createTable("intakes")
      .addColumn("evaluation", "text", key)
      .addColumn("received", "bigint", required)
      .addColumn("heard_at", "bigint", required),
    schema
      .createTable("samples")
      .addColumn("evaluation", "text", required)
      .addColumn("position", "bigint", required)
      .addColumn("source", "text", required)
      .addColumn("key", "text")
      .addColumn("time", "bigint", required)
      .addColumn("received_at", "bigint", required)
      .addColumn("body", "text", required)
      .addPrimaryKeyConstraint("samples_key", ["evaluation", "position"]),
    schema.createIndex("samples_by_key").on("samples").columns(["evaluation", "source", "key"]).unique(),
    schema.createIndex("samples_by_time").on("samples").columns(["evaluation", "time"]),
    schema
      .createTable("traces")
      .addColumn("evaluation", "text", required)
      .addColumn("id", "text", required)
      .addColumn("due_at", "bigint")
      .addColumn("position", "bigint")
      .addColumn("received_at", "bigint", required)
      .addColumn("spans", "text", required)
      .addPrimaryKeyConstraint("traces_key", ["evaluation", "id"]),
    schema.createIndex("traces_by_due").on("traces").columns(["evaluation", "due_at", "received_at"]),
    schema
      .createTable("monitors")
      .addColumn("evaluation", "text", key)
      .addColumn("scored", "bigint", required)
      .addColumn("state", "text", required),
    schema
      .createTable("leases")
      .addColumn("name", "text", key)
      .addColumn("holder", "text", required)
      .addColumn("until", "bigint", required),
    schema
      .createTable("observations")
      .addColumn("evaluation", "text", required)
      .addColumn("last_sample", "bigint", required)
      .addColumn("earliest", "bigint", required)
      .addColumn("latest", "bigint", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("body", "text", required)
      .addPrimaryKeyConstraint("observations_key", ["evaluation", "last_sample"]),
    schema
      .createTable("alerts")
      .addColumn("id", "text", key)
      .addColumn("evaluation", "text", required)
      .addColumn("kind", "text", required)
      .addColumn("status", "text", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("acknowledged_at", "bigint")
      .addColumn("acknowledged_by", "text")
      .addColumn("body", "text", required)
      .addColumn("examples", "text"),
    schema.createIndex("alerts_by_evaluation").on("alerts").columns(["evaluation", "id"]),
    schema
      .createTable("deliveries")
      .addColumn("id", "text", key)
      .addColumn("webhook", "text", required)
      .addColumn("attempts", "integer", required)
      .addColumn("due_at", "bigint", required)
      .addColumn("event", "text", required),
  ];
  for (const statement of statements) await statement.execute();
};
