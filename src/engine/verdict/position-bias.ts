import type { CaseResult } from "../../core/model/result.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { compareText, plural } from "../../core/util/text.ts";
import type { CheckIdentity } from "./gates.ts";
import type { FailureReason } from "./reasons.ts";

/** Finds the pairwise judges that picked an answer for its position, whose scores say nothing about the answers. */
export class PositionBias {
  private readonly counts = new Map<string, { compared: number; positional: number }>();

  add({ scores }: CaseResult): void {
    for (const { name, source, details } of scores) {
      if (source !== "JUDGE" || !Array.isArray(details?.orders)) continue;
      const count = getOrCreate(this.counts, name, () => ({ compared: 0, positional: 0 }));
      count.compared++;
      if (details.orders.includes("win") && details.orders.includes("loss")) count.positional++;
    }
  }

  /** The checks in which most verdicts followed the position. */
  get biasedChecks(): CheckIdentity[] {
    const biased = [...this.counts].filter(([, { compared, positional }]) => positional * 2 > compared);
    return biased
      .map(([name]): CheckIdentity => ({ name, source: "JUDGE" }))
      .sort((a, b) => compareText(a.name, b.name));
  }

  reasons(): FailureReason[] {
    return this.biasedChecks.map(({ name }) => {
      const { compared = 0, positional = 0 } = this.counts.get(name) ?? {};
      return {
        code: "judge_follows_position",
        classification: "inconclusive",
        message: `${name} picked the same position in both orders in ${positional} of ${plural(compared, "comparison")}, so its verdicts say nothing about the answers. Use a stronger judge model, or clearer criteria.`,
      };
    });
  }
}
