import type { Evaluation } from "../evaluation.ts";
import type { Roster } from "./candidates.ts";
import type { Checklist } from "./checklist.ts";
import type { PlanOptions } from "./options.ts";
import { checkHashesOf } from "./provenance.ts";
import { rowHash } from "./row-hash.ts";

interface Setup {
  checklist: Checklist;
  roster: Roster;
  recorded: boolean;
  judgeModel?: string;
}

/** For `--failed`: the ids of the cases whose row or checks have changed, so that an earlier pass says nothing. */
export async function findEdited(
  { dataset }: Evaluation,
  { wasScoredOtherwise }: PlanOptions,
  { checklist, roster, recorded, judgeModel }: Setup,
): Promise<Set<string> | undefined> {
  if (!wasScoredOtherwise) return undefined;
  const judges = new Set<string>();
  const rows: { id: string; candidate: string; hash: string }[] = [];
  for await (const batch of dataset.cases()) {
    for (const testCase of batch) {
      // A row whose checks cannot be set up counts as edited, and is reported if the run includes it.
      const steps = await (async () => checklist.stepsFor(testCase))().catch(() => undefined);
      for (const { name, check } of steps ?? []) if (check.cost === "judge") judges.add(name);
      const hash = steps ? rowHash(testCase, steps, recorded) : "";
      for (const entrant of recorded ? [roster.ownerOf(testCase)] : roster.entrants) {
        if (entrant) rows.push({ id: testCase.id, candidate: entrant.name, hash });
      }
    }
  }
  const checks = checkHashesOf({ checklist, survey: { judges }, judgeModel });
  return new Set(rows.filter((row) => wasScoredOtherwise(row, row.hash, checks)).map(({ id }) => id));
}
