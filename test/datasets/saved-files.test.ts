// Files as other programs save them. fixtures/make.py wrote those in fixtures/.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { strToU8, unzipSync, zipSync } from "fflate";
import { ProofmarkError } from "../../src/core/errors.ts";
import { definition, project } from "../support/project.ts";
import { startService } from "../support/service.ts";
import { noShared, sharedPath } from "../support/shared.ts";
import { open, read, readFile, readRows, refusal, unplaced } from "./read.ts";

const bytesOf = (name) => readFileSync(join(import.meta.dir, "fixtures", name));
const readFixture = (name, options = {}) => readFile(name, bytesOf(name), options);
const suite = (path, evaluators = [{ kind: "contains" }], more = {}) =>
  definition({ subject: { kind: "system" }, dataset: { kind: "file", path }, evaluators, ...more });

describe("the same cases", () => {
  const meaning = ({ id, input, expected, expectedList, context, tags, vars, output }) => {
    return { id, input, expected: expectedList ?? expected, context, tags, vars, output };
  };
  const rows = [
    {
      input: "How long is the warranty?",
      expected: ["2 years", "receipt"],
      output: "2 years, with the receipt.",
      context: ["Warranty: 2 years.", "Keep the receipt."],
      tags: ["policy", "long, wordy"],
      city: "Oslo",
    },
    {
      input: 'Which "gate", please?\nThanks',
      expected: ["042"],
      output: "Gate 042.",
      context: "Gate 042",
      tags: "travel",
      city: "São Paulo",
    },
    { input: "哪个城市?", expected: ["Zürich", "it's"], output: "Zürich", city: "東京" },
  ];

  test.each(readdirSync(join(import.meta.dir, "fixtures/same")))("%s gives them, with their ids", async (name) => {
    expect((await readFixture(`same/${name}`)).map(meaning)).toEqual((await readRows(rows)).map(meaning));
  });

  test("give one verdict on the command line, from every reader and decompressor", async () => {
    const names = ["polars.xlsx", "numpy.csv", "polars.parquet", "pandas-gzip.parquet", "pandas-brotli.parquet"];
    using dir = project({
      ...Object.fromEntries(names.map((name) => [`data/${name}`, bytesOf(`same/${name}`)])),
      "data/~$polars.xlsx": "a lock file",
      "suite.yaml": suite("data/*"),
    });
    const { cases } = await dir.run("suite.yaml");
    expect(cases.map(({ input, status }) => `${status} ${input}`).sort()).toEqual(
      rows.flatMap(({ input }, index) => names.map(() => `${index < 2 ? "passed" : "failed"} ${input}`)).sort(),
    );
  });

  test.each(["polars.xlsx", "polars.parquet"])("are resumed and rescored against a baseline from %s", async (path) => {
    const live = (more) => suite(path, undefined, { subject: { kind: "agent", cmd: ["cat", "reply.json"] }, ...more });
    using dir = project({
      [path]: bytesOf(`same/${path}`),
      "suite.yaml": live(),
    });
    expect((await dir.run("suite.yaml")).run.candidates[0].cases.errored).toBe(3);
    dir.write("reply.json", JSON.stringify({ final_text: "2 years, receipt, 042, Zürich, it's" }));
    const resumed = await dir.run("suite.yaml", "--resume");
    expect([resumed.exitCode, (await dir.cli("baseline", "accept")).exitCode]).toEqual([0, 0]);
    dir.write("reply.json", "The agent is not called again.");
    dir.write("suite.yaml", live({ thresholds: { regression: {} } }));
    const { exitCode, run } = await dir.run("suite.yaml", "--rescore", resumed.run.id);
    expect([exitCode, run.candidates[0].cases.passed]).toEqual([0, 3]);
  });

  test("reach the service, and replay as traffic", async () => {
    await using service = await startService();
    const names = ["polars.xlsx", "polars.parquet"];
    using dir = project(
      {
        ...Object.fromEntries(names.map((name) => [name, bytesOf(`same/${name}`)])),
        "suite.yaml": suite(names),
        "watch.yaml": definition({
          subject: { kind: "traffic" },
          evaluators: [{ kind: "contains", params: { value: "receipt" } }],
          monitor: { traffic: "app" },
        }),
      },
      { PROOFMARK_SERVER: service.url, PROOFMARK_TOKEN: service.tokens.admin },
    );
    expect(await dir.cli("apply", "suite.yaml")).toMatchObject({ exitCode: 0 });
    const gate = await dir.cli("gate", "suite");
    expect([gate.exitCode, gate.stdout]).toEqual([1, expect.stringMatching(/4 ?(\/|of) ?6/)]);
    const { stdout } = await dir.cli("drift", "replay", "watch.yaml", ...names, "--json");
    expect(JSON.parse(stdout).monitor.series[0]).toMatchObject({ samples: 6 });
  });

  test.skipIf(noShared)("the sample exports each fail one case", async () => {
    const names = readdirSync(sharedPath("faults/datasets"));
    const evaluators = [{ kind: "contains" }, { kind: "not_contains", params: { value: { column: "banned" } } }];
    using dir = project();
    for (const name of names) {
      dir.write("suite.yaml", suite(sharedPath(`faults/datasets/${name}`), evaluators));
      const { cases } = await dir.run("suite.yaml");
      const statuses = Object.fromEntries(cases.map(({ id, status }) => [id, status]));
      expect([name, statuses]).toEqual([name, { window: "passed", depot: "passed", colour: "failed" }]);
    }
  });
});

describe("a workbook", () => {
  test("gives what each cell means, from the sheet that holds cases", async () => {
    const cases = await readFixture("cells.xlsx");
    expect(Object.fromEntries(cases.map(({ input, expected }) => [input, expected]))).toEqual({
      noise: "0.3",
      rounded: "1234.567",
      percent: "7.5%",
      zeros: "00420",
      code: "INV-0012",
      fraction: "1 1/2",
      date: "2025-03-01",
      "built-in date": "2025-03-01",
      moment: "2025-03-01 09:30:00",
      time: "9:30",
      duration: "36:00",
      boolean: "true",
      text: " 007 <&> _x0041_\r\n😀",
      formula: "42",
      rich: "very bold",
    });
    expect(cases.slice(0, 4).map(({ tags, at }) => `${at.line} ${tags}`)).toEqual([
      "5 numbers",
      "6 numbers",
      "7 numbers",
      "8 ",
    ]);
    expect(await readFixture("1904.xlsx")).toMatchObject([{ expected: "2025-03-01" }]);
  });

  test("may have prefixes, character references, phonetic guides and cells without an address", async () => {
    const row = (runs) => `<x:row><x:c t="inlineStr"><x:is>${runs}</x:is></x:c></x:row>`;
    const runs = ["&#128512;&#10;&amp;lt;", " ", "東京"].map((text) => `<x:r><x:t>${text}</x:t></x:r>`).join("");
    const rows = row("<x:t>input</x:t>") + row(`${runs}<x:rPh><x:t>トウキョウ</x:t></x:rPh>`);
    const sheet = strToU8(`<x:worksheet xmlns:x="main"><x:sheetData>${rows}</x:sheetData></x:worksheet>`);
    const bytes = zipSync({ ...unzipSync(bytesOf("error.xlsx")), "xl/worksheets/sheet1.xml": sheet });
    expect(await readFile("a.xlsx", bytes)).toMatchObject([{ input: "😀\n&lt; 東京" }]);
  });

  test("reads the sheets that are named, and hashes the choice", async () => {
    expect(await readFixture("cells.xlsx", { sheet: "old" })).toMatchObject([{ input: "old" }]);
    expect(await readFixture("sheets.xlsx", { sheet: [2025, "Refunds"] })).toMatchObject([
      { input: "2025", at: { file: "sheets.xlsx#2025", line: 2 } },
      { input: "Refunds" },
    ]);
    const hashOf = (sheet) =>
      open({ kind: "file", path: "a.xlsx", sheet }, { "a.xlsx": bytesOf("sheets.xlsx") }).hash();
    expect(await hashOf("2025")).not.toBe(await hashOf("Refunds"));
  });

  test.each([
    ["error.xlsx", {}, 'error.xlsx:2: Cell B2 holds the error "#DIV/0!"'],
    ["uncomputed.xlsx", {}, "Cell B2 holds a formula that was never computed"],
    ["uncomputed-zero.xlsx", {}, "Cell B2 holds a formula that was never computed"],
    ["sheets.xlsx", {}, 'Several sheets could hold the cases: "Refunds", "2025"'],
    ["sheets.xlsx", { sheet: "Refund" }, 'Did you mean "Refunds"?'],
    ["types.parquet", { sheet: "A" }, "has no workbook"],
  ])("refuses %s %j", async (name, options, message) => {
    expect(await refusal(readFixture(name, options))).toContain(message);
  });
});

describe("Parquet", () => {
  test("gives each type as it would be written", async () => {
    const [first, second] = await readFixture("types.parquet");
    expect(first.vars).toEqual({
      small: 42,
      long: "9223372036854775807",
      double: 0.1,
      float: 0.1,
      money: "12345678901234567890.10",
      day: "2025-03-01",
      local: "2025-03-01 09:30:00",
      zoned: "2025-03-01T09:30:00.000Z",
      clock: "09:30:00",
      flag: true,
      kind: "x",
      nested: [[1, 2], []],
    });
    expect(second.vars).toMatchObject({ small: null, double: null, money: "-0.05", day: null, nested: null });
    expect([first.expected, second.evaluators]).toEqual([{ name: "Ana", age: null }, [{ kind: "is_json" }]]);
    expect(await refusal(readFixture("image.parquet"))).toContain('image.parquet:1: The column "image" holds binary');
  });

  test("names cases by pandas' index, where that is a name", async () => {
    expect((await readFixture("labels.parquet")).map(({ id }) => id)).toEqual(["first", "second"]);
    expect((await readFixture("range.parquet")).map(({ id }) => id)).toEqual(["10", "11"]);
  });

  test("is read a row group at a time", async () => {
    const dataset = open({ kind: "file", path: "a.parquet" }, { "a.parquet": bytesOf("same/pandas-zstd.parquet") });
    const batches = await Array.fromAsync(dataset.cases());
    expect(batches.map((batch) => batch.map(({ at }) => at.line))).toEqual([[1, 2], [3]]);
  });
});

test.each(["cells.xlsx", "types.parquet"])("a cut or damaged %s gives cases or a coded error", async (name) => {
  const bytes = bytesOf(name);
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), fc.boolean(), async (place, byte, cut) => {
    const damaged = cut ? bytes.subarray(0, place) : Uint8Array.from(bytes).with(place, byte);
    const outcome = await readFile(name, damaged).catch((error) => error);
    expect(outcome instanceof ProofmarkError || (!cut && Array.isArray(outcome))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

describe("a title above the header", () => {
  test.each([
    ["padded", "Our cases,,\n,,\ninput,expected,city\nHi,yes,Oslo"],
    ["typed", "Our cases\ninput,expected,city\nHi,yes,Oslo"],
    ["with commas, over semicolons", "Cases, March, final\r\nInput;Expected;city\r\nHi;yes;Oslo"],
    ["with a quote", 'The 5" screens\n\ninput\texpected\tcity\nHi\tyes\tOslo'],
    ["of several lines", '"Cases\nfor March",,\nModel,small,\n# exported today\ninput,expected,city\nHi,yes,Oslo'],
    ["as wide as the header", "Cases, March, final\n\ninput,expected,city\nHi,yes,Oslo"],
    ["that groups the columns", "Input,Expected,\ninput,expected,city\nHi,yes,Oslo"],
    ["over pandas' index", "Cases\n,input,expected,city\n0,Hi,yes,Oslo"],
    ["over spaced cells", "Cases\ninput, expected, city\nHi, yes, Oslo"],
  ])("is passed over: %s", async (_, content) => {
    const clean = await readRows([{ input: "Hi", expected: "yes", city: "Oslo" }]);
    expect(unplaced(await readFile("a.csv", content))).toEqual(unplaced(clean));
  });

  test("is passed over above mapped columns, one column, or variables alone", async () => {
    const columns = { input: "Frage" };
    expect(await readFile("a.csv", "Fälle, März\nFrage;Ort;Art\nHi;Oslo;a", { columns })).toMatchObject([
      { input: "Hi" },
    ]);
    expect(await readFile("a.csv", "Our cases\ninput\nHi")).toMatchObject([{ input: "Hi" }]);
    expect(await readFile("a.csv", "Cities\n\ncity;land\nOslo;NO")).toMatchObject([{ vars: { city: "Oslo" } }]);
  });

  test.each([
    "word,opposite\nup,down\ninput,output",
    "id,opposite\ninput,output\nup,down",
    ",word\n0,input\n1,up",
    "input,tags\nHi,output\nmodel,user",
    "input,tags,note\nHi,,\noutput,user,model",
  ])("is not seen in %j, whose cells are also columns' names", async (content) => {
    expect(await readFile("a.csv", content)).toHaveLength(2);
  });
});

describe("a JSON file that is one object", () => {
  const inputsOf = async (path, value) => {
    const cases = await readFile(path, typeof value === "string" ? value : JSON.stringify(value, null, 1));
    return cases.map(({ id, input }) => (id.length < 16 ? `${id}=${input}` : input));
  };

  test.each([
    [{ input: { a: "x", b: "y" }, expected: { a: 1, b: 2 } }, ["a=x", "b=y"]],
    [{ a: { input: "x" }, b: { input: "y", expected: 1 } }, ["a=x", "b=y"]],
    [{ input: { 3: "x", 7: "y" }, expected: { 7: 1 } }, ["x", "y"]],
    [{ version: 2, cases: [{ input: "x" }, { input: "y" }] }, ["x", "y"]],
    ['{"input": ["x", "NaN"], "expected": [NaN, 1]}', ["x", "NaN"]],
    [{ input: ["x"] }, ["x"]],
    [{ turns: [["x", "z"], ["y"]] }, ["x", "y"]],
    [{ input: "x", context: [{ id: "a", text: "b" }], tags: ["c"] }, ["x"]],
    [{ turns: ["x", "y"], tags: ["a", "b"] }, ["x"]],
    [{ messages: [{ role: "user", content: "x" }] }, ["x"]],
  ])("%j has the inputs %j", async (value, inputs) => {
    expect(await inputsOf("a.json", value)).toEqual(inputs);
  });

  test("is refused if it spans lines and has no key of a row", async () => {
    expect(await refusal(inputsOf("a.json", { version: 1, cases: [{ question: "x" }] }))).toContain(
      "neither a row nor",
    );
  });

  test("is one row in JSON Lines, unless no row would look like it", async () => {
    expect(await inputsOf("a.jsonl", '{"city": "Oslo", "examples": [{"input": "x"}]}')).toEqual([""]);
    expect(await inputsOf("a.jsonl", '{"input": [2, 1], "expected": [1, 2]}')).toEqual(["[2,1]"]);
    expect(await inputsOf("a.jsonl", '{"input": {"a": 1}, "expected": {"a": 2}}')).toEqual(['{"a":1}']);
    expect(await inputsOf("a.jsonl", '{"input": ["x", "y"], "expected": [1, 2]}')).toEqual(["x", "y"]);
    expect(await inputsOf("a.json", '{"input": ["x"]}\n{"input": ["y"]}')).toEqual(['["x"]', '["y"]']);
  });

  test.each([
    [{ input: ["x", "y"], expected: [1] }, 'The column "expected" has 1 value, and "input" has 2'],
    [{ name: "cases", input: ["x", "y"] }, '"input" holds several values'],
    [{ train: [{ input: "x" }], test: [{ input: "y" }] }, "several lists of rows: train, test"],
    [{ city: { a: "Oslo" }, land: { a: "NO" } }, "which keys are the columns"],
    [[["x", "y"]], "A list names no columns"],
  ])("%j is refused", async (value, message) => {
    expect(await refusal(read({ kind: "file", path: "a.json" }, { "a.json": JSON.stringify(value) }))).toContain(
      message,
    );
  });
});
