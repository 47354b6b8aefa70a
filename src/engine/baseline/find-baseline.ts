import { readText } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Baseline } from "../../core/model/baseline.ts";
import { listSome } from "../../core/util/text.ts";
import type { Evaluation } from "../evaluation.ts";
import { checkHashesOf, requireFormerHashes } from "../plan/check-hash.ts";
import type { Plan } from "../plan/plan.ts";
import { rowHash } from "../plan/row-hash.ts";
import { baselineFileName, parseBaseline } from "./baseline.ts";
import { findLosses } from "./losses.ts";
import { checkChanges, checksLeftOut, matchingCandidate } from "./pairing.ts";
import { NO_BASELINE, type RegressionBaseline } from "./regression-baseline.ts";

/**
 * Finds the baseline, and makes sure before any call that there is something to compare with it.
 * `baselineIds` are the cases that a baseline candidate has recordings of.
 */
export async function findRegressionBaseline(
  plan: Plan,
  baselineIds: ReadonlySet<string>,
): Promise<RegressionBaseline> {
  const { evaluation, options, gated, recorded } = plan;
  if (evaluation.baseline !== undefined) {
    if (gated.some(({ name }) => name !== evaluation.baseline)) {
      return { isPaired: ({ id }) => !recorded || baselineIds.has(id) };
    }
    throw new ProofmarkError(
      "nothing_to_compare",
      `"${evaluation.baseline}" is the baseline, and no other candidate runs`,
      {
        hint: "Run another candidate too, or leave `baseline` out to compare with an accepted run.",
      },
    );
  }
  if (options.withoutBaseline) return NO_BASELINE;
  const baseline = await (options.readBaseline ?? readBesideDefinition)(evaluation);
  if (baseline.provenance.hashVersion === undefined) requireFormerHashes();
  const changes = checkChanges(baseline.provenance, checkHashesOf(plan));
  const sides = new Map(
    gated.map(({ name }) => [name, matchingCandidate(name, baseline.candidates) ?? refuseCandidate(name, baseline)]),
  );
  const isPaired: RegressionBaseline["isPaired"] = ({ id, candidate, rowHash: row }, check) => {
    const before = sides.get(candidate)?.cases.get(id);
    return before !== undefined && checksLeftOut(before, row, changes)?.has(check) === false;
  };
  await requirePairs(plan, isPaired, changes.evaluators);
  // A baseline that is missing or damaged in the working tree has accepted nothing.
  const readNewer = async (): Promise<Baseline | undefined> =>
    options.readBaseline && readBesideDefinition(evaluation).catch(() => undefined);
  const losses = await findLosses(plan, baseline, readNewer);
  const judgedBy = baseline.provenance.judgedBy && (await readNewer())?.provenance.judgedBy;
  return { accepted: { baseline, changes, losses, judgedBy: judgedBy ?? baseline.provenance.judgedBy }, isPaired };
}

async function readBesideDefinition({ name, scope: { files } }: Evaluation): Promise<Baseline> {
  const path = baselineFileName(name);
  if (!files.open(path)) {
    throw new ProofmarkError("baseline_missing", `There is no baseline ${files.label(path)} to compare with`);
  }
  return parseBaseline(await readText(files, path), files.label(path));
}

function refuseCandidate(name: string, { candidates }: Baseline): never {
  const known = listSome(candidates.map(({ candidate }) => candidate)) || "none";
  throw new ProofmarkError("baseline_outdated", `The baseline has no candidate "${name}" (it has ${known})`);
}

/** Reads cases until every candidate has one that pairs, which is usually the first. */
async function requirePairs(
  plan: Plan,
  isPaired: RegressionBaseline["isPaired"],
  changed: ReadonlySet<string>,
): Promise<void> {
  const unpaired = new Set(plan.gated);
  for await (const batch of plan.cases()) {
    for (const { testCase, candidate } of batch.flatMap(plan.caseRunsOf)) {
      if (!unpaired.has(candidate)) continue;
      const checks = await plan.checklist.checksFor(testCase);
      const key = { id: testCase.id, candidate: candidate.name, rowHash: rowHash(testCase, checks, plan.recorded) };
      if (checks.some(({ name }) => isPaired(key, name))) unpaired.delete(candidate);
      if (unpaired.size === 0) return;
    }
  }
  const names = changed.size > 0 ? ` (${listSome([...changed])})` : "";
  const reason = `Nothing is left to pair with the baseline: every case of this run is new, edited, or checked only by evaluators whose rubric, judge, code or parameters changed${names}`;
  const hint = plan.options.narrowed ? "Run more cases, or renew the baseline." : "Renew the baseline.";
  throw new ProofmarkError("baseline_outdated", reason, { hint, remedy: { action: "accept_baseline" } });
}
