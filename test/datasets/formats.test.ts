import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { stringify } from "yaml";
import { ProofmarkError } from "../../src/core/errors.ts";
import { readCsv } from "../../src/datasets/formats/csv.ts";
import { jsonl } from "../support/project.ts";
import { noShared, sharedPath, sharedText } from "../support/shared.ts";
import { open, read, readFile, readRows, refusal, unplaced } from "./read.ts";

const cell = (text) => `"${text.replaceAll('"', '""')}"`;
const table = (rows, delimiter) =>
  [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.map(cell).join(delimiter)).join("\r\n");
const WRITERS = {
  "a.csv": (rows) => table(rows, ","),
  "a.tsv": (rows) => table(rows, "\t"),
  "a.json": (rows) => JSON.stringify(rows, null, 2),
  "a.jsonl": jsonl,
};

describe("every format", () => {
  test("gives back any text, wherever the file is cut into pieces", async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a ,;\t"\\\n[]{}é😀', "\r\n") }).map((each) => `x${each}`);
    const rowsOf = fc.array(fc.record({ input: text, expected: text, note: text }), { minLength: 3, maxLength: 8 });
    const property = fc.asyncProperty(rowsOf, fc.integer({ min: 65_300, max: 65_536 }), async (some, padding) => {
      const rows = [{ input: "p".repeat(padding), expected: "e", note: "n" }, ...some];
      const wanted = unplaced(await readRows(rows));
      for (const [path, write] of Object.entries(WRITERS))
        expect(unplaced(await readFile(path, write(rows)))).toEqual(wanted);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("gives cases or a coded error for any bytes", async () => {
    const parts = fc.constantFrom(...'[]{}",:;\\\n\r\t -1a\0', "input", '"input"', "output", "turns", "null", "sep=");
    const content = fc.oneof(fc.string({ unit: parts, maxLength: 30 }), fc.uint8Array());
    const property = fc.asyncProperty(
      fc.constantFrom(...Object.keys(WRITERS), "a.yaml"),
      content,
      async (path, bytes) => {
        const outcome = await readFile(path, bytes).catch((error) => error);
        expect(Array.isArray(outcome) || outcome instanceof ProofmarkError).toBe(true);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  test.each(Object.keys(WRITERS))("%s takes a 10 MB output, and batches by bytes", async (path) => {
    const rows = [...Array(40).fill(100_000), 10_000_000].map((size) => ({ input: "q", output: "o".repeat(size) }));
    const batches = await Array.fromAsync(open({ kind: "file", path }, { [path]: WRITERS[path](rows) }).cases());
    expect(batches.flat().map(({ output }) => output.finalText.length)).toEqual(
      rows.map(({ output }) => output.length),
    );
    expect(batches.length).toBeGreaterThan(10);
  });

  test.each([...Object.keys(WRITERS), "a.yaml"])("%s must be UTF-8", async (path) => {
    const text = (WRITERS[path] ?? stringify)([{ input: "Grüße" }]);
    for (const bytes of [Buffer.from(text, "latin1"), Buffer.from(`\uFEFF${text}`, "utf16le")]) {
      expect(await refusal(readFile(path, bytes))).toStartWith(`not_utf8 ${path}: `);
    }
    expect(await readFile(path, `\uFEFF${text}`)).toMatchObject([{ input: "Grüße" }]);
  });

  test.each([
    ["a.csv", 'input,expected\n\n"a\nb",c\nd,e\n', [3, 5]],
    ["a.jsonl", '{"input":"a"}\r\n\r\n{"input":"b"}', [1, 3]],
    ["a.json", '[\n{\n"input":"a"},\n\n{"input":"b"}]', [2, 5]],
    ["a.yaml", "# cases\n- input: a\n\n- input: b", [2, 4]],
  ])("%s knows each row's line", async (path, content, lines) => {
    expect((await readFile(path, content)).map(({ at }) => at)).toEqual(lines.map((line) => ({ file: path, line })));
  });

  test.each([
    ["a.csv", "input,expected\na,b\nc,d,e", "a.csv:3: The row has 3 cells under 2 headers"],
    ["a.csv", "input,expected\na", "a.csv:2: The row has 1 cell under 2 headers"],
    ["a.csv", "input,Input\na,b", 'a.csv:1: Two columns are called "Input"'],
    ["a.csv", 'input,expected\na,b\n"c,d\ne,f', "a.csv:3: A quoted cell is never closed"],
    ["a.csv", 'input,expected\n"Hi" she said,b\n"c",d', "a.csv:2: A quoted cell goes on after a quote"],
    ["a.csv", 'input, expected\na,b\nc, "d"', "a.csv:3: A space stands before a quoted cell"],
    ["a.csv", "Our cases,,\nq,a,\nb,c,d", "A title is passed over only"],
    ["a.csv", "input,expected,output\n,b,", "a.csv:2: The row has no input and no output"],
    ["a.csv", Buffer.from("input\na", "utf16le"), "not UTF-8"],
    ["a.jsonl", '{"input":"a"}\n{"input":', "invalid_dataset a.jsonl:2"],
    ["a.jsonl", `{"input":"a","x":${"[".repeat(200)}${"]".repeat(200)}}`, "dataset_too_large a.jsonl:1"],
    ["a.json", '[{"input":"a"},\n{"input":"b"}', "a.json:2: The array is never closed"],
    ["a.json", '[{"input":"a"}]\n[{"input":"b"}]', "a.json:2: There is more text"],
    ["a.json", '[{"input":"a"} {"input":"b"}]', "invalid_dataset a.json:1"],
    ["a.yaml", "input: a", "not a list of rows"],
    ["a.txt", "", "The format of a.txt is not known"],
    ["a.xls", "", "since it is a .xls file. In the spreadsheet, save it as .xlsx"],
    ["a.ods", "", "save it as .xlsx"],
    ["a.xlsx", "input\na", "a.xlsx: The file cannot be read as an .xlsx workbook"],
    ["a.xlsx", Buffer.from("d0cf11e0a1b11ae1", "hex"), "The workbook has a password"],
    ["a.parquet", "version https://git-lfs.github.com/spec/v1", "If it is in Git LFS"],
  ])("refuses %s %#", async (path, content, message) => {
    expect(await refusal(readFile(path, content))).toContain(message);
  });

  test.each([
    ["a.csv", 'input\n"'],
    ["a.jsonl", '{"input":"'],
    ["a.json", '[{"input":"'],
    ["a.yaml", "- input: "],
  ])("%s has a size limit", async (path, start) => {
    expect(await refusal(readFile(path, start + "a".repeat(65 << 20)))).toStartWith("dataset_too_large");
  });
});

describe("CSV", () => {
  test.each([
    ["a spreadsheet's", "\uFEFFInput; Expected \r\n\r\nHi, you;00420\r\n;\r\nBye;NA\r\n"],
    ["sep=", "sep=|\r\ninput|expected\r\nHi, you|00420\r\nBye|NA"],
    ["mixed line ends", 'input,expected\r\n"Hi, you",00420\nBye,"NA"\r\n'],
    ["CR line ends", 'input,expected\r"Hi, you",00420\rBye,NA\r'],
    ["spaces after commas", 'input, expected\n"Hi, you", "00420"\nBye, NA'],
    ["spaces after some commas", 'input, expected\n"Hi, you","00420"\nBye, NA'],
    ["pandas' index and an empty column", ',input,expected,\n0,"Hi, you",00420,\n1,Bye,NA,'],
    ["two files joined", 'input,expected\n"Hi, you",00420\ninput,expected\nBye,NA'],
  ])("%s gives the clean file's cases", async (_name, content) => {
    const clean = [
      { input: "Hi, you", expected: "00420" },
      { input: "Bye", expected: "NA" },
    ];
    expect(unplaced(await readFile("a.csv", content))).toEqual(unplaced(await readRows(clean)));
  });

  test("a list is one item a line, and a mapping is JSON", async () => {
    const row = {
      turns: "a\nb",
      tags: "x\ny",
      must_pass: "",
      evaluators: '[{"kind":"pii"}]',
      vars: '{"n":1}',
      output: "{}",
    };
    const [found] = await readFile("a.csv", table([row], ","));
    expect(found).toMatchObject({ input: "a", tags: ["x", "y"], evaluators: [{ kind: "pii" }], vars: { n: 1 } });
    expect(found.output.finalText).toBe("{}");
  });

  test.skipIf(noShared)("gives csv-spectrum's answers", async () => {
    const names = readdirSync(sharedPath("data/csv-spectrum/csvs"));
    expect(names).toHaveLength(11);
    for (const name of names) {
      const rows = await Array.fromAsync(readCsv(Bun.file(sharedPath(`data/csv-spectrum/csvs/${name}`)), name, ","));
      const answer = JSON.parse(sharedText(`data/csv-spectrum/json/${name.replace(".csv", ".json")}`));
      expect(rows.flat().map(({ value }) => value)).toEqual(answer);
    }
  });
});

test("JSON ids and answers keep all their digits", async () => {
  const [found] = await readFile("a.jsonl", '{"id":12345678901234567891,"input":"a","expected":98765432109876543210}');
  expect([found.id, found.expected]).toEqual(["12345678901234567891", "98765432109876543210"]);
});

describe("columns", () => {
  test("moves a column to a field, so that an expected answer is no variable", async () => {
    const columns = { input: "question", expected: "output" };
    const [found] = await readFile("a.csv", "Question,output,input\nq,a,extra", { columns });
    expect(found).toMatchObject({ input: "q", expected: "a", output: undefined });
    expect(found.vars).toEqual({ input: "extra" });
  });

  test.each([
    [
      { input: "qestion" },
      'unknown_column a.csv:2: There is no column "qestion" to read input from. Did you mean "question"?',
    ],
    [{ input: "question", expected: "anser" }, 'Did you mean "answer"?'],
    [{ inptu: "question" }, 'Did you mean "input"?'],
    [{ input: "question", id: "Question" }, "both id and input"],
  ])("refuses %j", async (columns, message) => {
    expect(await refusal(readFile("a.csv", "question,answer\nq,a", { columns }))).toContain(message);
  });
});

test("globs read each matching file once, in order, and must match", async () => {
  const contents = { "cases/b.csv": "input\nb", "cases/a.jsonl": '{"input":"a"}', "other.csv": "input\nc" };
  const cases = await read({ kind: "file", path: ["cases/*", "./cases/b.csv"] }, contents);
  expect(cases.map(({ input }) => input)).toEqual(["a", "b"]);
  expect(await refusal(read({ kind: "file", path: "cases/*.tsv" }, contents))).toContain("No file matches cases/*.tsv");
});
