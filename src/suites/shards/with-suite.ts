// A regression gate needs its baseline, and a user's own metric its code, so their shards are decided in the process
// that has loaded the suite.
import { ProofmarkError, type StoredError, storeError, toProofmarkError } from "../../core/errors.ts";
import type { CandidateRecord, RunRecord } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { recordJson } from "../../engine/masking/names.ts";
import { type Plan, planRun } from "../../engine/plan/plan.ts";
import { provenanceOf } from "../../engine/plan/provenance.ts";
import { baselineAt } from "../../storage/folder/baseline-file.ts";
import { readRun } from "../../storage/folder/folder.ts";
import type { SuiteSource } from "../run-suite.ts";
import { workspaceOf } from "../workspace.ts";
import { decideTogether } from "./decide.ts";
import { Pool } from "./pool.ts";

/** The verdict over the whole suite, what the shards lack of it, or why the suite is of no use. */
export type SuiteAnswer = { record: RunRecord } | { missing: string } | { error: StoredError };

/** Planning asks each judge for its gateway and calls none, so the job that reports needs no key. */
const UNUSED_GATEWAYS = { default: { base_url: "http://127.0.0.1" } };

export async function decideWithSuite(
  folders: string[],
  source: SuiteSource,
  signal?: AbortSignal,
): Promise<SuiteAnswer> {
  try {
    const pool = new Pool(folders.map(readRun));
    const plan = await planWhole(await source.load(), pool, signal);
    const missing = pool.describeMissing({
      results: Object.fromEntries(plan.entrants.map(({ name, total }) => [name, total])),
      leftOut: await idsOf(plan),
    });
    return missing ? { missing } : { record: JSON.parse(recordJson(decideTogether(pool, plan))) };
  } catch (error) {
    return { error: storeError(toProofmarkError(error)) };
  }
}

/** Plans the suite as a rescore, which sets up no subject. */
async function planWhole(evaluation: Evaluation, { shards }: Pool, signal?: AbortSignal): Promise<Plan> {
  const records = shards.map(({ record }) => record);
  const [first] = records as [RunRecord];
  const { overrides, baselineRef, withoutBaseline } = first.provenance;
  const ran = records.flatMap(({ candidates }) => candidates);
  const candidates = [...evaluation.candidates, ...ran] as CandidateRecord[];
  const scope = { ...evaluation.scope, config: { ...evaluation.scope.config, gateways: UNUSED_GATEWAYS } };
  const plan = await planRun(
    { ...evaluation, scope },
    {
      ...overrides,
      signal,
      rescore: { record: { ...first, candidates }, find: () => undefined },
      readBaseline: baselineRef === undefined ? undefined : baselineAt(baselineRef),
      withoutBaseline: withoutBaseline === true,
    },
  );
  await requireSameSuite(plan, first);
  return plan;
}

async function requireSameSuite(plan: Plan, { provenance: then }: RunRecord): Promise<void> {
  const now = await provenanceOf(plan);
  const { commit = then.gitCommit } = workspaceOf(plan.evaluation, []);
  const facts: [what: string, then: unknown, now: unknown][] = [
    ["commit", then.gitCommit ?? commit, commit],
    ["dataset", then.datasetHash, now.datasetHash],
    ["Definition", [then.evaluationHash, then.evaluatorHashes], [now.evaluationHash, now.evaluatorHashes]],
    ["baseline", then.baselineRun, now.baselineRun],
  ];
  const changed = facts.find(([, before, after]) => hashOf(before) !== hashOf(after));
  if (changed) throw new ProofmarkError("run_changed", `The ${changed[0]} is not the one that they ran`, { hint: "" });
}

async function idsOf(plan: Plan): Promise<string[]> {
  const ids = new Set<string>();
  for await (const batch of plan.cases()) for (const { id } of batch) ids.add(id);
  return [...ids];
}
