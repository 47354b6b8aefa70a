export * from "../core/config/monitor-schema.ts"; // Until the callers have moved.
