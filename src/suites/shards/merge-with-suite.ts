// Most shards are merged from what they stored. But a regression gate needs its baseline, and a user's own metric needs
// its code, so such shards are merged in a process that has loaded the suite.
import { ProofmarkError, type StoredError, storeError, toProofmarkError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import { type Evaluation, planVerdict, provenanceOf, type VerdictPlan } from "../../engine/index.ts";
import { recordJson } from "../../engine/masking/names.ts";
import { baselineAt } from "../../storage/folder/baseline-file.ts";
import { readRun } from "../../storage/folder/folder.ts";
import type { SuiteSource } from "../run-suite.ts";
import { readWorkspace } from "../workspace.ts";
import { mergeShards } from "./merge.ts";
import { ShardResults } from "./shard-results.ts";

/** The verdict over the whole suite, what the shards lack of it, or why the suite cannot decide them. */
export type MergedShards = { record: RunRecord } | { missing: string } | { error: StoredError };

export async function mergeWithSuite(
  folders: string[],
  source: SuiteSource,
  signal?: AbortSignal,
): Promise<MergedShards> {
  try {
    const results = new ShardResults(folders.map(readRun));
    const plan = await planWhole(await source.load(), results, signal);
    const missing = results.describeMissing({
      results: Object.fromEntries(plan.candidates.map(({ name, total }) => [name, total])),
      leftOut: await caseIds(plan),
    });
    return missing ? { missing } : { record: JSON.parse(recordJson(mergeShards(results, plan))) };
  } catch (error) {
    return { error: storeError(toProofmarkError(error)) };
  }
}

/** Plans the whole suite, only for its gates and totals. That needs no key, and sets up no subject. */
async function planWhole(evaluation: Evaluation, { shards }: ShardResults, signal?: AbortSignal): Promise<VerdictPlan> {
  const records = shards.map(({ record }) => record);
  const [first] = records as [RunRecord];
  const { overrides, baselineRef, withoutBaseline } = first.provenance;
  const candidates = [...evaluation.candidates, ...records.flatMap((record) => record.candidates)];
  const plan = await planVerdict(evaluation, candidates, {
    ...overrides,
    signal,
    readBaseline: baselineRef === undefined ? undefined : baselineAt(baselineRef),
    withoutBaseline: withoutBaseline === true,
  });
  await requireSameSuite(plan, first);
  return plan;
}

async function requireSameSuite(plan: VerdictPlan, { provenance: stored }: RunRecord): Promise<void> {
  const now = await provenanceOf(plan);
  const { commit = stored.gitCommit } = readWorkspace(plan.evaluation, []);
  const facts: [what: string, stored: unknown, now: unknown][] = [
    ["commit", stored.gitCommit ?? commit, commit],
    ["dataset", stored.datasetHash, now.datasetHash],
    ["Definition", [stored.evaluationHash, stored.evaluatorHashes], [now.evaluationHash, now.evaluatorHashes]],
    ["baseline", stored.baselineRun, now.baselineRun],
  ];
  const changed = facts.find(([, before, after]) => hashOf(before) !== hashOf(after));
  if (changed) throw new ProofmarkError("run_changed", `The ${changed[0]} is not the one that they ran`, { hint: "" });
}

async function caseIds(plan: VerdictPlan): Promise<string[]> {
  const ids = new Set<string>();
  for await (const batch of plan.cases()) for (const { id } of batch) ids.add(id);
  return [...ids];
}
