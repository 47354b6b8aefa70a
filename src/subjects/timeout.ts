import { z } from "zod";
import { MAX_TIMER_MS, parseDuration } from "../core/util/duration.ts";

export const timeoutSchema = z
  .union([z.number().positive(), z.string().refine(parseDuration, "Write it with a unit, like 30s or 5m")])
  .optional();

export function timeoutInMs(timeout: number | string): number {
  return Math.min((typeof timeout === "string" ? parseDuration(timeout) : timeout) ?? 0, MAX_TIMER_MS);
}
