import { version } from "../../package.json";
import { hashOf } from "../core/hash.ts";
import type { Provenance } from "../core/run.ts";
import { RUBRIC_VERSION } from "../evaluators/judges/version.ts";
import { storeGates } from "./gates.ts";
import type { Overrides } from "./options.ts";
import type { Plan } from "./plan.ts";

export const VERSIONS = { proofmark: version, bun: Bun.version };

/** What a run rests on. Two runs with the same `definitionHash` and `datasetHash` ask and score the same. */
export async function provenanceOf(plan: Plan): Promise<Provenance> {
  const { evaluation, options, survey, judgeModel } = plan;
  const evaluatorHashes = evaluatorHashesOf(plan);
  const subjects = plan.entrants.map(({ name, model, subject }) => [name, model, subject?.hash]);
  const rowChecks = survey.rowChecks.copy().digest("hex");
  const overrides = overridesOf(options);
  const judged = survey.judges.size > 0;
  return {
    ...VERSIONS,
    evaluationHash: evaluation.hash,
    definitionHash: hashOf([evaluation.hash, evaluatorHashes, rowChecks, subjects, plan.trials, plan.recorded]),
    datasetHash: await evaluation.dataset.hash(),
    evaluatorHashes,
    judgeModel,
    rubricVersion: judged || judgeModel !== undefined ? RUBRIC_VERSION : undefined,
    subjectVersion: options.subjectVersion,
    authoredBy: evaluation.authoredBy,
    trials: plan.trials,
    overrides,
    gates: options.narrowed && storeGates(plan.gates),
    baselineRun: plan.reference.accepted?.baseline.run,
    baselineLosses: plan.reference.accepted?.losses.length ? plan.reference.accepted.losses : undefined,
    withoutBaseline: options.withoutBaseline || undefined,
    rescored: options.rescore?.record.id,
  };
}

export function overridesOf({ trials, judgeModel, subjectVersion, recorded }: Overrides): Overrides {
  return { trials, judgeModel, subjectVersion, recorded };
}

/** What tells whether two runs had the same evaluators. */
export type CheckHashes = Pick<Provenance, "evaluatorHashes">;

export function checkHashesOf(plan: Plan): CheckHashes {
  return { evaluatorHashes: evaluatorHashesOf(plan) };
}

/** By name: changes whenever the scores of one of the suite's evaluators could. */
export function evaluatorHashesOf({
  checklist,
  survey,
  judgeModel,
}: Pick<Plan, "checklist" | "judgeModel"> & { survey: Pick<Plan["survey"], "judges"> }): Record<string, string> {
  return Object.fromEntries(
    checklist.suite.map(({ name, check, spec }) => {
      const judge = survey.judges.has(name) ? [judgeModel, RUBRIC_VERSION] : undefined;
      return [name, check?.hash() ?? hashOf([spec.kind, spec.not, spec.params, spec.columns, judge])];
    }),
  );
}
