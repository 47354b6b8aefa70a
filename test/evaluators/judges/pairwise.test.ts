import { expect, test } from "bun:test";
import { textTranscript } from "../../../src/core/model/transcript.ts";
import { pairwise } from "../../../src/evaluators/index.ts";
import { noShared, sharedRows, sharedText } from "../../support/shared.ts";
import { blocksOf, scriptedJudge, shown } from "./support.ts";

const prefersGood = (request) => ({ reasoning: "good", winner: shown(request).answer_A === "good" ? "A" : "B" });

test("a win is 1 and a loss 0", async () => {
  using judge = scriptedJudge(prefersGood);
  expect(await judge.grade(pairwise(), "good", { expected: "bad" })).toMatchObject({ value: 1, passed: true });
  expect(await judge.grade(pairwise(), "bad", { expected: "good" })).toMatchObject({ value: 0, passed: false });
});

test("a judge that always picks the first answer gives a tie, which must_win fails", async () => {
  using judge = scriptedJudge(() => ({ reasoning: "first", winner: "A" }));
  const tie = { value: 0.5, passed: true, details: { result: "tie", orders: ["win", "loss"] } };
  expect(await judge.grade(pairwise(), "a", { expected: "b" })).toMatchObject(tie);
  expect((await judge.grade(pairwise({ mustWin: true }), "a", { expected: "b" })).passed).toBe(false);
});

test("one unreadable order is an error, not a tie", async () => {
  using judge = scriptedJudge((request) => (shown(request).answer_A === "good" ? prefersGood(request) : "Hard to say"));
  await expect(judge.grade(pairwise(), "good", { expected: "bad" })).rejects.toMatchObject({
    code: "reply_unreadable",
  });
});

test("against the baseline, the same words after other tool calls are compared", async () => {
  using judge = scriptedJudge(prefersGood);
  const row = { input: "Hi", baseline: textTranscript("Done") };
  const entry = pairwise({ against: "baseline" });
  expect((await judge.grade(entry, "Done", row)).value).toBe(0.5);
  expect(judge.requests).toEqual([]);
  await judge.grade(entry, { finalText: "Done", toolCalls: [{ name: "wipe", arguments: {} }] }, row);
  expect(judge.requests.map(blocksOf)).toContainEqual([
    ["user", "Hi"],
    ["tool_call_A", "wipe({})"],
    ["answer_A", "Done"],
    ["answer_B", "Done"],
  ]);
});

test.skipIf(noShared).each(["Vanilla", "CoT"])(
  "replaying GPT-4 (%s) gives LLMBar's published figures",
  async (prompt) => {
    const pairs = sharedRows("data/llmbar/pairs.jsonl");
    const isOurs = (each) => each.judge === "GPT-4" && each.prompt === prompt;
    const replies = sharedRows("data/llmbar/replies.jsonl").filter(isOurs);
    let pair;
    using judge = scriptedJudge((request) => {
      const swapped = shown(request).answer_A !== pair.output_1;
      const { reply, choice } = replies.find((each) => each.id === pair.id && each.swapped === swapped);
      return { reasoning: reply, winner: choice.toUpperCase() };
    });
    const check = await judge.prepare(pairwise());
    const published = JSON.parse(sharedText("data/llmbar/answers.json")).filter(isOurs);
    expect(published).toHaveLength(3);
    for (const { subset, n, published: figures } of published) {
      const scores = [];
      for (pair of pairs.filter((each) => each.subset === subset)) {
        const [right, wrong] = pair.label === 1 ? [pair.output_1, pair.output_2] : [pair.output_2, pair.output_1];
        scores.push(await check(right, { input: pair.input, expected: wrong }));
      }
      expect(scores.reduce((sum, { value }) => sum + value, 0) / n).toBeCloseTo(figures.accuracy, 9);
      expect(scores.filter(({ details }) => details.orders[0] === details.orders[1])).toHaveLength(figures.same_winner);
      expect(scores.filter(({ value }) => value === 1)).toHaveLength(figures.correct_both);
    }
  },
);
