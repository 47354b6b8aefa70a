import { describe, expect, test } from "bun:test";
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

describe("nDCG", () => {
  const ndcg = async (ids, expected, params = {}) =>
    (await grade(retrieval({ measure: "ndcg", ...params }), retrieved(...ids), { expected })).value;

  test("discounts each grade by its rank, against the best order of all that is relevant", async () => {
    const grades = { a: 3, b: 2, c: 3, d: 0, e: 1, f: 2, g: 3, h: 2 };
    expect(await ndcg("abcdef", grades, { k: 6 })).toBeCloseTo(0.785, 3);
    expect(await ndcg("xa", ["a"])).toBeCloseTo(1 / Math.log2(3), 12);
    expect(await ndcg("a", ["a", "b"])).toBeCloseTo(1 / (1 + 1 / Math.log2(3)), 12);
    expect(await ndcg("a", ["a", "b"], { k: 1 })).toBe(1);
    expect(await ndcg("b", { a: 3, b: 2 }, { k: 1, gain: "exponential" })).toBe(3 / 7);
    expect(await ndcg("", ["a"])).toBe(0);
  });

  test("a passage that is retrieved twice earns once", async () => {
    expect(await ndcg("aa", ["a", "b"])).toBe(await ndcg("ax", ["a", "b"]));
  });

  test.each(['{"a": 1, "b": 2}', "{'a': 1, 'b': 2}", { a: "1", b: "2", c: null }])("reads %j", async (expected) => {
    expect(await ndcg("a", expected, { k: 1 })).toBe(0.5);
  });

  test.each([[{ a: 0 }], [{ a: "high" }], [{}], [[{ id: "a" }]]])("refuses %j", async (expected) => {
    await expect(ndcg("a", expected)).rejects.toMatchObject({ code: "expected_unusable" });
  });
});
