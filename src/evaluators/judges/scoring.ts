import { z } from "zod";
import type { EvaluatorSetup, Grader, Sample } from "../define.ts";
import { createJudge } from "./judge.ts";
import { contextBlocks, historyBlocks, type PromptBlock, referenceBlocks } from "./prompt-blocks.ts";

export const DEFAULT_MIN_SCORE = 6;

const SCALE = "A judge's pass mark is a whole number from 0 to 10.";

export const minScoreParam = z
  .int(SCALE)
  .min(0, SCALE)
  .max(10, SCALE)
  .default(DEFAULT_MIN_SCORE)
  .describe("The least score, out of 10, that passes a case.");

// The judge is asked for a whole number. From a gateway that drops the schema, 7.5 is still clear; 0.8 is not.
const replySchema = z.object({
  reasoning: z.string(),
  score: z
    .number()
    .min(0)
    .max(10)
    .refine((score) => score === 0 || score >= 1, "The score is out of 10, not out of 1.")
    .meta({ type: "integer" }),
});

interface ScoringOptions {
  criteria: string;
  min_score: number;
  model?: string;
  /** What is graded, as it ends the sentence "You grade…". */
  scope?: string;
  /** Further blocks to show the judge, besides the case and the transcript. */
  extra?(sample: Sample): PromptBlock[];
}

/** A judge that gives a score out of 10 against criteria. */
export function scoringJudge(scoring: ScoringOptions, setup: EvaluatorSetup): Grader {
  const judge = createJudge(scoring.model, setup);
  const task = { name: "grade", instructions: instructionsFor(scoring), schema: replySchema };
  return {
    ...judge.describe(task.instructions),
    async grade(sample) {
      const { text, transcript, testCase } = sample;
      const blocks: PromptBlock[] = [
        ...(scoring.extra?.(sample) ?? []),
        ...contextBlocks(testCase, transcript),
        ...referenceBlocks(testCase),
        ...historyBlocks(transcript, testCase),
        ["answer", text],
      ];
      const { reasoning, score } = await judge.ask(task, blocks, sample);
      return { value: score / 10, passed: score >= scoring.min_score, comment: reasoning };
    },
  };
}

function instructionsFor({ criteria, scope = "an AI assistant's answer" }: ScoringOptions): string {
  return `You grade ${scope} by these criteria and no others:

${criteria}

The "answer" block is what the assistant said last. A "reference" block, if any, tells what was expected. Length and \
confidence earn nothing.

Reply with one JSON object: "reasoning", one to three sentences on what meets and what misses the criteria, then \
"score", a whole number from 0 to 10. 9-10: fully met. 6-8: met, with small flaws. 3-5: missed in an important way. \
0-2: not met.`;
}
