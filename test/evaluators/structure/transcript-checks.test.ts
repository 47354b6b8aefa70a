import { expect, test } from "bun:test";
import { costUnder, latencyUnder, retrieval } from "../../../src/evaluators/index.ts";
import { grade } from "../../support/grade.ts";

const retrieved = (...ids) => ({ context: ids.map((id) => ({ id, text: "" })) });

test("a latency or cost exactly at its limit passes", async () => {
  expect((await grade(latencyUnder(500), { latencyMs: 500 })).passed).toBe(true);
  expect(await grade(latencyUnder(500), { latencyMs: 501 })).toMatchObject({
    passed: false,
    comment: "501 ms, over the limit of 500",
  });
  expect((await grade(costUnder(0.3), { costEur: 0.1 + 0.2 })).passed).toBe(true);
  expect((await grade(costUnder(0.3), { costEur: 0.31 })).passed).toBe(false);
});

test("retrieval gives recall and reciprocal rank over the first k passages", async () => {
  const [transcript, row] = [retrieved("x", "a", "a", "b"), { expected: ["a", "b"] }];
  expect(await grade(retrieval({ k: 3, min: 1 }), transcript, row)).toMatchObject({
    value: 0.5,
    passed: false,
    comment: 'recall@3 0.5, reciprocal rank 0.5; missed "b"',
  });
  expect((await grade(retrieval(), transcript, row)).value).toBe(1);
  expect((await grade(retrieval({ measure: "mrr" }), transcript, { expected: "b" })).value).toBe(0.25);
  expect((await grade(retrieval({ measure: "mrr", k: 1 }), transcript, row)).value).toBe(0);
});

test.each([["1\r\n 2\n"], ["[1, 2]"], [[1, "2"]]])("retrieval reads the ids in %j", async (expected) => {
  expect((await grade(retrieval(), retrieved("1"), { expected })).value).toBe(0.5);
});

test("the row's own context is not what the subject retrieved", async () => {
  const row = { expected: "a", ...retrieved("a") };
  await expect(grade(retrieval(), "answer", row)).rejects.toMatchObject({ code: "passage_ids_missing" });
  expect(await grade(retrieval(), retrieved(), row)).toMatchObject({
    value: 0,
    comment: expect.stringContaining("no passages"),
  });
});
