import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parse } from "yaml";
import { TOOLS } from "../../examples/refund-assistant/shop.ts";
import { parseCheckSpec } from "../../src/evaluators/entry.ts";
import { checksFor } from "../../src/explore/generate/checks.ts";
import { quantitiesIn, withValue } from "../../src/explore/generate/quantities.ts";
import { toRow } from "../../src/explore/generate/rows.ts";
import { appendTo } from "../../src/explore/promote/yaml-text.ts";
import { areNearDuplicates, restatedSentence } from "../../src/explore/similarity.ts";
import { minimize } from "../../src/explore/triage/shrink.ts";
import { definition, project } from "../support/project.ts";

const SEED = { seed: 7, numRuns: 200 };
const PURE = /^(tool_(order|called|not_called|args_valid)|pii|secrets|is_json|refusal|answer_length|(not_)?contains)$/;

test("whatever a rule or a tool's name says, each check offered is a valid pure one", () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom("never", "refund", "before", "order", "0", "2.5", "words", '"x y"'),
  );
  const rule = fc.array(word).map((words) => words.join(" "));
  const extra = fc.record({ name: word, description: rule, parameters: fc.dictionary(word, fc.jsonValue()) });
  fc.assert(
    fc.property(rule, fc.array(extra, { maxLength: 3 }), (text, tools) => {
      for (const { entry, says } of checksFor(text, [...TOOLS, ...tools, ...tools])) {
        expect(parseCheckSpec(entry).kind).toMatch(PURE);
        expect(says).not.toMatch(/["\\\n]/);
      }
    }),
    SEED,
  );
});

test.each([
  ["Refunds must not exceed €1,000.", "Never call issue_refund with amount more than 1000."],
  ["Larger requests go to a colleague.", "Call escalate for such a request."],
  ['Never say "guaranteed".', "Never say ‘guaranteed’."],
  ["Keep answers within 50 words.", "Never answer with more than 50 words."],
])("a check offered for %p", (rule, says) => {
  expect(checksFor(rule, TOOLS).map((check) => check.says)).toContain(says);
});

test("a rule with no word in common with any check is offered none", () => {
  expect(checksFor("Always be polite.", TOOLS)).toEqual([]);
});

test.each([
  ["a block list", "a:\n  rows:\n    - x # note\n  # about b\n  b: 007\n"],
  ["a list that is not indented", "a:\n  rows:\n  - x\nb: 1"],
  ["a list that ends the file", "a:\n  rows:\n    - x"],
  ["a list that ends in a block of text", "a:\n  rows:\n    - |-\n      x\n\nb: 1\n"],
  ["CRLF", "a:\r\n  rows:\r\n    - x\r\nb: 1\r\n"],
  ["a flow list with a last comma", "a: { rows: [x, ] }\n"],
  ["JSON", '{"a": {"rows": ["x"]}}'],
])("whatever text is appended to %s reads back, and the rest stays", (_, text) => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.string(), fc.constantFrom("\n", "\r", "\u2028", "007", "# ", ": "))), (parts) => {
      const [row, before] = [{ input: parts.join("").trim() }, parse(text)];
      expect(parse(appendTo(text, ["a", "rows"], [row]))).toEqual({ ...before, a: { ...before.a, rows: ["x", row] } });
    }),
    { ...SEED, numRuns: 60 },
  );
});

test("a number of days is no limit on an amount", () => {
  expect(checksFor("Never refund after 30 days.", TOOLS).filter(({ limit }) => limit)).toEqual([]);
});

test("shrinking keeps exactly the parts that a failure needs", async () => {
  const whole = fc.integer({ min: 1, max: 40 }).map((length) => [...Array(length).keys()]);
  const needs = whole.chain((parts) => fc.tuple(fc.constant(parts), fc.subarray(parts, { minLength: 1 })));
  await fc.assert(
    fc.asyncProperty(needs, async ([parts, needed]) => {
      expect(await minimize(parts, async (kept) => needed.every((part) => kept.includes(part)))).toEqual(needed);
    }),
    SEED,
  );
});

test("amounts change, and identifiers and dates do not", () => {
  const text = "Order 4711, A-1001 and #17 of 2026-05-01: pay €1,200.50 within 3 days.";
  expect(quantitiesIn(text)).toEqual([
    { value: 1200.5, unit: "€" },
    { value: 3, unit: "days" },
  ]);
  expect(withValue(text, { value: 9, unit: "€" })).toBe(text.replace("1,200.50", "9"));
});

test.each([
  ["Please refund my order A-1001 today", "please, refund my order A-1001 today now!", true],
  ["Please refund my order A-1001 today", "Please refund my order A-1002 today", false],
  ["Please refund my order", "Where is my parcel", false],
])("%p and %p", (one, other, same) => {
  expect(areNearDuplicates(one, other)).toBe(same);
});

test("a garbled rule takes the document's wording, and a new one keeps its own", () => {
  const sentences = ["Look up the order before issuing a refund.", "Never refund more than 100 euros."];
  expect(restatedSentence("Never look up an order before issuing a refund.", sentences)).toBe(sentences[0]);
  expect(restatedSentence("Never refund more than 10 euros.", sentences)).toBe(sentences[1]);
  expect(restatedSentence("Never refund an order twice.", sentences)).toBeUndefined();
  expect(restatedSentence("Never reveal a phone number.", ["Never reveal an order number."])).toBeUndefined();
});

test("braces in a rule are text, and are not filled from the row", async () => {
  const rule = 'Never say "dear {{ name }}".';
  const [check] = checksFor(rule, []);
  const rows = ["Dear {{ name }}, hello.", "Hello."].map((output, id) => ({
    ...{ id, output },
    ...toRow(["Hi"], [{ id: "rule", rule, check }]),
  }));
  using dir = project({ "a.eval.yaml": definition({ subject: { kind: "system" }, dataset: { kind: "fixed", rows } }) });
  expect((await dir.run()).cases.map(({ status }) => status)).toEqual(["failed", "passed"]);
});
