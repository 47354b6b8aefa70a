import { z } from "zod";
import { defineEvaluator } from "../define.ts";
import { modelParam } from "./judge.ts";
import { criteriaParam } from "./rubrics.ts";
import { minScoreParam, scoringJudge } from "./scoring.ts";

const CRITERIA = `Goal completion. By the end of the conversation the user's goal is reached in full. The goal stands \
in the "goal" block; without one, it is everything that the user asked for. An action counts only where the \
conversation shows that it was done: a promise, or a claim that a tool's result contradicts, does not. A goal that is \
only partly reached scores 5 at most.`;

/**
 * Has a judge read the whole conversation and score whether the user's goal was reached.
 * @example goalCompletion("The order is cancelled.")
 */
export const goalCompletion = defineEvaluator({
  kind: "goal_completion",
  summary: "A judge reads the whole conversation, tool calls included, and scores whether the user's goal was reached.",
  params: z.strictObject({
    goal: criteriaParam.optional().describe("Defaults to the simulated user's goal, else to what the user asked for."),
    min_score: minScoreParam,
    model: modelParam,
  }),
  positional: ["goal"],
  traits: () => ({ cost: "judge" }),
  create: ({ goal, ...rest }, setup) =>
    scoringJudge(
      {
        ...rest,
        criteria: CRITERIA,
        scope: "an AI assistant's whole conversation with a user",
        extra({ testCase }) {
          const stated = goal ?? testCase.user?.goal;
          return stated === undefined ? [] : [["goal", stated]];
        },
      },
      setup,
    ),
});
