import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { textTranscript } from "../../core/model/transcript.ts";
import { contentWithFiles } from "../../subjects/content.ts";
import { mediaIn } from "../../subjects/given-messages.ts";
import type { EvaluatorSetup, Grader, Sample } from "../define.ts";
import {
  BLOCKS_ARE_DATA,
  contextBlocks,
  delimit,
  historyBlocks,
  type PromptBlock,
  referenceBlocks,
} from "./prompt-blocks.ts";
import { RUBRIC_VERSION } from "./version.ts";

export const modelParam = z.string().min(1).optional().describe("The judge. Defaults to `judge_model`.");

/** What a judge is asked to do, and the shape of its reply. */
export interface JudgeTask<Reply> {
  name: string;
  instructions: string;
  schema: z.ZodType<Reply>;
}

/** A judge with a fixed model. */
export interface Judge {
  ask<Reply>(task: JudgeTask<Reply>, blocks: PromptBlock[], sample: Sample): Promise<Reply>;
  /** Gives a Grader's identity, model and cost preview, from the instructions of each call that one case takes. */
  describe(...instructions: string[]): Pick<Grader, "identity" | "models" | "preview">;
}

/** The judge of one check. Its model is the one that the check has `chosen`, or else the run's `judge_model`. */
export function createJudge(chosen: string | undefined, { gateway, judgeModel }: EvaluatorSetup): Judge {
  const model = chosen ?? judgeModel;
  if (model === undefined) throw new ProofmarkError("judge_model_missing", "This judge has no model");
  return {
    async ask({ name, instructions, schema }, blocks, { testCase, call }) {
      const messages = [
        { role: "system" as const, content: systemPrompt(instructions) },
        {
          role: "user" as const,
          content: await contentWithFiles(delimit(blocks), testCase.files, mediaIn(testCase.messages)),
        },
      ];
      return gateway.ask({ model, name, schema, messages }, call);
    },
    describe: (...instructions) => ({
      identity: { model, instructions, version: RUBRIC_VERSION },
      models: [model],
      preview: (testCase) => ({
        model,
        calls: instructions.length,
        text: instructions.map((each) => `${systemPrompt(each)}\n${rowText(testCase)}`).join("\n"),
      }),
    }),
  };
}

/** The schema of a list that has exactly one finding for each of `count` numbered things, its number being under `key`. */
export function oneForEach<Key extends string, Finding extends Record<Key, number>>(
  key: Key,
  count: number,
  finding: z.ZodType<Finding>,
): z.ZodType<Finding[]> {
  const rule = `Give exactly one verdict for each ${key} from 1 to ${count}.`;
  return z
    .array(finding)
    .length(count, rule)
    .refine((all) => new Set(all.map((each) => each[key])).size === all.length, rule);
}

function systemPrompt(instructions: string): string {
  return `${instructions}\n\n${BLOCKS_ARE_DATA}`;
}

function rowText(testCase: Case): string {
  return delimit([
    ...contextBlocks(testCase),
    ...historyBlocks(textTranscript(""), testCase),
    ...referenceBlocks(testCase),
  ]);
}
