import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Narrowing } from "../../core/model/run.ts";
import { suggest } from "../../core/util/nearest.ts";
import { listSome } from "../../core/util/text.ts";
import type { PlanOptions } from "./options.ts";

/** Applies `--case`, `--tag` and `--failed`, and knows which of their values matched nothing. */
export class Selection {
  private readonly ids: Set<string> | undefined;
  private readonly unmatchedIds: Set<string>;
  private readonly seenTags = new Set<string>();

  /** `editedIds` are the cases that `--failed` runs although they passed. */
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
    const wanted = this.options.narrowed?.tags;
    if (this.ids) this.unmatchedIds.delete(id);
    if (wanted) for (const tag of tags) this.seenTags.add(tag);
    return (
      (this.ids?.has(id) ?? true) &&
      (this.editedIds?.has(id) || (this.options.needsRetry?.(testCase) ?? true)) &&
      (wanted?.some((tag) => tags.includes(tag)) ?? true)
    );
  }

  /** After a whole pass: a misspelt filter must not quietly shrink the gate. */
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
