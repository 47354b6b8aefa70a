import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import type { CallContext } from "../../core/model/spend.ts";
import { formatNumber, quote } from "../../core/util/text.ts";
import { isLocalModel } from "../../gateway/local/source.ts";
import { defineEvaluator } from "../define.ts";
import { needsExpected, referenceParam, textsOf, valueOrExpected } from "./reference.ts";

/**
 * Grades the answer by the cosine similarity of its embedding to that of a reference.
 * @example semanticSimilarity({ model: "mistral/mistral-embed", min: 0.8 })
 */
export const semanticSimilarity = defineEvaluator({
  kind: "semantic_similarity",
  summary:
    "The cosine similarity of the text's embedding to a reference's, a negative one counting as 0. Of several references, the best counts. It measures topic more than truth: a sentence and its negation score high, and each model needs its own `min`.",
  params: z.strictObject({
    model: z
      .string()
      .min(1)
      .describe("An embedding model: `hf:ORG/NAME` or a folder to run it locally, or one on the gateway."),
    value: referenceParam,
  }),
  readsText: true,
  graded: true,
  traits: (params) => ({ ...needsExpected(params), cost: "classifier" }),
  async create({ model, value }, setup) {
    const { gateway } = setup;
    const local = isLocalModel(model, setup) ? await gateway.localModel(model, "embedding", setup) : undefined;
    const embed = (texts: string[], call: CallContext): Promise<number[][]> =>
      local ? Promise.all(texts.map((text) => local.run(text, call.signal))) : gateway.embed(model, texts, call);
    const referencesOf = valueOrExpected(value, textsOf);
    return {
      check: referencesOf,
      ...(local
        ? { free: true, identity: { model: local.digest } }
        : { models: [model], preview: (testCase) => ({ model, calls: 1, text: referencesOf(testCase).join("\n") }) }),
      async grade({ text, testCase, call }) {
        // Embedding endpoints refuse an empty input.
        if (!/\S/.test(text)) return { value: 0, comment: "the text is blank" };
        const references = referencesOf(testCase);
        const [answer = [], ...vectors] = await embed([text, ...references], call);
        const cosines = vectors.map((vector) => cosine(answer, vector));
        const best = Math.max(...cosines);
        if (!Number.isFinite(best)) {
          const hint = "Check that it is an embedding model.";
          throw new ProofmarkError("evaluator_failed", `${model} gave embeddings that cannot be compared`, { hint });
        }
        const comment = `cosine ${formatNumber(best)} to ${quote(references[cosines.indexOf(best)] as string)}`;
        return { value: Math.min(1, Math.max(0, best)), comment };
      },
    };
  },
});

/** The cosine of two vectors. It is NaN when one is all zeros, or when their sizes differ. */
function cosine(a: number[], b: number[]): number {
  return a.length === b.length ? dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) : Number.NaN;
}

function dot(a: number[], b: number[]): number {
  return a.reduce((sum, each, index) => sum + each * (b[index] as number), 0);
}
