import { z } from "zod";
import { asText } from "../../core/model/case.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { deepEqual } from "../../core/util/collections.ts";
import { defineEvaluator, type Outcome, type Sample } from "../define.ts";
import { createJudge, modelParam } from "./judge.ts";
import { contextBlocks, historyBlocks, type PromptBlock, referenceBlocks } from "./prompt-blocks.ts";
import { criteriaParam } from "./rubrics.ts";

const DEFAULT_CRITERIA = `The better answer does exactly what the user asked, no more and no less, and is accurate. \
Style counts only between answers that are equal in that.`;

const replySchema = z.object({ reasoning: z.string(), winner: z.enum(["A", "B", "tie"]) });

const RESULTS = {
  win: { value: 1, phrase: "better than" },
  tie: { value: 0.5, phrase: "ties with" },
  loss: { value: 0, phrase: "worse than" },
};
type Result = keyof typeof RESULTS;

/** What both answers have in common, and what belongs to each. */
interface Pair {
  shared: PromptBlock[];
  ours: PromptBlock[];
  theirs: PromptBlock[];
}

/**
 * Has a judge compare the answer with the case's `expected` or with the baseline's answer, in both orders.
 * @example pairwise("Clear and complete.", { against: "baseline" })
 */
export const pairwise = defineEvaluator({
  kind: "pairwise",
  summary:
    "A judge compares the answer with the row's `expected` or the baseline's answer, in both orders. " +
    "A win is 1, a loss 0, and a tie or a split between the orders 0.5.",
  params: z.strictObject({
    criteria: criteriaParam.optional().describe("What makes an answer better. Defaults to doing what was asked."),
    against: z.enum(["expected", "baseline"]).default("expected").describe("The other answer."),
    must_win: z.boolean().default(false).describe("Fail a tie too. The baseline is not asked to beat itself."),
    model: modelParam,
  }),
  positional: ["criteria"],
  traits: ({ against }) => ({ cost: "judge", needs: [against] }),
  create({ criteria = DEFAULT_CRITERIA, against, must_win, model }, setup) {
    const judge = createJudge(model, setup);
    const task = { name: "comparison", instructions: instructionsFor(criteria), schema: replySchema };
    const rival = against === "expected" ? "the expected answer" : "the baseline";
    const outcome = (result: Result, why: string, orders?: Result[]): Outcome => ({
      value: RESULTS[result].value,
      passed: result === "win" || (result === "tie" && !must_win),
      comment: `${RESULTS[result].phrase} ${rival}: ${why}`,
      details: { result, orders },
    });
    return {
      ...judge.describe(task.instructions, task.instructions),
      async grade(sample) {
        const { baseline } = sample;
        if (against === "baseline" && baseline === sample.transcript) {
          return { ...outcome("tie", "this is the baseline"), passed: true };
        }
        const { shared, ours, theirs } =
          against === "expected" ? withExpected(sample) : withBaseline(sample, baseline as Transcript);
        if (deepEqual(ours, theirs)) return outcome("tie", "they are the same");
        const asking = [
          judge.ask(task, [...shared, ...side("A", ours), ...side("B", theirs)], sample),
          judge.ask(task, [...shared, ...side("A", theirs), ...side("B", ours)], sample),
        ] as const;
        // When one order fails, the other is still paid for, and must count in the case's cost.
        await Promise.allSettled(asking);
        const [first, second] = await Promise.all(asking);
        const orders = [resultOf(first.winner, "A"), resultOf(second.winner, "B")] as const;
        return orders[0] === orders[1]
          ? outcome(orders[0], `(this answer is A) ${first.reasoning}`, [...orders])
          : outcome("tie", `a ${orders[0]} when shown first, a ${orders[1]} when shown second`, [...orders]);
      },
    };
  },
});

function withExpected({ text, transcript, testCase }: Sample): Pair {
  return {
    shared: [...contextBlocks(testCase, transcript), ...historyBlocks(transcript, testCase)],
    ours: [["answer", text]],
    theirs: [["answer", asText(testCase.expected)]],
  };
}

function withBaseline({ text, transcript, testCase }: Sample, baseline: Transcript): Pair {
  const ours: PromptBlock[] = [...historyBlocks(transcript, testCase), ["answer", text]];
  const theirs: PromptBlock[] = [...historyBlocks(baseline, testCase), ["answer", baseline.finalText]];
  const fork = ours.findIndex((each, index) => each[0] === "answer" || !deepEqual(each, theirs[index]));
  return {
    shared: [...contextBlocks(testCase, transcript, baseline), ...referenceBlocks(testCase), ...ours.slice(0, fork)],
    ours: ours.slice(fork),
    theirs: theirs.slice(fork),
  };
}

function side(letter: string, blocks: PromptBlock[]): PromptBlock[] {
  return blocks.map(([label, text]) => [`${label}_${letter}`, text]);
}

function resultOf(winner: string, ourLetter: string): Result {
  return winner === "tie" ? "tie" : winner === ourLetter ? "win" : "loss";
}

function instructionsFor(criteria: string): string {
  return `You compare two answers, A and B, by these criteria and no others:

${criteria}

Blocks whose label ends in _A or _B belong to that answer; the others are common to both. Order, length and \
confidence earn nothing.

Reply with one JSON object: "reasoning", one to three sentences on how the answers differ, then "winner": "A", "B" \
or, if neither is better, "tie".`;
}
