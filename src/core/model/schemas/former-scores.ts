import type { CaseResult } from "./result.ts";

// The first release stored neither `turn` nor `hasDiff`. Its scores show them only in the name and in the comment.
const TURN_IN_NAME = /\[turn (\d+)\]/;
const DIFF_HEADING = "(- expected, + actual)";

/** Fills in those two fields. `json` is the text that the result was read from, which is quicker to search. */
export function withFormerScoresRead(result: CaseResult, json: string): CaseResult {
  if (!json.includes("[turn ") && !json.includes(DIFF_HEADING)) return result;
  for (const score of result.scores) {
    const turn = TURN_IN_NAME.exec(score.evaluator ?? score.name)?.[1];
    if (turn) score.turn ??= Number(turn) - 1;
    if (score.comment.includes(`${DIFF_HEADING}\n`)) score.hasDiff = true;
  }
  return result;
}
