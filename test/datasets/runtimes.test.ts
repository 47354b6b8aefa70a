// Reading files and matching globs, through the command line, since each runtime has its own file and text APIs.
import { expect, test } from "bun:test";
import { evaluate } from "../subjects/support.ts";

const read = (path, files) => evaluate({ subject: { kind: "system" }, dataset: { kind: "file", path }, files });
const csvOf = (id) => `id,input,output\n${id},Hi,Hello\n`;

test.each([
  ["data/*.csv", ["(1)", "a"]],
  ["./data/**/*.csv", ["(1)", "a", "b"]],
  ["data/export (1)*.csv", ["(1)"]],
  ["data/{a,sub/b}.csv", ["a", "b"]],
  ["data/sub/../[!e].csv", ["a"]],
  ["data/.*.csv", ["hidden"]],
])("the glob %s finds %p", async (pattern, ids) => {
  const paths = { a: "a", "(1)": "export (1)", b: "sub/b", hidden: ".hidden" };
  const files = Object.fromEntries(Object.entries(paths).map(([id, name]) => [`data/${name}.csv`, csvOf(id)]));
  const { cases } = await read(pattern, files);
  expect(cases.map(({ id }) => id).sort()).toEqual(ids);
});

test("a glob in a folder that is not there finds nothing", async () => {
  expect((await read("none/*.csv", {})).reasons).toMatch(/^file_not_found: .*No file matches/);
});

test("characters that straddle the chunks of a file stay whole, and its byte-order mark is dropped", async () => {
  const output = "ü€😀".repeat(100_000);
  const files = {
    "a.csv": `\uFEFFid,input,output\na,Hi,${output}\n`,
    "b.json": `\uFEFF[{"input":"Hi","output":"${output}"}]`,
  };
  const { transcripts } = await read(["a.csv", "b.json"], files);
  expect(transcripts.map(({ finalText }) => finalText === output)).toEqual([true, true]);
});

test.each([
  ["Latin-1", Buffer.from(csvOf("Größe"), "latin1")],
  ["UTF-16", Buffer.from(`\uFEFF${csvOf("a")}`, "utf16le")],
  ["UTF-8 that ends within a character", Buffer.from(`${csvOf("a")}b,Hi,€`).subarray(0, -1)],
])("%s is refused", async (_, bytes) => {
  const { exitCode, reasons } = await read("rows.csv", { "rows.csv": bytes });
  expect([exitCode, reasons]).toEqual([2, expect.stringMatching(/^not_utf8/)]);
});

test.each([
  [
    '{"input": oops}',
    /^invalid_dataset: rows.jsonl:2: The row is not JSON: Unexpected (identifier "oops"|token 'o')\. /,
  ],
  [`{"input": "a", "x": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`, /^dataset_too_large: rows.jsonl:2/],
  [
    `{"id": 12345678901234567890, "x": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`,
    /^(dataset_too_large|invalid_dataset): rows.jsonl:2/,
  ],
])("a bad JSON row is placed (%#)", async (line, expected) => {
  const { reasons } = await read("rows.jsonl", { "rows.jsonl": `{"input": "a", "output": "b"}\n${line}\n` });
  expect(reasons).toMatch(expected);
});
