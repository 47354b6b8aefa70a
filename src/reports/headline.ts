import type { RunRecord } from "../core/run.ts";
import { HEADLINES } from "./sentences.ts";

/** What a verdict means, in a few words. A run that someone stopped is not blamed on the infrastructure. */
export function headlineOf(
  { classification, reasons }: Pick<RunRecord, "classification" | "reasons">,
  headlines = HEADLINES,
): string {
  const isCancelled = classification === "harness_error" && reasons.some(({ code }) => code === "interrupted");
  return isCancelled ? "the run was cancelled before it finished" : headlines[classification];
}
