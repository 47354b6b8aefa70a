import type { Classification, RunRecord } from "../core/model/run.ts";
import { HEADLINES } from "./sentences.ts";

/** The reasons that the headline of their classification would misdescribe. */
const BY_REASON: [Classification, code: string, headline: string][] = [
  ["harness_error", "interrupted", "the run was cancelled before it finished"],
  ["inconclusive", "baseline_reduced", "a part of the baseline is no longer measured in the same way"],
  ["inconclusive", "judge_follows_position", "the judge's verdicts follow the order of the answers"],
];

/** What a verdict means, in a few words. */
export function headlineOf(
  { classification, reasons }: Pick<RunRecord, "classification" | "reasons">,
  headlines = HEADLINES,
): string {
  const own = BY_REASON.find(([kind, code]) => kind === classification && reasons.some((each) => each.code === code));
  return own?.[2] ?? headlines[classification];
}
