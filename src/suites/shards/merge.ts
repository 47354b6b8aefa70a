import type { Narrowing, RunRecord, Sovereignty } from "../../core/model/run.ts";
import { plural } from "../../core/util/text.ts";
import { NO_BASELINE } from "../../engine/baseline/regression-baseline.ts";
import { gatesFromStored, RunTally, type StoredGates, type VerdictRules } from "../../engine/index.ts";
import { restoreNames } from "../../engine/masking/names.ts";
import { parseUnmaskedResult } from "../../storage/records.ts";
import type { ShardResults } from "./shard-results.ts";

/** The record that one run of all these results would have had. */
export function mergeShards(results: ShardResults, rules: Omit<VerdictRules, "gateway">): RunRecord {
  const records = results.shards.map(({ record }) => record);
  const candidates = records.flatMap((record) => record.candidates);
  const sovereignty = (model: string): Sovereignty =>
    candidates.find((each) => each.model === model)?.summary.sovereignty ?? "unknown";
  const tally = new RunTally({ ...rules, gateway: { sovereignty } });
  for (const result of results.read(parseUnmaskedResult)) tally.add(result);
  const [first] = records as [RunRecord];
  const opened = {
    ...first,
    narrowed: rules.options.narrowed,
    notes: [`Decided over ${plural(records.length, "shard")}: ${records.map(({ id }) => id).join(", ")}.`],
    provenance: { ...first.provenance, extent: undefined },
  };
  return tally.close(opened, Math.max(...records.map((record) => record.durationMs)));
}

/** The rules as the shards stored them. Returns `undefined` if a gate needs a baseline or the user's code. */
export function storedRules(results: ShardResults, isWhole: boolean): Omit<VerdictRules, "gateway"> | undefined {
  const records: RunRecord[] = JSON.parse(restoreNames(JSON.stringify(results.shards.map(({ record }) => record))));
  if (records.some(({ provenance }) => provenance.gates === undefined)) return undefined;
  const gates = gatesFromStored(records.map(({ provenance }) => provenance.gates as StoredGates));
  const candidates = records.flatMap((record) => record.candidates);
  const gatesByName = Map.groupBy(
    candidates.flatMap((candidate) => candidate.gates),
    ({ name }) => name,
  );
  // A gate on cases that none of these shards ran stays set aside.
  for (const [name, inEachShard] of gatesByName) {
    if (!isWhole && inEachShard.every(({ outcome }) => outcome === "set_aside")) gates.filteredOut.add(name);
  }
  const models = new Map(candidates.map(({ name, model }) => [name, model ?? undefined]));
  const gated = [...models].map(([name, model]) => ({ name, model, total: results.totals.get(name) ?? 0 }));
  return {
    candidates: gated,
    gated,
    gates,
    regressionBaseline: NO_BASELINE,
    hasSeveralTrials: results.trials.size > 1,
    trials: results.trials.size,
    evaluation: { baseline: records[0]?.baseline },
    options: { narrowed: isWhole ? undefined : combinedFilters(records) },
  };
}

function combinedFilters(records: RunRecord[]): Narrowing {
  const lists = (["candidates", "cases", "tags"] as const)
    .filter((key) => records.some(({ narrowed }) => narrowed?.[key]))
    .map((key) => [key, [...new Set(records.flatMap(({ narrowed }) => narrowed?.[key] ?? []))]]);
  return Object.fromEntries(lists);
}
