import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { bleu, chrf, editSimilarity, rouge, tokenF1 } from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";
import { noShared, sharedRows } from "../../support/shared.ts";

const measured = async (entry, answer, expected) => (await grade(entry, answer, { expected })).value;

describe.skipIf(noShared)("the reference implementations' values", () => {
  test("for 126 real answers", async () => {
    for (const row of sharedRows("data/text-metrics/pairs.jsonl")) {
      const score = (entry) => measured(entry, row.hypothesis, row.reference);
      expect(await score(bleu({ tokenize: "13a" }))).toBeCloseTo(row.bleu / 100, 10);
      expect(await score(chrf({ normalize: false }))).toBeCloseTo(row.chrf / 100, 10);
      for (const variant of ["rouge1", "rouge2", "rougeL"] as const) {
        for (const measure of ["precision", "recall", "f"] as const) {
          expect(await score(rouge({ variant, measure, tokenize: "ascii" }))).toBeCloseTo(row[variant][measure], 10);
        }
      }
    }
  });

  test("for the published single sentences, with their options", async () => {
    const rows = sharedRows("data/text-metrics/published.jsonl").filter((row) => row.hypotheses.length === 1);
    expect(rows.length).toBeGreaterThan(50);
    for (const { metric, hypotheses, references, options, expected, tolerance } of rows) {
      const isRouge = metric.startsWith("rouge");
      const entry = isRouge ? rouge({ variant: metric, tokenize: "ascii" }) : { kind: metric, params: options };
      const value = await measured(entry, hypotheses[0], references[0]);
      expect(Math.abs(isRouge ? value - expected.f : value * 100 - expected)).toBeLessThanOrEqual(tolerance);
    }
  });
});

test("edit_similarity is the share of characters that need no edit", async () => {
  expect(await grade(editSimilarity("sitting", { min: 0.6 }), "kitten\n")).toMatchObject({
    value: 1 - 3 / 7,
    passed: false,
    comment: '3 edits away from "sitting"',
  });
  expect(await measured(editSimilarity(), "ab😀d", "ab😁d")).toBe(0.75);
  expect(await measured(editSimilarity({ caseSensitive: false }), "STRASSE", "Straße")).toBe(1);
});

test("token_f1 ignores order, case, punctuation and articles, and counts repeats once each", async () => {
  expect(await measured(tokenF1(), "Tower, the Eiffel!", "eiffel tower")).toBe(1);
  expect(await measured(tokenF1(), "red red red", "red wine")).toBe(0.4);
  expect(await measured(tokenF1(), "", "A")).toBe(0);
  expect(await measured(tokenF1(), "(a)", "A")).toBe(1);
});

test("rouge reads a reference in another script", async () => {
  expect(await measured(rouge(), "Привет, мир 2024", "привет мир 2024")).toBe(1);
  expect(await measured(rouge(), "До свидания 2024", "привет мир 2024")).toBeCloseTo(1 / 3);
  expect(await measured(rouge({ variant: "rouge1" }), "我爱猫", "我爱狗")).toBeCloseTo(2 / 3);
});

test("bleu pools its references, where the others take the best one", async () => {
  const references = ["one two three four x", "y two three four five"];
  expect(await measured(bleu(), "one two three four five", references)).toBe(1);
  expect(await measured(rouge(), "one two three four five", references)).toBe(0.8);
});

test.each([editSimilarity(), rouge()])("$kind refuses texts past its limit", async (entry) => {
  const long = "word ".repeat(10_001);
  await expect(measured(entry, long, long)).rejects.toMatchObject({ code: "text_too_long" });
  expect(await measured(entry, long, "word")).toBeGreaterThan(0);
});

describe.each([editSimilarity(), tokenF1(), rouge(), bleu(), chrf()])("$kind", (entry) => {
  test("gives 1 to the reference itself, 0 to an empty answer, and never throws in between", async () => {
    const score = await grader(entry);
    const text = fc.string({ unit: "grapheme" });
    const property = fc.asyncProperty(text, text, async (answer, rest) => {
      const row = { expected: `word ${rest}` };
      expect((await score(row.expected, row)).value).toBeCloseTo(1, 12);
      expect((await score("", row)).value).toBe(0);
      expect((await score(answer, row)).value).toBeWithin(0, 1.000001);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("refuses a blank reference", async () => {
    await expect(measured(entry, "x", " ")).rejects.toMatchObject({ code: "expected_missing" });
  });
});
