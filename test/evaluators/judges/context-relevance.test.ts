import { expect, test } from "bun:test";
import { contextRelevance } from "../../../src/evaluators/index.ts";
import { scriptedJudge, shown } from "./support.ts";

const context = [
  { id: "a", text: "Returns take 30 days." },
  { id: "b", text: "We were founded in 1990." },
];
const answer = { finalText: "30 days.", context };
const row = { input: "Returns?" };
const finding = (passage, verdict = "relevant") => ({ passage, reasoning: "so", verdict });

test("the value is the share of relevant passages, and the judge does not see the answer", async () => {
  using judge = scriptedJudge(() => ({ verdicts: [finding(2, "irrelevant"), finding(1)] }));
  expect(await judge.grade(contextRelevance(), answer, row)).toMatchObject({
    value: 0.5,
    passed: false,
    comment: '1 of 2 passages relevant; not "b"',
  });
  expect(shown(judge.requests[0])).toEqual({
    user: "Returns?",
    passage_1: context[0].text,
    passage_2: context[1].text,
  });
  expect((await judge.grade(contextRelevance({ minScore: 5 }), "30 days.", { ...row, context })).passed).toBe(true);
});

test("only the first k passages count, each once", async () => {
  using judge = scriptedJudge(() => ({ verdicts: [finding(1)] }));
  const score = await judge.grade(contextRelevance({ k: 2 }), { ...answer, context: [context[0], ...context] }, row);
  expect(score.comment).toBe("1 of 1 passage relevant");
});

test.each([[[finding(1)]], [[finding(1), finding(1)]], [[]]])(
  "a passage left out is an error: %j",
  async (verdicts) => {
    using judge = scriptedJudge(() => ({ verdicts }));
    await expect(judge.grade(contextRelevance(), answer, row)).rejects.toMatchObject({ code: "reply_unreadable" });
  },
);

test("having nothing to judge is never a pass, negated or not", async () => {
  using judge = scriptedJudge(() => ({ verdicts: [finding(1)] }));
  for (const entry of [contextRelevance(), contextRelevance({ not: true })]) {
    expect((await judge.grade(entry, { ...answer, context: [] }, { ...row, context })).passed).toBe(false);
    for (const unseen of ["30 days.", { ...answer, context: [{ id: "a", text: "" }] }]) {
      await expect(judge.grade(entry, unseen, row)).rejects.toMatchObject({ code: "context_missing" });
    }
  }
  expect(judge.requests).toEqual([]);
});
