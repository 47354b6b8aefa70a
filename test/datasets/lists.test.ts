// Lists in cells.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseCell } from "../../src/datasets/values.ts";
import { evaluate } from "../subjects/support.ts";
import { readFile, refusal } from "./read.ts";

const csv = (rows) =>
  [Object.keys(rows[0]), ...rows.map(Object.values)]
    .map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join())
    .join("\n");

/** Scores recorded rows from a CSV file, and gives each row's status. */
async function score(evaluator, rows) {
  const files = { "a.csv": csv(rows.map((row, id) => ({ id: String(id), input: "q", ...row }))) };
  const evaluators = [evaluator, { name: "always", kind: "not_contains", params: { value: "never said" } }];
  const result = await evaluate({
    subject: { kind: "system" },
    dataset: { kind: "file", path: "a.csv" },
    files,
    evaluators,
  });
  return { ...result, statuses: result.cases.sort((a, b) => a.id - b.id).map(({ status }) => status) };
}

test.each([
  [`['a', "it's", 'x\\n\\'y\\xe9\\U0001f600']`, ["a", "it's", "x\n'yé😀"]],
  ["['a' 'b'\n 'c']", ["a", "b", "c"]],
  ["[ 1.  -2.5  1e-05]", [1, -2.5, 0.00001]],
  ["[np.str_('a'), np.int64(3), np.float64(nan), None, True]", ["a", 3, null, null, true]],
  ["[{'ids': array(['a', 'b'], dtype=object)}\n {'ids': ()}]", [{ ids: ["a", "b"] }, { ids: [] }]],
  ["('a',)", ["a"]],
  ["{'a', 'b'}", ["a", "b"]],
  ["[“a”, “b”,]", ["a", "b"]],
  ["[007, 12345678901234567890]", ["007", 12345678901234567890n]],
])("%s is a list", (cell, list) => expect(parseCell(cell)).toEqual(list));

test.each([
  "[REDACTED]",
  "[1] Smith",
  "['a'] or ['b']",
  "(1, 2)",
  "{1, 2}",
  "{name}",
  "[2025-03-01]",
  "('a')",
  "[None of these]",
])("%s is text", (cell) => expect(parseCell(cell)).toBe(cell));

test("any texts survive Python's way of printing them, and odd cells take linear time", () => {
  const print = (text) => `'${text.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."a ,'\"\\\n[]n“é😀") }), { minLength: 1 });
  const property = fc.property(texts, fc.constantFrom(", ", " ", "\n "), (items, separator) => {
    expect(parseCell(`[${items.map(print).join(separator)}]`)).toEqual(items);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  for (const unit of ["[", "1", "1 ", " ", "'", "array("]) expect(parseCell(`[${unit.repeat(300_000)}x`)).toBeString();
});

test.each([{ column: "banned" }, "{{ banned }}"])("not_contains reads each item of %j", async (value) => {
  const cells = [
    "['red', 'blue']",
    '["blue", "red"]',
    "['blue' 'red']",
    "[404, 500]",
    "[404]",
    "[1.50, 7]",
    "['red', None, '']",
  ];
  const rows = [...cells, "['green']", "[1]"].map((banned) => ({ banned, output: "A red 404 for 1.50, 1 in all" }));
  const { statuses } = await score({ kind: "not_contains", params: { value } }, rows);
  expect(statuses).toEqual([...cells.map(() => "failed"), "passed", "passed"]);
});

test("an empty list skips its check, and text in brackets stays text", async () => {
  const rows = ["[]", "[REDACTED]", "[1]", '["[a, b]"]'].map((cell) => ({ cell, output: "REDACTED 1 [a, b]" }));
  const { statuses } = await score({ kind: "contains", params: { value: { column: "cell" } } }, rows);
  expect(statuses).toEqual(["passed", "failed", "failed", "passed"]);
  const pattern = { kind: "matches_regex", params: { pattern: { column: "cell" } } };
  expect((await score(pattern, [{ cell: "[1,2]", output: "," }])).statuses).toEqual(["passed"]);
});

test.each(["[red, blue]", "['red', 'blue'", "['a' 'b' ... 'z']"])("%s is refused as a list", async (banned) => {
  const check = { kind: "not_contains", params: { value: { column: "banned" } } };
  expect((await score(check, [{ banned, output: "red" }])).reasons).toMatch(
    /^invalid_row: a.csv:2: .* looks like a list/,
  );
});

test.each(["", "[]"])("a column that is %j in every row is a config_error", async (banned) => {
  const check = { kind: "not_contains", params: { value: { column: "banned" } } };
  const { exitCode, reasons } = await score(check, [
    { banned, output: "a" },
    { banned: " ", output: "b" },
  ]);
  expect([exitCode, reasons]).toEqual([2, expect.stringContaining('The column "banned" is blank in every row')]);
});

test("so is a column that only a row's own check names", async () => {
  const rows = [{ input: "q", output: "a", evaluators: [{ kind: "contains", params: { value: { column: "word" } } }] }];
  expect((await evaluate({ subject: { kind: "system" }, rows })).reasons).toContain('No row has the column "word"');
});

test.each([
  ["contains", "['30 days', 'receipt']", "30 days, with a receipt", "30 days"],
  ["exact_match", "['yes', 'yeah']", "yeah", "no"],
  ["exact_match", "['a', 'b']", "['a', 'b']", "['b', 'a']"],
  ["exact_match", "[1, 2]", "[1, 2]", "1"],
  ["json_match", "{'ok': True, 'ids': ['a']}", '{"ok": true, "ids": ["a"]}', '{"ok": false, "ids": ["a"]}'],
])("%s reads the expected cell %s", async (kind, expected, right, wrong) => {
  const { statuses } = await score(
    { kind },
    [right, wrong].map((output) => ({ expected, output })),
  );
  expect(statuses).toEqual(["passed", "failed"]);
});

test("tags and passages are lists, and records, the input and the output stay text", async () => {
  const rows = [
    { input: "['a', 'b']", output: "['c']", tags: "[x, y]", context: "[{'id': 'd1', 'text': 'One'}, 'Two']" },
    { input: "q", output: "a", tags: "['x' 'y']", context: '[{"sku": 1}]' },
  ];
  expect(await readFile("a.csv", csv(rows))).toMatchObject([
    {
      input: "['a', 'b']",
      output: { finalText: "['c']" },
      tags: ["x", "y"],
      context: [{ id: "d1", text: "One" }, { text: "Two" }],
    },
    { tags: ["x", "y"], context: [{ text: '[{"sku": 1}]' }] },
  ]);
});

const FORBIDS_COLUMN = { kind: "not_contains", params: { value: { column: "banned" } } };

test.each([
  [FORBIDS_COLUMN, "banned", ["[Bonn]", "[]", "['Washington, DC']"]],
  [FORBIDS_COLUMN, "banned", ["{Bonn,Köln}", '{"New York"}']],
  [{ kind: "not_contains", params: { value: "{{ banned }}" } }, "banned", ["[Bonn]"]],
  [{ kind: "contains", not: true }, "expected", ["[Bonn]"]],
  [{ kind: "contains", not: true }, "expected", ["[Bonn, Köln]", "Ulm"]],
  [{ kind: "contains" }, "expected", ["[Bonn, Köln]", "[Ulm]"]],
])("%j refuses a %s column of %j, which a database wrote without quotes", async (check, column, cells) => {
  const { exitCode, reasons } = await score(
    check,
    cells.map((cell) => ({ [column]: cell, output: "Bonn" })),
  );
  expect([exitCode, reasons]).toEqual([2, expect.stringMatching(/a.csv:2: .* could be a list or one phrase/)]);
});

test("a forbidden placeholder is text beside plain phrases, in a list, and outside a table", async () => {
  for (const cells of [
    ["[NAME]", "Dear"],
    ['["[NAME]"]', '["Dear"]'],
  ]) {
    const rows = cells.map((banned) => ({ banned, output: "Dear name" }));
    expect((await score(FORBIDS_COLUMN, rows)).statuses).toEqual(["passed", "failed"]);
  }
  const rows = [{ banned: "[NAME]", output: "Dear name" }];
  expect((await evaluate({ subject: { kind: "system" }, rows, evaluators: [FORBIDS_COLUMN] })).exitCode).toBe(0);
});

test("a forbidden expected list that JSON holds as text is refused", async () => {
  const rows = [{ expected: "['red', 'blue']", output: "red" }];
  const evaluators = [{ kind: "contains", not: true }];
  expect((await evaluate({ subject: { kind: "system" }, rows, evaluators })).reasons).toContain("could be a list");
});

test.each([
  ["[x, 'y, z', NULL, 'it\\'s']", ["x", "y, z", "it's"]],
  ['{x,"y z"}', ["x", "y z"]],
  ["[x; kids' toys]", ["x", "kids' toys"]],
])("the names in %s need no quotes", async (tags, names) => {
  expect((await readFile("a.csv", csv([{ input: "q", tags }])))[0].tags).toEqual(names);
});

test("nor do the ids of relevant passages", async () => {
  const output = { final_text: "a", context: ["d1", "d2"].map((id) => ({ id, text: id })) };
  const rows = ["[d1, d2]", "[d1]", "[d3]"].map((expected, id) => ({ id, input: "q", expected, output }));
  const evaluators = [{ kind: "retrieval", params: { min: 1 } }];
  const { cases } = await evaluate({ subject: { kind: "system" }, rows, evaluators });
  expect(cases.sort((a, b) => a.id - b.id).map(({ status }) => status)).toEqual(["passed", "passed", "failed"]);
});

test.each([
  ["input", "[{'role': user, 'content': 'Hi, there'}]"],
  ["messages", "[{'role': user, 'content': Hi}]"],
  ["input", '[{"role": "user", "content": "A cell that was cut sh'],
  ["turns", "[Hi, More please]"],
])("%s of %s is refused, and not sent as one message", async (column, cell) => {
  expect(await refusal(readFile("a.csv", csv([{ [column]: cell }])))).toContain(`a.csv:2: ${column} cannot be`);
});

test("pandas' flags are floats in a column with a blank", async () => {
  const cases = await readFile("a.csv", "input,must_pass\na,1.0\nb,\nc,0.0");
  expect(cases.map(({ mustPass }) => mustPass)).toEqual([true, undefined, false]);
});
