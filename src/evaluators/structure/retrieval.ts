import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import { readJson } from "../../core/util/json.ts";
import { formatNumber, listSome, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { needsExpected, phrases, textsOf, valueOrExpected } from "../text/reference.ts";

/**
 * Grades the passages that the subject retrieved against the ids of the relevant ones.
 * @example retrieval({ k: 5, min: 0.8 })
 */
export const retrieval = defineEvaluator({
  kind: "retrieval",
  summary:
    "How well the subject retrieved, by the ids of the passages in its transcript's `context`. Reports recall@k and the reciprocal rank of the first relevant passage, whose mean over the cases is MRR.",
  params: z.strictObject({
    value: phrases.optional().describe("The ids of the relevant passages. Defaults to the row's `expected`."),
    k: z.int().positive().optional().describe("Only the first k passages count. Defaults to all."),
    measure: z.enum(["recall", "mrr"]).default("recall").describe("Which of the two is the score."),
  }),
  graded: true,
  traits: needsExpected,
  create({ value, k, measure }) {
    const relevantOf = valueOrExpected(value, idsOf);
    return {
      check: relevantOf,
      grade({ transcript: { context }, testCase }) {
        if (!context) throw new ProofmarkError("passage_ids_missing", "The answer does not show what was retrieved");
        const unnamed = context.slice(0, k).find(({ id }) => id === undefined);
        if (unnamed)
          throw new ProofmarkError("passage_ids_missing", `The passage ${quote(unnamed.text, 60)} has no id`);
        const relevant = relevantOf(testCase);
        const ids = context.slice(0, k).map(({ id }) => id);
        const retrieved = new Set(ids);
        const missed = [...relevant].filter((id) => !retrieved.has(id)).map((id) => quote(id));
        const rank = ids.findIndex((id) => id !== undefined && relevant.has(id)) + 1;
        const details = { recall: (relevant.size - missed.length) / relevant.size, mrr: rank === 0 ? 0 : 1 / rank };
        const figures = `recall${k ? `@${k}` : ""} ${formatNumber(details.recall)}, reciprocal rank ${formatNumber(details.mrr)}`;
        const fault = context.length === 0 ? "the transcript has no passages" : `missed ${listSome(missed)}`;
        return { value: details[measure], comment: missed.length > 0 ? `${figures}; ${fault}` : figures, details };
      },
    };
  },
});

/** A list of ids, or a cell that holds them one a line or as a JSON list. */
function idsOf(written: unknown): Set<string> {
  const parsed = typeof written === "string" ? readJson(written, true)?.value : written;
  const ids = Array.isArray(parsed)
    ? parsed
    : asText(written)
        .split("\n")
        .filter((line) => /\S/.test(line));
  return new Set(textsOf(ids).map((id) => id.trim()));
}
