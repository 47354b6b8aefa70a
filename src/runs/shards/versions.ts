import { hashOf } from "../../core/hash.ts";
import type { RunRecord } from "../../core/run.ts";
import type { RunFolder } from "../folder.ts";
import { differingFiles } from "../workspace.ts";

/** Groups the runs of one suite, so that each group holds only runs that could be parts of one run. */
export function groupByVersion(runs: RunFolder[]): RunFolder[][] {
  return [...Map.groupBy(runs, ({ record }) => versionOf(record)).values()].flatMap((alike) => {
    const groups: RunFolder[][] = [];
    for (const run of alike) {
      const group = groups.find((members) => members.every(({ record }) => ranSameCode(record, run.record)));
      if (group) group.push(run);
      else groups.push([run]);
    }
    return groups;
  });
}

function versionOf({ provenance }: RunRecord): string {
  const { evaluationHash, datasetHash, evaluatorHashes, overrides, gitCommit, paramsHash, baselineRun } = provenance;
  return hashOf([evaluationHash, datasetHash, evaluatorHashes, overrides, gitCommit, paramsHash, baselineRun]);
}

function ranSameCode({ provenance: a }: RunRecord, { provenance: b }: RunRecord): boolean {
  const subjects = Object.entries(a.subjectHashes ?? {});
  if (subjects.some(([candidate, hash]) => (b.subjectHashes?.[candidate] ?? hash) !== hash)) return false;
  return !a.workspace || !b.workspace || differingFiles(a.workspace, b.workspace).length === 0;
}
