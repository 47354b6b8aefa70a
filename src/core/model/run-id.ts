import { randomUUID } from "node:crypto";
import { realNow } from "../util/real-time.ts";

/** A new id, which sorts by time and is safe as a folder name and in a URL. */
export function newRunId(suite: string, now = new Date(realNow())): string {
  const time = now
    .toISOString()
    .replace(/[-:.Z]/g, "")
    .replace("T", "-");
  return `${time}-${slugOf(suite)}-${randomUUID().slice(0, 4)}`;
}

/** The part of a run's id that names its suite. Several suites can share one. */
export function slugOf(suite: string): string {
  return suite.replace(/[^\w-]+/g, "-").slice(0, 40);
}

/** The slug in a run's id, or `undefined` if the text is not a run's id. */
export function slugInRunId(id: string): string | undefined {
  return /^\d{8}-\d{9}-(.*)-[\da-f]{4}$/.exec(id)?.[1];
}
