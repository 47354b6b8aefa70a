import type { JudgedBy, Provenance } from "../../core/model/run.ts";
import { VERSION } from "../../core/package.ts";
import { hashOf } from "../../core/util/hash.ts";
import { RUBRIC_VERSION } from "../../evaluators/judges/version.ts";
import { storeGates } from "../verdict/gates.ts";
import { hashOfCheck } from "./check-hash.ts";
import type { Overrides } from "./options.ts";
import type { Plan } from "./plan.ts";

const { bun, node } = process.versions;

/** Bun also reports a version of Node.js, the one that it imitates. */
export const VERSIONS = { proofmark: VERSION, ...(bun ? { bun } : { node }) };

/** What a run rests on. Two runs with the same `definitionHash` and `datasetHash` ask and score the same. */
export async function provenanceOf(plan: Plan): Promise<Provenance> {
  const { evaluation, options, survey, judgeModel } = plan;
  const { evaluatorHashes, formerHashes } = checkHashesOf(plan);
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
    formerHashes,
    judgeModel,
    rubricVersion: judged || judgeModel !== undefined ? RUBRIC_VERSION : undefined,
    subjectVersion: options.subjectVersion,
    authoredBy: evaluation.authoredBy,
    trials: plan.trials,
    overrides,
    gates: options.narrowed && storeGates(plan.gates),
    baselineRun: plan.reference.accepted?.baseline.run,
    withoutBaseline: options.withoutBaseline || undefined,
    rescored: options.rescore?.record.id,
  };
}

export function overridesOf({ trials, judgeModel, subjectVersion, recorded }: Overrides): Overrides {
  return { trials, judgeModel, subjectVersion, recorded };
}

/** What tells whether two runs had the same evaluators. Both are by the evaluator's name. */
export interface CheckHashes {
  evaluatorHashes?: Record<string, string>;
  /** For the evaluators with the user's code, what the first release would have stored. */
  formerHashes?: Record<string, string>;
  /** Known only once a run has finished. */
  judgedBy?: JudgedBy;
}

type Checks = Pick<Plan, "checklist" | "judgeModel"> & { survey: Pick<Plan["survey"], "judges"> };

/** Each changes whenever the scores of one of the suite's evaluators could. */
export function checkHashesOf({ checklist, survey, judgeModel }: Checks): CheckHashes {
  const hashes = checklist.suite.map(({ name, check, spec }) => {
    const judge = survey.judges.has(name) ? [judgeModel, RUBRIC_VERSION] : undefined;
    const basis = [spec.kind, spec.not, spec.params, spec.columns, judge];
    return { name, ...hashOfCheck(check ?? { spec, basis, hash: () => hashOf(basis) }) };
  });
  const formers = hashes.flatMap(({ name, former }) => (former ? [[name, former]] : []));
  return {
    evaluatorHashes: Object.fromEntries(hashes.map(({ name, hash }) => [name, hash])),
    formerHashes: formers.length > 0 ? Object.fromEntries(formers) : undefined,
  };
}
