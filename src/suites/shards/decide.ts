import type { Narrowing, RunRecord, Sovereignty } from "../../core/model/run.ts";
import { plural } from "../../core/util/text.ts";
import { NO_REFERENCE } from "../../engine/baseline/reference.ts";
import { restoreNames } from "../../engine/masking/names.ts";
import { RunTally } from "../../engine/run.ts";
import { gatesFromStored, type StoredGates } from "../../engine/verdict/gates.ts";
import type { Rules } from "../../engine/verdict/rules.ts";
import { restoreLine } from "../../storage/folder/case-file.ts";
import type { Pool } from "./pool.ts";

/** The record that one run of all these results would have had. */
export function decideTogether(pool: Pool, rules: Omit<Rules, "gateway">): RunRecord {
  const records = pool.shards.map(({ record }) => record);
  const candidates = records.flatMap((record) => record.candidates);
  const sovereignty = (model: string): Sovereignty =>
    candidates.find((each) => each.model === model)?.summary.sovereignty ?? "unknown";
  const tally = new RunTally({ ...rules, gateway: { sovereignty } });
  for (const result of pool.results(restoreLine)) tally.add(result);
  const [first] = records as [RunRecord];
  const opened = {
    ...first,
    narrowed: rules.options.narrowed,
    notes: [`Decided over ${plural(records.length, "shard")}: ${records.map(({ id }) => id).join(", ")}.`],
    provenance: { ...first.provenance, extent: undefined },
  };
  return tally.close(opened, Math.max(...records.map((record) => record.durationMs)));
}

/** The rules as the shards stored them; `undefined` when a gate needs a baseline or the user's code. */
export function storedRules(pool: Pool, isWhole: boolean): Omit<Rules, "gateway"> | undefined {
  const records: RunRecord[] = JSON.parse(restoreNames(JSON.stringify(pool.shards.map(({ record }) => record))));
  if (records.some(({ provenance }) => provenance.gates === undefined)) return undefined;
  const gates = gatesFromStored(records.map(({ provenance }) => provenance.gates as StoredGates));
  const candidates = records.flatMap((record) => record.candidates);
  const outcomes = Map.groupBy(
    candidates.flatMap((candidate) => candidate.gates),
    ({ name }) => name,
  );
  for (const [name, own] of outcomes) {
    if (!isWhole && own.every(({ outcome }) => outcome === "set_aside")) gates.filteredOut.add(name);
  }
  const models = new Map(candidates.map(({ name, model }) => [name, model ?? undefined]));
  const gated = [...models].map(([name, model]) => ({ name, model, total: pool.totals.get(name) ?? 0 }));
  return {
    entrants: gated,
    gated,
    gates,
    reference: NO_REFERENCE,
    repeats: pool.trials.size > 1,
    trials: pool.trials.size,
    evaluation: { baseline: records[0]?.baseline },
    options: { narrowed: isWhole ? undefined : unionOf(records) },
  };
}

function unionOf(records: RunRecord[]): Narrowing {
  const lists = (["candidates", "cases", "tags"] as const)
    .filter((key) => records.some(({ narrowed }) => narrowed?.[key]))
    .map((key) => [key, [...new Set(records.flatMap(({ narrowed }) => narrowed?.[key] ?? []))]]);
  return Object.fromEntries(lists);
}
