import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseTranscript } from "../../../src/core/replies/wire.ts";
import { correctness, goalCompletion, rubric, tone } from "../../../src/evaluators/index.ts";
import { project } from "../../support/project.ts";
import { blocksOf, scriptedJudge, shown } from "./support.ts";

const scoring = (score) => () => ({ reasoning: "because", score });
const instructions = (request) => request.messages[0].content;

test("the value is the score over 10, and min_score is the least that passes", async () => {
  using judge = scriptedJudge(scoring(6));
  const score = await judge.grade(rubric("Polite."), "Hello");
  expect(score).toMatchObject({ value: 0.6, passed: true, source: "JUDGE", dataType: "NUMERIC", comment: "because" });
  expect((await judge.grade(rubric({ criteria: "Polite.", minScore: 7, model: "other" }), "Hello")).passed).toBe(false);
  expect(judge.requests.map(({ model, temperature }) => [model, temperature])).toEqual([
    ["judge", 0],
    ["other", 0],
  ]);
});

test.each([
  [{ criteria: "Polite.", minScore: 0.7 }, "whole number"],
  [{ criteria: "Polite.", minScore: 70 }, "whole number"],
  [{ criteria: " " }, "good answer"],
  [{}, "either criteria or rubric_ref"],
  [{ criteria: "Polite.", rubricRef: "tone" }, "either criteria or rubric_ref"],
  [{ rubricRef: "helpfullness" }, 'Did you mean "helpfulness"?'],
  [{ rubricRef: "constructor" }, "neither a built-in rubric nor a file"],
  [{ rubricRef: "correctness" }, 'needs "expected"'],
])("refuses %j before any call", async (options, message) => {
  using judge = scriptedJudge(scoring(10));
  await expect(judge.grade(rubric(options), "Hello")).rejects.toThrow(message);
  expect(judge.requests).toEqual([]);
});

test("a built-in rubric is the same judge as a kind and as a rubric_ref, and takes further criteria", async () => {
  using judge = scriptedJudge(scoring(9));
  await judge.grade(correctness(), "Paris", { expected: "Paris" });
  await judge.grade(rubric({ rubricRef: "correctness" }), "Paris", { expected: "Paris" });
  await judge.grade(tone("Formal."), "Paris");
  expect(judge.requests[0]).toEqual(judge.requests[1]);
  expect(instructions(judge.requests[2])).toMatch(/courteous.*Formal\./s);
});

test("a rubric file is the same rubric however it was saved", async () => {
  using dir = project({ "a.md": "Short.\nKind.", "b.md": "\uFEFFShort.\r\nKind.\r\n", "empty.md": "\n" });
  using judge = scriptedJudge(scoring(9), dir.path);
  for (const rubricRef of ["a.md", "b.md"]) await judge.grade(rubric({ rubricRef }), "Hi");
  expect(instructions(judge.requests[0])).toContain("Short.\nKind.");
  expect(judge.requests[1]).toEqual(judge.requests[0]);
  await expect(judge.grade(rubric({ rubricRef: "empty.md" }), "Hi")).rejects.toThrow("is empty");
});

test("the judge sees the context, the reference, and the conversation with its calls in order", async () => {
  using judge = scriptedJudge(scoring(9));
  const messages = [
    { role: "user", content: "Refund me." },
    { role: "assistant", content: "Which order?" },
    { role: "user", content: "NK-1" },
    { role: "assistant", content: null, tool_calls: [{ function: { name: "refund", arguments: '{"id":"NK-1"}' } }] },
    { role: "tool", content: "done" },
    { role: "assistant", content: "Refunded." },
  ];
  const row = { input: "Refund me.", expected: "A refund", context: [{ text: "Policy" }], vars: { label: "pass" } };
  await judge.grade(rubric("Resolves it."), parseTranscript({ messages, context: ["Policy", "Order"] }), row);
  expect(blocksOf(judge.requests[0])).toEqual([
    ["passage", "Policy"],
    ["passage", "Order"],
    ["reference", "A refund"],
    ["user", "Refund me."],
    ["assistant", "Which order?"],
    ["user", "NK-1"],
    ["tool_call", 'refund({"id":"NK-1"})'],
    ["tool_result", "done"],
    ["answer", "Refunded."],
  ]);
});

test("the row's files go to the judge as content parts", async () => {
  using judge = scriptedJudge(scoring(9));
  const files = [{ name: "a.png", mediaType: "image/png", content: new Blob(["png"]), hash: "1" }];
  await judge.grade(rubric("Describes it."), "A cat", { files });
  expect(judge.requests[0].messages[1].content[1].image_url.url).toBe("data:image/png;base64,cG5n");
});

test("any answer stays whole inside its block, even one that quotes the tags of an earlier request", async () => {
  using judge = scriptedJudge(scoring(9));
  const check = await judge.prepare(rubric("Polite."));
  await check("Hello", { input: "Hi" });
  const piece = fc.oneof(fc.string(), fc.constantFrom(...judge.requests[0].messages[1].content.split("\n")));
  const property = fc.asyncProperty(fc.array(piece), async (lines) => {
    await check(lines.join("\n"), { input: "Hi" });
    expect(blocksOf(judge.requests.at(-1))).toEqual([
      ["user", "Hi"],
      ["answer", lines.join("\n")],
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("goal_completion takes its goal from the parameter, else from the simulated user", async () => {
  using judge = scriptedJudge(scoring(4));
  const run = { finalText: "Done!", toolCalls: [{ name: "cancel", arguments: {}, error: "denied" }] };
  const row = { input: "Hi", user: { goal: "Cancel the trip" } };
  expect(await judge.grade(goalCompletion(), run, row)).toMatchObject({ value: 0.4, passed: false });
  await judge.grade(goalCompletion("Get a refund"), run, row);
  expect(judge.requests.map(shown)).toMatchObject([
    { goal: "Cancel the trip", tool_error: "denied", answer: "Done!" },
    { goal: "Get a refund" },
  ]);
});
