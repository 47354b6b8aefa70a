import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { contains, notContains } from "../../../src/evaluators/index.ts";
import { grade } from "../../support/grade.ts";
import { noShared, sharedRows } from "../../support/shared.ts";

/** Whether the phrase is found where it is wanted, and where it is forbidden. Negation swaps the two checks. */
async function found(phrase, text, options = {}) {
  const passes = async (entry) => (await grade(entry, text)).passed;
  const [wanted, forbidden] = [await passes(contains(phrase, options)), !(await passes(notContains(phrase, options)))];
  expect(await passes(notContains(phrase, { ...options, not: true }))).toBe(wanted);
  expect(await passes(contains(phrase, { ...options, not: true }))).toBe(!forbidden);
  return { wanted, forbidden };
}

const each = (phrase, ...texts) => texts.map((text) => [phrase, text]);

test.each([
  ...each(
    "30 days",
    "**30** days",
    "*30* days",
    "__30__ days",
    "_30_ days",
    "***30*** *days*",
    "`30` days",
    "30 **days**.",
  ),
  ...each(
    "30 days",
    "30\ndays",
    "30\r\n  days",
    "30\u202fdays",
    "> 30\n> days",
    "30<br>days",
    "30&nbsp;days",
    "30\\\ndays",
  ),
  ...each("30 days", "<b>30</b> days", "[30](https://x.example/a_(b)) days", "３０ days", "٣٠ days", "30 days¹"),
  ...each(
    "30 days",
    "- 30 days",
    "1. 30 days",
    "Window—30 days",
    "Yes.30 days",
    "...30 days",
    "130 days or 30 days",
    "~30 days",
  ),
  ...each(
    "30",
    "NK-30",
    "It is 30.",
    "30, 40",
    "[10,30,50]",
    "30%",
    "$30.00",
    "30,00 €",
    "2024-01-30",
    "30.01.2024",
    "A30",
  ),
  ...each("refund", "**re**fund", "**R**efund", "refunds", "re\u00adfund"),
  ...each("Answer: B", "**Answer:** B", "**Answer**: B", "Answer:\n\n**B**"),
  ...each("user_id", "user\\_id", "**user_id**", "_user_id_"),
  ...each("$30", "\\$30", "$**30**", "$20-$30", "**$30.00**"),
  ...each("-5", "−5 °C", "–5 °C", "是-5"),
  ...each("3-5 days", "3–5 days", "**3**‑**5** days"),
  ...each("30天", "30 天", "**30**天", "统一30天", "３０天"),
  ...each("退款政策", "退款\n政策", "**退款**政策"),
  ...each("iptal", "İptal", "İPTAL", "I\u0307ptal", "IPTAL"),
  ...each("ışık", "IŞIK", "Işık"),
  ...each("ακύρωση", "ΑΚΥΡΩΣΗ", "Ακύρωση"),
  ["İZMİR", "izmir"],
  ["Istanbul", "Işıklı İstanbul"],
  ["Q&A", "Q&amp;A"],
  ["don't", "don&#39;t"],
  ...each("10", "[10,20]", '{"ids":[5,10]}', "[10,200]", "range(1,10)", "[2.5,10]"),
  ["200", `[${"100,".repeat(20)}200${",300".repeat(20)}]`],
  ...each("1500 euros", "1,500 euros", "**1,500** euros"),
  ["$1,500", "$1500.00"],
  ["5%", "5\u00a0%"],
  ["$5", "$5 more"],
  ["**Note**", "**Note**: so"],
  ["30天", "编号123，30天内"],
  ["30天", "步骤1：**30**天"],
  ["9:30", "at 09:30"],
  ["3.12", "Python 3.12.1"],
  ["2024", "on 12/05/2024"],
  ["❤️", "I ❤ it"],
  ["\u200b", "a\u200bb"],
  ["–", "3–5"],
  ["\n- ", "List:\n- a"],
])("%j is in %j", async (phrase, text) => {
  expect(await found(phrase, text)).toEqual({ wanted: true, forbidden: true });
});

test.each([
  ...each("30 days", "130 days", "1.30 days", "1,30 days", "-30 days", "−30 days", "–30 days", ".30 days", "1:30 days"),
  ...each(
    "30 days",
    "**130** days",
    "**1**30 days",
    "1**30** days",
    "130\ndays",
    "１３０ days",
    "١٣٠ days",
    "~~30~~ days",
  ),
  ...each(
    "30",
    "300",
    "30.5",
    "30,000",
    "30.000",
    "30 000",
    "30'000",
    "30.05",
    "(-30)",
    "-$30",
    "是-30",
    "30万",
    "**-30**",
  ),
  ...each("500 euros", "1,500 euros", "1 500 euros", "1\u202f500 euros", "2,001,500 euros"),
  ...each("$30", "$300", "$30.99", "-$30", "$30,000.00"),
  ...each("2 cup", "1/2 cup", "½ cup"),
  ...each("三天", "十三天"),
  ["NK-1", "NK-12"],
  ...each("10", "[10.5,20]", "[-10,20]", "[110,20]", "[10,000]", "10,20 €", "(10,200)", "\\[10,200\\]", "10^6", "10²"),
  ...each("$5", "$5 million", "$5k", "~~$5~~ $7"),
  ...each("5", "5 million", "**5** million", "5 Thousand"),
  ["money back", "a money-back offer"],
  ["30 day", "a **30-day** trial"],
  ["1", "1½"],
  ["3.1", "3.14"],
  ["2.3", "1.2.3"],
  ["000円", "１，０００円"],
  ["10.0.0.1", "10.0.0.15"],
  ["-30", "20-30"],
  ["1,000", "1,000,000"],
  ["234", "2*3*4"],
  ["snakecase", "snake_case"],
  ["sik", "sık"],
  ["كتب", "كَتَبَ"],
])("%j does not count as wanted in %j, and still counts as forbidden", async (phrase, text) => {
  expect(await found(phrase, text)).toEqual({ wanted: false, forbidden: true });
});

test.each([
  ["**Note**", "Note"],
  ["**", "2 * 3"],
  ["a b", "ab"],
  ["therapist", "the rapist"],
  ["\n- ", "a - b"],
  [" cat ", "a category"],
  ["102", "10²"],
  ["\u200b", "ab"],
  ["–", "3-5"],
])("%j is not in %j", async (phrase, text) => {
  expect(await found(phrase, text)).toEqual({ wanted: false, forbidden: false });
});

test.each([
  ["cat", "A cat.", "category, bobcat"],
  ["cat", "_cat_", "**cat**egory"],
  ["cat", "the cat's", "cats"],
  ["caf", "caf!", "café"],
  ["кот", "Кот спит", "который"],
  ["कम", "कम है", "कमी है"],
  ["C++", "in C++.", "ObjC++"],
  ["30 days", "in 30 days", "130 days"],
  ["京都", "私は京都に行きます", "東京都に住む"],
  ["中国", "我在中国工作", "其中国家很多"],
  ["iPhone", "我的iPhone很好", "我的iPhones很好"],
  ["ตา", "ตาของฉัน", "ตารางเวลา"],
  ["서울", "서울에서는 비", "서울대학교"],
])("whole_words finds %j in %j, and not in %j", async (phrase, whole, part) => {
  expect(await found(phrase, whole, { wholeWords: true })).toEqual({ wanted: true, forbidden: true });
  expect((await found(phrase, part, { wholeWords: true })).wanted).toBe(false);
  if (!part.includes("**")) expect((await found(phrase, part, { wholeWords: true })).forbidden).toBe(false);
});

test.each([
  ["can", "I can’t"],
  ["cat", "cat_food"],
])("whole_words doubts %j in %j", async (phrase, text) => {
  expect(await found(phrase, text, { wholeWords: true })).toEqual({ wanted: false, forbidden: true });
});

test("case_sensitive changes only the case, and literal gives a plain search", async () => {
  expect((await found("I can't go", "I **can’t**\ngo", { caseSensitive: true })).wanted).toBe(true);
  expect((await found("’", "can't", { caseSensitive: true })).forbidden).toBe(false);
  expect((await found("30 Days", "130 days", { literal: true })).wanted).toBe(true);
  expect((await found("a  b", "a b", { literal: true })).forbidden).toBe(false);
});

test("a long phrase is also found after a match that cuts a number", async () => {
  const phrase = `5 ${"größe ".repeat(60)}`;
  expect((await found(phrase, `1${phrase}`)).wanted).toBe(false);
  expect((await found(phrase, `1${phrase}😀 ${phrase}`)).wanted).toBe(true);
});

test("a forbidden phrase is found whatever surrounds it, and wherever a wanted one is", async () => {
  const piece = fc.constantFrom(..."aI1 \n*_`\\[]()-.ıİß’–²天\u0301\u200b");
  const text = fc.string({ unit: piece, maxLength: 5 });
  const property = fc.asyncProperty(text, text, text, async (before, phrase, after) => {
    fc.pre(/\S/.test(phrase));
    expect((await found(phrase, before + phrase + after)).forbidden).toBe(true);
    const { wanted, forbidden } = await found(phrase, before + after);
    expect(forbidden || !wanted).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

describe.skipIf(noShared)("IFEval's published grades", () => {
  const length = ({ relation, num_words }) => (relation === "at least" ? { min: num_words } : { max: num_words - 1 });
  test.each([
    ["keywords:existence", ({ keywords }) => contains(keywords, { literal: true })],
    [
      "keywords:forbidden_words",
      ({ forbidden_words }) => notContains(forbidden_words, { literal: true, wholeWords: true }),
    ],
    [
      "length_constraints:number_words",
      (kwargs) => ({ kind: "answer_length", params: { ...length(kwargs), unit: "words", tokenize: "ifeval" } }),
    ],
  ])("%s", async (instruction, entryOf) => {
    const rows = sharedRows("data/ifeval/prompts.jsonl").filter((row) => row.instruction_ids.includes(instruction));
    expect(rows.length).toBeGreaterThan(10);
    for (const { instruction_ids, kwargs, response, followed } of rows) {
      const at = instruction_ids.indexOf(instruction);
      expect((await grade(entryOf(kwargs[at]), response)).passed).toBe(followed[at]);
    }
  });
});

test("ASCII text, which takes a quicker path, gives the results of any other", async () => {
  const markup = [
    "*",
    "**",
    "_",
    "`",
    "~~",
    "\\",
    "[",
    "](u)",
    "<b>",
    "</b>",
    "<br>",
    "&nbsp;",
    "&amp;",
    "\n",
    "> ",
    " ",
    "  ",
  ];
  const gaps = fc.array(fc.string({ unit: fc.constantFrom(...markup, "", "", ""), maxLength: 2 }), {
    minLength: 7,
    maxLength: 7,
  });
  const phrases = fc.constantFrom("ab", "ab cd", "a bcd", "abc d", "1 ab", "a&b", "a_b", "12", "a-b c");
  const property = fc.asyncProperty(phrases, gaps, async (phrase, between) => {
    const text = [...phrase, ""].map((letter, at) => between[at] + letter).join("");
    expect(await found(phrase, `x. ${text}`)).toEqual(await found(phrase, `é. ${text}`));
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 1000) });
});
