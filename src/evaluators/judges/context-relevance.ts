import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { atLeast } from "../../core/model/score.ts";
import { listSome, plural, quote } from "../../core/util/text.ts";
import { defineEvaluator, type Outcome } from "../define.ts";
import { createJudge, modelParam, oneForEach } from "./judge.ts";
import { historyBlocks, type PromptBlock } from "./prompt-blocks.ts";
import { minScoreParam } from "./scoring.ts";

const INSTRUCTIONS = `A search found the numbered passages for the user's request. Judge each passage by itself: it is \
"relevant" if it holds something that helps to answer the request or a part of it, and "irrelevant" if it only shares \
its topic or its words. In a conversation, a passage may serve any of the user's requests.

Reply with one JSON object: "verdicts", a list with one entry for every passage. An entry has "passage", its number; \
"reasoning", one sentence; and "verdict", "relevant" or "irrelevant".`;

/**
 * Has a judge say of each retrieved passage whether it helps to answer the question.
 * @example contextRelevance({ k: 5, min_score: 8 })
 */
export const contextRelevance = defineEvaluator({
  kind: "context_relevance",
  summary:
    "A judge says of each passage that the subject retrieved, else of the row's `context`, whether it helps to " +
    "answer the question. The value is the share that do. It needs no labelled ids, and does not see the answer.",
  params: z.strictObject({
    k: z.int().positive().optional().describe("Only the first k passages count. Defaults to all."),
    min_score: minScoreParam.describe("The least share of relevant passages, out of 10."),
    model: modelParam,
  }),
  traits: () => ({ cost: "judge" }),
  create({ k, min_score, model }, setup) {
    const judge = createJudge(model, setup);
    return {
      ...judge.describe(INSTRUCTIONS),
      async grade(sample): Promise<Outcome> {
        const { transcript, testCase } = sample;
        const retrieved = (transcript.context ?? testCase.context)?.slice(0, k);
        if (retrieved?.length === 0) return { value: 0, inapplicable: true, comment: "no passage was retrieved" };
        if (!retrieved || retrieved.some(({ text }) => text.trim() === "")) {
          throw new ProofmarkError(
            "context_missing",
            `context_relevance cannot read the passages of case ${testCase.id}`,
          );
        }
        // A passage that was retrieved twice counts once.
        const passages = [...new Map(retrieved.map((passage) => [passage.text, passage])).values()];
        const history = historyBlocks(transcript, testCase);
        const upToRequest = history.slice(0, history.findLastIndex(([label]) => label === "user") + 1);
        const blocks = [
          ...upToRequest.filter(([label]) => label === "user" || label === "assistant"),
          ...passages.map(({ text }, index): PromptBlock => [`passage_${index + 1}`, text]),
        ];
        const finding = z.object({
          passage: z.int().min(1).max(passages.length),
          reasoning: z.string(),
          verdict: z.enum(["relevant", "irrelevant"]),
        });
        const schema = z.object({ verdicts: oneForEach("passage", passages.length, finding) });
        const { verdicts } = await judge.ask({ name: "verdicts", instructions: INSTRUCTIONS, schema }, blocks, sample);

        const judged = verdicts
          .toSorted((a, b) => a.passage - b.passage)
          .map((each) => ({ ...each, id: passages[each.passage - 1]?.id }));
        const faults = judged.filter(({ verdict }) => verdict === "irrelevant");
        const named = listSome(faults.map(({ id, passage }) => (id === undefined ? `passage ${passage}` : quote(id))));
        const relevant = judged.length - faults.length;
        const value = relevant / judged.length;
        return {
          value,
          passed: atLeast(value, min_score / 10),
          comment: `${relevant} of ${plural(judged.length, "passage")} relevant${named && `; not ${named}`}`,
          details: { passages: judged },
        };
      },
    };
  },
});
