import { isRecord } from "../../core/config/validate.ts";
import { locate } from "../../core/config/yaml.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { parseCheckSpec } from "../../evaluators/entry.ts";
import { rowEvaluatorEntries } from "./checklist.ts";
import type { Plan } from "./plan.ts";

/**
 * The hash that the first release gave a plan's dataset. Where an inline row's check had a number for a text, that
 * release wrote the text back into the first row with that check, and hashed the rows afterwards. This does the same,
 * which changes nothing about what the checks do.
 */
export async function formerDatasetHash(plan: Plan): Promise<string> {
  const seen = new Set<string>();
  for await (const batch of plan.cases()) {
    for (const entry of batch.flatMap(rowEvaluatorEntries).flatMap(({ entries }) => entries)) {
      if (!isRecord(entry) || !locate(entry)) continue;
      const key = toJson(entry);
      if (!seen.has(key)) Object.assign(entry, parseCheckSpec(entry).asWritten());
      seen.add(key);
    }
  }
  return plan.evaluation.dataset.hash();
}
