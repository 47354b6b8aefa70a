import { ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import type { Score } from "../../core/model/score.ts";
import { prepareChecks } from "../../engine/index.ts";
import { readFunctionReply } from "../../subjects/external/in-process.ts";
import type { AgentReply, ExtraOf, OutputOf } from "../../subjects/reply-types.ts";
import { asPossibleValue } from "./case-values.ts";
import type { EvalCase, EvalCheck, EvalConfig, GatewayOptions } from "./config.ts";
import { createSuite, sourceOf } from "./suite.ts";

/** The case that {@link runCheck} scores a reply for, and what a judge needs. */
export interface RunCheckOptions extends Pick<EvalCase<unknown>, "input" | "expected" | "vars" | "context"> {
  /** An address and key, or a scripted gateway from `proofmark/testing`. */
  gateway?: GatewayOptions;
  /** The model that judges, unless the check names another. */
  judgeModel?: EvalConfig["judgeModel"];
}

/**
 * Runs one check on one reply, as for a unit test. It stores nothing, and throws a `ProofmarkError` if the check is
 * invalid or cannot decide. If the check gives several Scores, it returns the first that failed, or else the first.
 *
 * @example
 * const score = await runCheck(contains(), "It is in Paris.", { expected: "Paris" });
 * expect(score.passed).toBe(true);
 */
export async function runCheck<
  Reply extends AgentReply = string,
  Expected = unknown,
  Input = string,
  Vars = Record<string, unknown>,
>(
  check: EvalCheck<NoInfer<OutputOf<Reply>>, Expected, Input, Vars, NoInfer<ExtraOf<Reply>>>,
  reply: Reply,
  options: RunCheckOptions = {},
): Promise<Score> {
  const { gateway, judgeModel, input = "(no input)", ...fields } = options;
  const config = { name: "runCheck", subject: { kind: "system" }, evaluators: [check], cases: [{ ...fields, input }] };
  const evaluation = await sourceOf(createSuite({ ...config, gateway, judgeModel } as EvalConfig)).load();
  const { checklist } = await prepareChecks(evaluation, {});
  const transcript = asPossibleValue(readFunctionReply(reply, { question: asText(input), seen: new Set() }));
  const call = { signal: new AbortController().signal, admit() {}, record() {} };
  const scores: Score[] = [];
  for (const testCase of (await Array.fromAsync(evaluation.dataset.cases())).flat()) {
    for (const { check, name } of await checklist.checksFor(testCase)) {
      check.validateCase(testCase);
      scores.push(...(await check.score({ testCase, transcript, call }, name)));
    }
  }
  const score = scores.find(({ passed }) => passed === false) ?? scores[0];
  if (score) return score;
  throw new ProofmarkError("no_checks", "The check gave no score", { hint: "Give vars the columns that it reads." });
}
