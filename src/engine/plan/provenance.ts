import type { Overrides, Provenance } from "../../core/model/run.ts";
import { VERSION } from "../../core/package.ts";
import { hashOf } from "../../core/util/hash.ts";
import { RUBRIC_VERSION } from "../../evaluators/judges/version.ts";
import { storeGates } from "../verdict/gates.ts";
import { checkHashesOf } from "./check-hash.ts";
import type { VerdictPlan } from "./plan.ts";

const { bun, node } = process.versions;

/** Bun also reports a version of Node.js, the one that it imitates. */
export const SOFTWARE_VERSIONS = { proofmark: VERSION, ...(bun ? { bun } : { node }) };

/** Two runs with the same `definitionHash` and `datasetHash` ask the same questions and score the answers alike. */
export async function provenanceOf(plan: VerdictPlan): Promise<Provenance> {
  const { evaluation, options, checkUsage, judgeModel } = plan;
  const { hashVersion, evaluatorHashes, formerHashes } = checkHashesOf(plan);
  const subjects = plan.candidates.map(({ name, model, subject }) => [name, model, subject?.hash]);
  const rowChecks = checkUsage.rowChecks.copy().digest("hex");
  const overrides = overridesOf(options);
  const judged = checkUsage.judges.size > 0;
  return {
    ...SOFTWARE_VERSIONS,
    evaluationHash: evaluation.hash,
    definitionHash: hashOf([evaluation.hash, evaluatorHashes, rowChecks, subjects, plan.trials, plan.recorded]),
    datasetHash: await evaluation.dataset.hash(),
    hashVersion,
    evaluatorHashes,
    formerHashes,
    judgeModel,
    rubricVersion: judged || judgeModel !== undefined ? RUBRIC_VERSION : undefined,
    subjectVersion: options.subjectVersion,
    authoredBy: evaluation.authoredBy,
    trials: plan.trials,
    overrides,
    gates: options.narrowed && storeGates(plan.gates),
    baselineRun: plan.regressionBaseline.accepted?.baseline.run,
    withoutBaseline: options.withoutBaseline || undefined,
    rescored: options.rescore?.record.id,
  };
}

export function overridesOf({ trials, judgeModel, subjectVersion, recorded }: Overrides): Overrides {
  return { trials, judgeModel, subjectVersion, recorded };
}
