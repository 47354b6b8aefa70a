import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Narrowing } from "../../core/model/run.ts";
import { suggest } from "../../core/util/suggest.ts";
import { listSome } from "../../core/util/text.ts";
import { type PreparedCandidate, rowCandidateFinder } from "./candidates.ts";
import { checkHashesOf } from "./check-hash.ts";
import type { CaseCheck } from "./checklist.ts";
import type { PlanOptions } from "./options.ts";
import type { Plan } from "./plan.ts";
import { rowHash } from "./row-hash.ts";

/** Filters cases by id, by tag and by whether they failed before. It remembers the ids and tags that matched nothing. */
export class CaseSelection {
  private readonly ids: Set<string> | undefined;
  private readonly unmatchedIds: Set<string>;
  private readonly seenTags = new Set<string>();

  /** A retry of failed cases also runs the `editedIds`, although they passed. */
  constructor(
    private readonly options: PlanOptions,
    private readonly editedIds?: ReadonlySet<string>,
  ) {
    const { cases } = options.narrowed ?? {};
    this.ids = cases && new Set(cases);
    this.unmatchedIds = new Set(cases);
  }

  includes(testCase: Case): boolean {
    const { id, tags } = testCase;
    const wantedTags = this.options.narrowed?.tags;
    if (this.ids) this.unmatchedIds.delete(id);
    if (wantedTags) for (const tag of tags) this.seenTags.add(tag);
    return (
      (this.ids?.has(id) ?? true) &&
      (this.editedIds?.has(id) || (this.options.needsRetry?.(testCase) ?? true)) &&
      (wantedTags?.some((tag) => tags.includes(tag)) ?? true)
    );
  }

  /** Call it once every row has been seen. A misspelt id or tag must not quietly shrink the run. */
  requireMatches(): void {
    if (this.unmatchedIds.size > 0) {
      const reason = `No case has the id ${listSome([...this.unmatchedIds])}`;
      throw new ProofmarkError("no_cases", reason, { hint: "Ids are listed in a run's cases.jsonl." });
    }
    const tag = this.options.narrowed?.tags?.find((each) => !this.seenTags.has(each));
    if (tag === undefined) return;
    const hint = this.seenTags.size > 0 ? suggest(tag, [...this.seenTags]) : "No case has any tag.";
    throw new ProofmarkError("no_cases", `No case has the tag "${tag}"`, { hint });
  }
}

/** Whether a filter leaves out cases, and not only candidates. */
export function narrowsCases({ cases, tags, failed }: Narrowing = {}): boolean {
  return (cases ?? tags ?? failed) !== undefined;
}

interface EditSearch extends Pick<Plan, "evaluation" | "options" | "checklist" | "recorded" | "judgeModel"> {
  listedCandidates: PreparedCandidate[];
}

/** For a retry of failed cases: the ids of those whose row or checks have changed, so that a pass no longer counts. */
export async function findEditedCases(search: EditSearch): Promise<Set<string> | undefined> {
  const { evaluation, options, listedCandidates, checklist, recorded, judgeModel } = search;
  const { hasChangedSinceScored } = options;
  if (!hasChangedSinceScored) return undefined;
  // A row whose checks cannot be set up counts as edited. The scan reports its error if the run includes it.
  const tryChecksFor = async (row: Case): Promise<CaseCheck[] | undefined> => {
    try {
      return await checklist.checksFor(row);
    } catch {
      return undefined;
    }
  };
  const candidateOf = rowCandidateFinder(listedCandidates);
  const judges = new Set<string>();
  const rows: { id: string; candidate: string; hash: string }[] = [];
  for await (const batch of evaluation.dataset.cases()) {
    for (const row of batch) {
      const checks = await tryChecksFor(row);
      for (const { name, check } of checks ?? []) if (check.cost === "judge") judges.add(name);
      const hash = checks ? rowHash(row, checks, recorded) : "";
      for (const owner of recorded ? [candidateOf(row)] : listedCandidates) {
        if (owner) rows.push({ id: row.id, candidate: owner.name, hash });
      }
    }
  }
  const hashes = checkHashesOf({ checklist, checkUsage: { judges }, judgeModel });
  return new Set(rows.filter((row) => hasChangedSinceScored(row, row.hash, hashes)).map(({ id }) => id));
}
