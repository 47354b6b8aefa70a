import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import { formatNumber, listSome, quote } from "../../core/util/text.ts";
import { parseNames } from "../../datasets/values.ts";
import { defineEvaluator } from "../define.ts";
import { needsExpected, phrases, textsOf, valueOrExpected } from "../text/reference.ts";

const GAINS = { linear: (grade: number): number => grade, exponential: (grade: number): number => 2 ** grade - 1 };

/**
 * Grades the passages that the subject retrieved against the ids of the relevant ones.
 * @example retrieval({ k: 5, min: 0.8 })
 */
export const retrieval = defineEvaluator({
  kind: "retrieval",
  summary:
    "How well the subject retrieved, by the ids of the passages in its transcript's `context`. Reports recall@k, nDCG@k and the reciprocal rank of the first relevant passage, whose mean over the cases is MRR.",
  params: z.strictObject({
    value: z
      .union([...phrases.options, z.record(z.string(), z.number())])
      .optional()
      .describe(
        "The ids of the relevant passages, or a map from ids to grades of relevance. Defaults to the row's `expected`.",
      ),
    k: z.int().positive().optional().describe("Only the first k passages count. Defaults to all."),
    measure: z.enum(["recall", "mrr", "ndcg"]).default("recall").describe("Which of the three is the score."),
    gain: z
      .enum(["linear", "exponential"])
      .optional()
      .describe("What a grade is worth in nDCG: by default itself, as in trec_eval, or else 2^grade - 1."),
  }),
  graded: true,
  traits: needsExpected,
  create({ value, k, measure, gain = "linear" }) {
    const relevantOf = valueOrExpected(value, gradesOf);
    return {
      check: relevantOf,
      grade({ transcript: { context }, testCase }) {
        if (!context) throw new ProofmarkError("passage_ids_missing", "The answer does not show what was retrieved");
        const ids = context.slice(0, k).map(({ id, text }) => {
          if (id !== undefined) return id.trim();
          throw new ProofmarkError("passage_ids_missing", `The passage ${quote(text, 60)} has no id`);
        });
        const relevant = relevantOf(testCase);
        const unseen = new Set(relevant.keys());
        // A passage that is retrieved again takes up a rank, and earns nothing more.
        const grades = ids.map((id) => (unseen.delete(id) ? (relevant.get(id) as number) : 0));
        const ideal = [...relevant.values()].sort((a, b) => b - a).slice(0, k);
        const rank = grades.findIndex((grade) => grade > 0) + 1;
        const details = {
          recall: (relevant.size - unseen.size) / relevant.size,
          mrr: rank === 0 ? 0 : 1 / rank,
          ndcg: Math.min(1, discountedGain(grades, GAINS[gain]) / discountedGain(ideal, GAINS[gain])),
        };
        const at = k ? `@${k}` : "";
        const ndcg = measure === "ndcg" ? `nDCG${at} ${formatNumber(details.ndcg)}, ` : "";
        const figures = `${ndcg}recall${at} ${formatNumber(details.recall)}, reciprocal rank ${formatNumber(details.mrr)}`;
        if (unseen.size === 0) return { value: details[measure], comment: figures, details };
        const missed = [...unseen].map((id) => quote(id));
        const fault = context.length === 0 ? "the transcript has no passages" : `missed ${listSome(missed)}`;
        return { value: details[measure], comment: `${figures}; ${fault}`, details };
      },
    };
  },
});

function discountedGain(grades: number[], gainOf: (grade: number) => number): number {
  return grades.reduce((sum, grade, index) => sum + gainOf(grade) / Math.log2(index + 2), 0);
}

/** The grade of each relevant id. A cell holds the list or the map as JSON, or one id a line. */
function gradesOf(written: unknown): Map<string, number> {
  const parsed = parseNames(written);
  if (isRecord(parsed)) return gradesInMap(parsed);
  const ids = Array.isArray(parsed)
    ? parsed
    : asText(written)
        .split("\n")
        .filter((line) => /\S/.test(line));
  if (ids.some((id) => typeof id === "object")) throw unusable(`retrieval needs ids, not ${quote(asText(parsed))}`);
  return new Map(textsOf(ids).map((id) => [id.trim(), 1]));
}

/** A grade of 0 or less marks a passage that was judged and is not relevant. */
function gradesInMap(written: Record<string, unknown>): Map<string, number> {
  const grades = new Map<string, number>();
  for (const [id, grade] of Object.entries(written)) {
    if (grade === null) continue;
    if (!/^-?\d+(?:\.\d+)?$/.test(asText(grade))) throw unusable(`The grade of ${quote(id)} is not a number`);
    if (Number(grade) > 0) grades.set(id.trim(), Number(grade));
  }
  if (grades.size === 0) throw unusable("No passage has a grade above 0, so there is nothing to retrieve");
  return grades;
}

function unusable(reason: string): ProofmarkError {
  const hint = "Write a list of ids, or a map from ids to grades, such as { faq-1: 2, faq-7: 1 }.";
  return new ProofmarkError("expected_unusable", reason, { hint });
}
