import type { Provenance } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import { listSome } from "../../core/util/text.ts";
import type { RunFolder } from "../../storage/folder/folder.ts";
import { differingSettings } from "../subject-settings.ts";
import { differingFiles } from "../workspace.ts";

/** Two runs are of the same version of a suite only if these facts match. */
const MUST_MATCH: [fact: keyof Provenance, what: string][] = [
  ["gitCommit", "the commit"],
  ["evaluationHash", "the Definition"],
  ["datasetHash", "the dataset"],
  ["evaluatorHashes", "the evaluators"],
  ["overrides", "the flags"],
  ["paramsHash", "the params in proofmark.yaml"],
  ["baselineRun", "the baseline"],
];

/** Groups the runs of one suite, so that each group holds only runs that could be parts of one run. */
export function groupByVersion(runs: RunFolder[]): RunFolder[][] {
  const hashOfFacts = ({ record }: RunFolder): string => hashOf(MUST_MATCH.map(([fact]) => record.provenance[fact]));
  return [...Map.groupBy(runs, hashOfFacts).values()].flatMap((alike) => {
    const groups: RunFolder[][] = [];
    for (const run of alike) {
      const group = groups.find((members) => members.every((member) => !subjectDifference(member, run)));
      if (group) group.push(run);
      else groups.push([run]);
    }
    return groups;
  });
}

/** What keeps two runs from being parts of one run, if anything does. */
export function differenceBetween(a: RunFolder, b: RunFolder): string | undefined {
  const [first, second] = [a.record.provenance, b.record.provenance];
  return MUST_MATCH.find(([fact]) => hashOf(first[fact]) !== hashOf(second[fact]))?.[1] ?? subjectDifference(a, b);
}

function subjectDifference(first: RunFolder, second: RunFolder): string | undefined {
  const [a, b] = [first.record.provenance, second.record.provenance];
  const subjects = Object.entries(a.subjectHashes ?? {});
  if (subjects.some(([candidate, hash]) => (b.subjectHashes?.[candidate] ?? hash) !== hash)) return "the subject";
  const settings = differingSettings(a, b);
  if (settings.length > 0) return `the subject's ${listSome(settings)}`;
  const files = a.workspace && b.workspace ? differingFiles(a.workspace, b.workspace) : [];
  return files.length > 0 ? `the content of ${listSome(files)}` : undefined;
}
