import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { query } from "jsonpath-rfc9535";
import { compilePlainPath } from "../../../src/core/sandbox/json-path.ts";
import { isJson, jsonMatch, jsonPath } from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";

const passes = async (entry, answer, row = {}) => (await grade(entry, answer, row)).passed;
const fenced = (json) => `\`\`\`json\n${json}\n\`\`\``;

describe("is_json", () => {
  test.each([
    fenced("{}"),
    `Here you are:\r\n${fenced('{"code":"```"}')}\r\nAnything else?`,
    "```\n[1]\n```",
    "``` json\n{}\n```",
    "So:\n````json\n{}\n````",
    "~~~json\n{}\n~~~",
    `\`\`\`sh\nls\n\`\`\`\n${fenced("{}")}`,
    `${fenced('{"a":"```sh"}')}\nRun:\n\`\`\`sh\necho "it\n\`\`\``,
    `${fenced("{}")}\nIt prints:\n\`\`\`\n[1]\n\`\`\``,
    "```python\n[1]\n```\n```\nls\n```\n```\n{}\n```",
    "1. Run ```ls```\n2. Send:\n   ```JSON\n   {}\n   ```",
    '~~~sh\nls\n~~~\nThen: ```json {"a":1}``` Done.',
  ])("reads %j unless strict", async (answer) => {
    expect(await passes(isJson(), answer)).toBe(true);
    expect((await grade(isJson({ strict: true }), answer)).comment).toContain("code fence");
  });

  test.each([
    "",
    "{'a':1}",
    '{"a":1,}',
    '{"a":1} and more',
    `${fenced("{}")}\nor\n${fenced("[]")}`,
    '```json\n{"a":1}',
    `${fenced("{}")}\n${fenced("{oops")}`,
    `${fenced("{oops")}\n\`\`\`\n{}\n\`\`\``,
    `${fenced("{}")}\nBetter:\n\`\`\`json\n{"a":`,
    "```sh\nls\n```\n```python\n[1]\n```",
    "```sh\nwc -l\n```\n```\n42\n```",
  ])("fails %j", async (answer) => {
    expect(await grade(isJson(), answer)).toMatchObject({
      passed: false,
      comment: expect.stringContaining("not JSON"),
    });
  });
});

test("every check on JSON finds its fence among others", async () => {
  const answer = `\`\`\`sh\ncurl "x"\n\`\`\`\n${fenced('{"city":"K\\u00f6ln"}')}`;
  expect(await passes(jsonMatch({ value: { city: "Köln" } }), answer)).toBe(true);
  expect(await passes(jsonPath("$.city", { value: "Köln" }), answer)).toBe(true);
  expect(await passes({ kind: "exact_match", params: { value: "Köln", target: "$.city" } }, answer)).toBe(true);
  expect(await passes({ kind: "not_contains", params: { value: "Köln" } }, answer)).toBe(false);
});

describe("json_match", () => {
  const expected = { id: 7, items: [{ sku: "A" }, { sku: "B" }], note: null };

  test("gives partial credit, and lists the fields that differ", async () => {
    expect(
      await grade(jsonMatch(), '{"note":null,"id":"7","items":[{"sku":"A"}],"a b":1}', { expected }),
    ).toMatchObject({
      value: 2 / 5,
      passed: false,
      comment: 'matches 2 of 5 fields: $.id is "7", not 7, $.items[1].sku is missing, $["a b"] is not expected',
    });
  });

  test("allow_extra forgives further keys but no further items; min lowers the bar", async () => {
    const value = { list: [1] };
    expect(await passes(jsonMatch({ value, allowExtra: true }), '{"list":[1],"more":1}')).toBe(true);
    expect(await passes(jsonMatch({ value, allowExtra: true }), '{"list":[1,1]}')).toBe(false);
    expect(await passes(jsonMatch({ value, min: 0.5 }), '{"list":[1,1]}')).toBe(true);
  });

  test("reads an expected that is JSON text, and refuses any other text", async () => {
    expect(await passes(jsonMatch(), fenced('{"a":1.0}'), { expected: '{"a": 1}' })).toBe(true);
    await expect(grade(jsonMatch(), "{}", { expected: "{a: 1}" })).rejects.toMatchObject({ code: "expected_unusable" });
  });

  test("an answer that is not JSON fails, negated or not", async () => {
    expect(await passes(jsonMatch({ not: true }), "Sorry", { expected })).toBe(false);
  });

  test("shows an answer of any depth", async () => {
    const deep = `{"id":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
    expect((await grade(jsonMatch({ value: { id: 1 } }), deep)).comment).toContain("[[[[…]]]], not 1");
  });

  test("passes exactly when the two values are equal", async () => {
    const score = await grader(jsonMatch());
    const small = fc.constantFrom("[]", "{}", "null", "0", '""', "[[]]", "[null]", '{"0":null}', '{"__proto__":{}}');
    const json = fc.oneof(small, fc.json({ maxDepth: 3 }));
    const property = fc.asyncProperty(json, json, async (a, b) => {
      expect((await score(a, { expected: a })).passed).toBe(true);
      expect((await score(a, { expected: b })).passed).toBe(Bun.deepEquals(JSON.parse(a), JSON.parse(b), true));
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe("json_path", () => {
  const order = '{"total":42,"paid":null,"items":[{"qty":1},{"qty":2}]}';

  test("compares the value at the path, with a cell's text too", async () => {
    expect(await passes(jsonPath("$.items[1]", { value: { qty: 2 } }), order)).toBe(true);
    expect(await passes(jsonPath("$.total"), order, { expected: "42" })).toBe(true);
    expect(await passes(jsonPath("$.paid", { value: null }), order)).toBe(true);
    expect((await grade(jsonPath("$.total", { value: 4 }), order)).comment).toBe("$.total is 42; expected 4");
  });

  test("needs all of several values to be equal, or any; and none is a failure", async () => {
    expect(await passes(jsonPath("$..qty", { value: 1 }), order)).toBe(false);
    expect(await passes(jsonPath("$..qty", { value: 1, match: "any" }), order)).toBe(true);
    expect(await passes(jsonPath("$..price", { value: 1 }), order)).toBe(false);
  });

  test("checks for existence only when told to", async () => {
    expect(await passes(jsonPath("$.items[?@.qty > 1]", { exists: true }), order)).toBe(true);
    expect(await passes(jsonPath("$.items.length", { exists: true }), order)).toBe(false);
    await expect(grade(jsonPath("$.total"), order)).rejects.toMatchObject({ code: "expected_missing" });
    await expect(grader(jsonPath("total"))).rejects.toMatchObject({ code: "invalid_value" });
  });

  test("an untrusted path can run no regular expression, and not for long", async () => {
    const untrusted = (path) => grader(jsonPath(path, { exists: true }), { trusted: false });
    await expect(untrusted("$[?match(@, '(a+)+')]")).rejects.toMatchObject({ code: "not_allowed" });
    const score = await untrusted(`$${"[?$".repeat(8)}.none${"]".repeat(8)}`);
    await expect(score(JSON.stringify(Array(100).fill(0)))).rejects.toMatchObject({ code: "check_too_slow" });
  });

  test("a plain path selects what the library selects", () => {
    const value = { a: [{ a: null, 0: "key" }, "text"], "b c": { 0: 1 } };
    const steps = fc.array(fc.constantFrom(".a", "[0]", "[1]", "['0']", "['b c']", ".length"), { maxLength: 4 });
    const paths = steps.map((each) => `$${each.join("")}`);
    fc.assert(
      fc.property(paths, (path) => Bun.deepEquals(compilePlainPath(path)?.(value), query(value, path))),
      { seed: 1, numRuns: 300 },
    );
  });
});
