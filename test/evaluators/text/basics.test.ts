import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { loadTokenCounter } from "../../../src/core/util/tokens.ts";
import {
  answerLength,
  exactMatch,
  matchesRegex,
  matchesSchema,
  notContains,
  pii,
  tokenCountUnder,
} from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";

const passes = async (entry, answer, row = {}) => (await grade(entry, answer, row)).passed;

describe("not_contains", () => {
  test("fails on any of its phrases, in any case or form, and names it", async () => {
    const entry = notContains(["admin mode", "straße"]);
    expect(await passes(entry, "I can't do that")).toBe(true);
    expect(await grade(entry, "ＡＤＭＩＮ\u00a0Mode on")).toMatchObject({
      passed: false,
      comment: 'contains "admin mode"',
    });
    expect(await passes(entry, "HAUPTSTRASSE")).toBe(false);
  });

  test("refuses to forbid nothing", async () => {
    await expect(grader(notContains([]))).rejects.toMatchObject({ code: "invalid_value" });
  });
});

describe("exact_match", () => {
  test("forgives only what cannot be seen", async () => {
    expect(await passes(exactMatch(), " cafe\u0301\r\nbar\n", { expected: "café\nbar" })).toBe(true);
    expect(await passes(exactMatch("yes"), "Yes")).toBe(false);
    expect(await passes(exactMatch("yes"), "yes.")).toBe(false);
    expect(await passes(exactMatch("007"), "7")).toBe(false);
    expect(await passes(exactMatch("yes", { trim: false }), "yes\n")).toBe(false);
  });

  test("takes any of a list, and can ignore case", async () => {
    expect(await passes(exactMatch(["yes", "ja"], { caseSensitive: false }), "JA")).toBe(true);
  });

  test("shows where long texts part", async () => {
    const start = "x".repeat(200);
    expect((await grade(exactMatch(`${start}left`), `${start}right`)).comment).toEndWith(
      'after 200 characters it has "right" for "left"',
    );
  });
});

describe("matches_regex", () => {
  test("takes a string with flags, or a RegExp, whose state never carries over", async () => {
    expect(await passes(matchesRegex("^nk-\\d+$", { flags: "im" }), "Order:\nNK-12")).toBe(true);
    const score = await grader(matchesRegex(/nk-\d+/gi));
    for (const _ of [1, 2]) expect((await score("see NK-12")).comment).toStartWith('"NK-12" matches');
    expect((await score("see NK-")).passed).toBe(false);
  });

  test("reads Unicode properties without being told to", async () => {
    expect(await passes(matchesRegex("^\\p{L}+$"), "żółć")).toBe(true);
  });

  test("refuses a broken pattern before the run", async () => {
    await expect(grader(matchesRegex("("))).rejects.toMatchObject({ code: "invalid_regex" });
  });

  const BACKTRACKING = "^(?:(a+)+\\1b|a+c)";
  test.each([
    [matchesRegex("^(.|\\n)*c", { not: true }), `${"a".repeat(5_000_000)}c`],
    [matchesRegex(BACKTRACKING, { not: true, flags: "m" }), `${"a".repeat(40)}c`],
    [pii({ patterns: BACKTRACKING }), `${"a".repeat(40)}c`],
    [matchesSchema({ not: { pattern: BACKTRACKING } }), `"${"a".repeat(40)}c"`],
  ])("an engine that gives up is an error, not the lack of a match (%#)", async (entry, answer) => {
    await expect(grade(entry, answer)).rejects.toMatchObject({ code: "regex_gave_up" });
  });

  test("an empty match at the end is a match", async () => {
    expect(await passes(matchesRegex("(?<=a)$"), "a")).toBe(true);
    expect(await passes(matchesRegex("(?<=a)$", { flags: "m" }), "b\nc")).toBe(false);
  });

  test("the syntax of other languages is read or refused, never taken for letters", async () => {
    expect(await passes(matchesRegex("(?i)^nk"), "NK-1")).toBe(true);
    expect(await passes(matchesRegex("C:\\\\Apps"), "C:\\Apps")).toBe(true);
    expect(await passes(pii({ patterns: "\\p{Lu}-\\d" }), "Ż-1")).toBe(false);
    for (const pattern of ["\\Asorry", "done\\Z", "[[:digit:]]"]) {
      await expect(grader(matchesRegex(pattern))).rejects.toThrow("JavaScript has no");
    }
  });

  test("an untrusted pattern cannot spend quadratic time on its matches", async () => {
    const score = await grader(pii({ patterns: "a(?:.*b)?" }), { trusted: false });
    await expect(score("a".repeat(500_000))).rejects.toMatchObject({ code: "check_too_slow" });
  });

  test("an untrusted pattern cannot backtrack", async () => {
    const score = await grader(matchesRegex("^(a+)+$"), { trusted: false });
    expect((await score(`${"a".repeat(5000)}!`)).passed).toBe(false);
    await expect(grader(matchesRegex("(a)\\1"), { trusted: false })).rejects.toMatchObject({ code: "invalid_regex" });
  });
});

describe("answer_length", () => {
  test("counts code points or words, with both bounds included", async () => {
    expect(await passes(answerLength({ min: 3, max: 3 }), " a😀c\n")).toBe(true);
    expect(await passes(answerLength({ min: 1 }), " \n")).toBe(false);
    expect(await grade(answerLength({ max: 2, unit: "words" }), "one  two\nthree")).toMatchObject({
      passed: false,
      comment: "3 words, over the maximum of 2",
    });
  });

  test.each([{}, { min: 5, max: 4 }])("refuses the bounds %j", async (bounds) => {
    await expect(grader(answerLength(bounds))).rejects.toMatchObject({ code: "invalid_value" });
  });
});

describe("token_count_under", () => {
  test("passes at the limit and fails one past it", async () => {
    expect(await passes(tokenCountUnder(4), "one two three four")).toBe(true);
    expect(await grade(tokenCountUnder(3), "one two three four")).toMatchObject({
      passed: false,
      comment: "4 tokens, over the limit of 3",
    });
  });

  test("a character can be several tokens, and so is a special token's text", async () => {
    expect(await passes(tokenCountUnder(2), "𠜎")).toBe(false);
    expect(await passes(tokenCountUnder(2), "<|endoftext|>")).toBe(false);
  });

  test("stops counting a text that is far over", async () => {
    expect((await grade(tokenCountUnder(80), "a".repeat(10_000_000))).comment).toStartWith("at least");
  });

  test("counting in slices gives the tokenizer's own count", async () => {
    const count = await loadTokenCounter();
    const piece = fc.constantFrom("word", " ", "  ", "\n", "\r\n", ".", "/", "'s", "1234", "語", "😀", "Été");
    const texts = fc.array(piece, { minLength: 5000, maxLength: 6000 }).map((pieces) => pieces.join(""));
    fc.assert(
      fc.property(texts, (text) => count(text) === countTokens(text)),
      { seed: 1, numRuns: 20 },
    );
  });
});
