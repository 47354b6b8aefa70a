import type { CaseResult } from "../core/model/result.ts";
import type { Transcript } from "../core/model/transcript.ts";
import { plural } from "../core/util/text.ts";
import type { Accumulator, Measure } from "./define.ts";

/** The transcript, unless the subject's infrastructure failed. It still counts when only a judge failed. */
export function answerOf({ status, transcript }: CaseResult): Transcript | undefined {
  return transcript && (status !== "errored" || transcript.error === null) ? transcript : undefined;
}

/**
 * Adds up something that every answer used. If one answer does not report it, the total is unknown and not merely
 * lower.
 */
export function totalOverAnswers(
  what: string,
  amountOf: (transcript: Transcript) => number | undefined,
  measure: (total: number, answers: number) => Measure,
): Accumulator {
  let [total, answers, unknown] = [0, 0, 0];
  return {
    add(result) {
      const answer = answerOf(result);
      if (!answer) return;
      const amount = amountOf(answer);
      answers++;
      if (amount === undefined) unknown++;
      else total += amount;
    },
    finish() {
      if (unknown > 0) {
        return { value: "unknown", comment: `no ${what} for ${unknown} of ${plural(answers, "answer")}` };
      }
      return answers > 0 ? measure(total, answers) : undefined;
    },
  };
}
