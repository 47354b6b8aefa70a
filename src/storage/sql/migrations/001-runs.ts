import { key, type Migration, required } from "./migration.ts";

export const runs: Migration = async ({ schema }, { bytes }) => {
  const statements = [
    schema
      .createTable("tokens")
      .addColumn("hash", "text", key)
      .addColumn("name", "text", required)
      .addColumn("role", "text", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("revoked_at", "bigint"),
    schema
      .createTable("files")
      .addColumn("evaluation", "text", required)
      .addColumn("hash", "text", required)
      .addColumn("content", bytes, required)
      .addPrimaryKeyConstraint("files_key", ["evaluation", "hash"]),
    schema
      .createTable("definitions")
      .addColumn("name", "text", required)
      .addColumn("version", "integer", required)
      .addColumn("hash", "text", required)
      .addColumn("manifest", "text", required)
      .addColumn("outline", "text", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("created_by", "text", required)
      .addPrimaryKeyConstraint("definitions_key", ["name", "version"]),
    schema
      .createTable("baselines")
      .addColumn("evaluation", "text", key)
      .addColumn("run_id", "text", required)
      .addColumn("hash", "text", required)
      .addColumn("created_at", "bigint", required)
      .addColumn("created_by", "text", required),
    schema
      .createTable("runs")
      .addColumn("id", "text", key)
      .addColumn("evaluation", "text", required)
      .addColumn("version", "integer", required)
      .addColumn("trigger", "text", required)
      .addColumn("status", "text", required)
      .addColumn("classification", "text")
      .addColumn("stop", "text")
      .addColumn("total", "integer", required)
      .addColumn("batch_size", "integer", required)
      .addColumn("idempotency_key", "text", (column) => column.unique())
      .addColumn("deadline", "bigint")
      .addColumn("created_at", "bigint", required)
      .addColumn("created_by", "text", required)
      .addColumn("request", "text", required)
      .addColumn("record", "text", required),
    schema.createIndex("runs_by_evaluation").on("runs").columns(["evaluation", "id"]),
    schema.createIndex("runs_by_status").on("runs").columns(["status", "trigger"]),
    schema
      .createTable("batches")
      .addColumn("run_id", "text", required)
      .addColumn("number", "integer", required)
      .addColumn("facts", "text")
      .addPrimaryKeyConstraint("batches_key", ["run_id", "number"]),
    schema
      .createTable("results")
      .addColumn("run_id", "text", required)
      .addColumn("position", "integer", required)
      .addColumn("case_key", "text", required)
      .addColumn("candidate", "text", required)
      .addColumn("status", "text", required)
      .addColumn("body", "text", required)
      .addPrimaryKeyConstraint("results_key", ["run_id", "position"]),
    schema.createIndex("results_by_status").on("results").columns(["run_id", "status", "position"]),
    schema.createIndex("results_by_case").on("results").columns(["run_id", "case_key", "position"]),
    schema
      .createTable("jobs")
      .addColumn("id", "text", key)
      .addColumn("lane", "text", required)
      .addColumn("kind", "text", required)
      .addColumn("key", "text", required)
      .addColumn("data", "text", required)
      .addColumn("attempts", "integer", required)
      .addColumn("due_at", "bigint", required),
  ];
  for (const statement of statements) await statement.execute();
};
