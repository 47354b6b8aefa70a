import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { numberMatch } from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";
import { noShared, sharedRows } from "../../support/shared.ts";

const match = await grader(numberMatch());
const matchLast = await grader(numberMatch({ pick: "last" }));
const passes = async (answer, expected) => (await match(answer, { expected })).passed;

test.each([
  ["You owe $1,450.00.", "1450"],
  ["1450", "$1,450"],
  ["It fell to −12 °C", "-12"],
  ["a loss of -$1,200", "-1200"],
  ["a loss of $-1,200", "-1200"],
  ["x=-3", "-3"],
  ["negative 4", "-4"],
  ["Total:\n- 12", "12"],
  ["about 15%.", "15"],
  ["Das macht 1.450,50 €", "1450.5"],
  ["1.450.000 Einwohner", "1450000"],
  ["soit 1\u202f450,5", "1450.5"],
  ["1 450 000", "1450000"],
  ["CHF 1'450.50", "1450.5"],
  ["₹12,34,567", "1234567"],
  ["3,5 Liter", "3.5"],
  ["0,125", "0.125"],
  ["3, 500", "500"],
  ["in 2019 450 came", "450"],
  ["p = .05", "0.05"],
  ["so...5", "5"],
  ["1e-3", "0.001"],
  ["1.5 × 10^6", "1500000"],
  ["$2.5 million", "2500000"],
  ["3/4", "0.75"],
  ["1 1/2 cups", "1.5"],
  ["due 1/2/2024", "2024"],
  ["\\boxed{\\frac{1}{3}}", "2/6"],
  ["$\\$1{,}450$", "1450"],
  ["**24 m^2**", "24"],
  ["24 cm2", "24"],
  ["007", 7],
  ["It is minus 12", "-12"],
  ["1½ cups", "1.5"],
  ["-½", "-0.5"],
  ["$2.5M", "2500000"],
  ["€5k.", "5000"],
  ["a 5m rope", "5"],
  ["2,5 Millionen", "2500000"],
  ["４２", "٤٢"],
  ["1_000_000", "1000000"],
  ["10^3", "1000"],
  ["12345678901234567890", "12,345,678,901,234,567,890"],
  [`42 ${"and so on ".repeat(100)}`, "42"],
])("reads %j as %j", async (answer, expected) => {
  expect(await passes(answer, expected)).toBe(true);
});

test.each([
  ["Total 128", "8"],
  ["12", "-12"],
  ["-12", "12"],
  ["8, or rather 9", "8"],
  ["3/4", "4"],
  ["1,450", "450"],
  ["1 450", "450"],
  ["3,5", "5"],
  ["5 million", "5"],
  ["$5k", "5"],
  ["10^3", "3"],
  ["1½", "1"],
  ["no idea", "0"],
  ["", "0"],
  [`1${"0".repeat(2000)}`, "0"],
  ["12345678901234567891", "12345678901234567890"],
])("does not take %j for %j", async (answer, expected) => {
  expect(await passes(answer, expected)).toBe(false);
});

test("a difference exactly at the tolerance passes", async () => {
  expect((await grade(numberMatch(1, { tolerance: 0.1 }), "1.1")).passed).toBe(true);
  expect(await grade(numberMatch(1, { tolerance: 0.1 }), "1.11")).toMatchObject({
    passed: false,
    comment: "the last number, 1.11, is not 1 ± 0.1",
  });
});

test("decimal_comma settles the forms that could be either", async () => {
  expect((await grade(numberMatch(1450, { decimalComma: true }), "1.450 €")).passed).toBe(true);
  expect((await grade(numberMatch(1.45, { decimalComma: true }), "1,450 kg")).passed).toBe(true);
});

test.each([["many"], ["3 or 4"], [""], [{ total: 3 }], [2 ** 60]])("refuses to expect %j", async (expected) => {
  await expect(match("3", { expected })).rejects.toMatchObject({ code: "expected_unusable" });
});

test("reads back whatever a locale prints, and never takes it for its neighbour", async () => {
  const locales = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "sv-SE");
  const property = fc.asyncProperty(fc.integer(), locales, async (cents, locale) => {
    const answer = `It comes to ${(cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 })} €.`;
    return (await passes(answer, cents / 100)) && !(await passes(answer, (cents + 1) / 100));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["pages 10-12", "12"],
  ["from $10–$12", "12"],
  ["5%-7%", "7"],
  ["order NK-1042", "1042"],
  ["1,2,3", "3"],
  ["20 minus 12", "12"],
  ["The total is \\boxed{72} for the 3 days.", "3"],
  ["Answer: 5 or $1,450", "1450"],
])("pick: last reads %j as %j", async (answer, expected) => {
  expect((await matchLast(answer, { expected })).passed).toBe(true);
  expect(await passes(answer, expected)).toBe(false);
});

test.skipIf(noShared).each([
  ["the default", match],
  ["pick: last", matchLast],
])("%s agrees with every published label of GSM8K", async (_, check) => {
  const rows = sharedRows("data/gsm8k/outputs.jsonl");
  const scores = await Promise.all(rows.map(({ output, expected }) => check(output, { expected })));
  expect(rows.filter((row, index) => scores[index].passed !== row.is_correct)).toEqual([]);
});
