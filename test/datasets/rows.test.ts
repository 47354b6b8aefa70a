import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { locate } from "../../src/core/config/yaml.ts";
import { open, read, readFile, readRows, readYaml, refusal } from "./read.ts";

const idsOf = (cases) => cases.map(({ id }) => id);

describe("fields", () => {
  test("standard fields are read, and other columns join vars", async () => {
    const row = { id: 1, Input: "Hi", expected: " ", context: "Doc", tags: "a, b", mustPass: "yes", city: "Bonn" };
    const [found] = await readRows([{ ...row, vars: { zip: 1 }, output: "Hello", model: "m", trial: "2" }]);
    expect(found).toEqual({
      id: "1",
      input: "Hi",
      context: [{ text: "Doc" }],
      tags: ["a", "b"],
      mustPass: true,
      vars: { city: "Bonn", zip: 1 },
      output: { finalText: "Hello", toolCalls: [], toolCallsUnknown: "text_only", completed: true, error: null },
      model: "m",
      trial: 2,
    });
  });

  test("model, trial and user are plain columns where they mean nothing else", async () => {
    const [found] = await readRows([{ input: "Hi", model: "Golf", trial: "free", user: { name: "u1" } }]);
    expect(found.vars).toEqual({ model: "Golf", trial: "free", user: { name: "u1" } });
  });

  test("YAML scalars keep their spelling, but not inside an expected structure", async () => {
    const [first, second] = await readYaml(`
      - { id: 010, input: 1e3, expected: 007, tags: [1.10], zips: [01, 2], vars: { on: True }, output: { value: 1.10 } }
      - { turns: [0x1, { input: 1.0, expected: 2.50 }], expected: { price: 1.10 }, context: [{ id: 01, text: a }] }`);
    expect(first).toMatchObject({
      id: "010",
      input: "1e3",
      expected: "007",
      tags: ["1.10"],
      output: { finalText: "1.10" },
    });
    expect(first.vars).toEqual({ zips: ["01", 2], on: "True" });
    expect(second).toMatchObject({ expected: { price: 1.1 }, context: [{ id: "01" }], at: { line: 5 } });
    expect(second.turns).toEqual([{ input: "0x1" }, { input: "1.0", expected: "2.50" }]);
  });

  test("evaluators pass through as the objects that they are", async () => {
    const entry = { kind: "assert", params: { run() {} } };
    const [plain, turned] = await readRows([
      { input: "a", evaluators: [entry] },
      { turns: [{ input: "a", evaluators: [entry] }] },
    ]);
    expect(plain.evaluators[0]).toBe(entry);
    expect(turned.turns[0].evaluators[0]).toBe(entry);
    const [written] = await readYaml("- input: a\n  evaluators:\n    - kind: pii");
    expect(locate(written.evaluators[0]).line).toBe(5);
  });

  test("input opens a conversation, and a simulated user needs none", async () => {
    const cases = await readRows([
      { input: "a", turns: ["b"] },
      { input: "a", turns: "a\nb" },
      { user: { goal: "g", maxTurns: 3 } },
    ]);
    for (const { turns } of cases.slice(0, 2)) expect(turns).toEqual([{ input: "a" }, { input: "b" }]);
    expect(cases[2]).toMatchObject({ input: "", user: { goal: "g", maxTurns: 3 } });
  });

  test.each([
    ["- input: a\n  vars:\n    evaluators: [pii]", 'unknown_key suite.yaml:5: "evaluators" has no effect under vars'],
    [
      "- input: a\n  evaluator: [pii]",
      'unknown_key suite.yaml:4: Unknown key "evaluator" in a row. Did you mean "evaluators"?',
    ],
    ["- input: a\n  must_pas: true", 'Did you mean "must_pass"?'],
    ["- input: a\n  expcted: b", 'Did you mean "expected"?'],
    ["- input: a\n  must_pass: maybe", 'suite.yaml:3: must_pass cannot be "maybe"'],
    ["- output: { text: a }", 'invalid_row suite.yaml:3: In output: {"text":"a"} is not a transcript'],
    ["- user: { gaol: a }", 'Did you mean "goal"?'],
    ["- turns: [{ input: a, evaluator: [] }]", 'Did you mean "evaluators"?'],
    ["- input: a\n  Input: b", "gives input twice"],
    ["- just text", 'A row cannot be "just text"'],
  ])("refuses %j", async (rows, message) => {
    expect(await refusal(readYaml(rows))).toContain(message);
  });

  test("ordinary names near a field's are variables", async () => {
    const [written] = await readYaml("- { input: a, content: b, mode: c, input2: d }");
    expect(written.vars).toEqual({ content: "b", mode: "c", input2: "d" });
    const [exported] = await readFile("a.csv", "input,evaluator,tag\na,second rater,b");
    expect(exported.vars).toEqual({ evaluator: "second rater", tag: "b" });
  });

  test("a row that contains itself is refused", async () => {
    const vars = {};
    vars.self = vars;
    expect(await refusal(readRows([{ input: "a", vars }]))).toContain("100 levels");
  });
});

describe("ids", () => {
  test("never change, since baselines store them", async () => {
    const rows = [{ input: "Grüße" }, { input: "a", context: "c", vars: { b: 1, a: [{ z: 1 }] } }];
    expect(idsOf(await readRows(rows))).toEqual(["9fd3f3f499a8f85f", "dd17e25dab087f4f"]);
  });

  test("follow what is asked, and not the answer, the key order or the format", async () => {
    const [base] = await readFile("a.csv", "input,x,y\nq,1,2");
    const idOf = async (row) => (await readRows([{ input: "q", y: "2", x: "1", ...row }]))[0].id;
    expect(await idOf({ expected: "e", output: "o", tags: ["t"] })).toBe(base.id);
    const others = [{ x: "3" }, { context: "c" }, { turns: ["q", "r"] }, { user: { goal: "g" } }, { input: "r" }];
    expect(new Set([base.id, ...(await Promise.all(others.map(idOf)))]).size).toBe(6);
  });

  test("number identical rows within each model, so that recorded rows pair up", async () => {
    const ids = idsOf(await readRows(["a", "b", "a", "b"].map((model) => ({ input: "q", output: "o", model }))));
    expect(ids).toEqual([ids[0], ids[0], `${ids[0]}-2`, `${ids[0]}-2`]);
  });

  test("stay unique over many rows", async () => {
    const ids = idsOf(await readRows(Array.from({ length: 9000 }, (_, index) => ({ input: `q${index % 3000}` }))));
    expect([new Set(ids).size, ids.filter((id) => id.endsWith("-3")).length]).toEqual([9000, 3000]);
  });
});

describe("files", () => {
  const written = { kind: "fixed", rows: [{ input: "What is this?", files: ["img/a.png"] }] };

  test("count by content, in the id and in the dataset's hash", async () => {
    const [[one], [two]] = await Promise.all(["1", "2"].map((bytes) => read(written, { "img/a.png": bytes })));
    expect(one.files).toMatchObject([{ name: "a.png", mediaType: "image/png" }]);
    expect(one.id).not.toBe(two.id);
    expect(await open(written, { "img/a.png": "1" }).hash()).not.toBe(await open(written, { "img/a.png": "2" }).hash());
  });

  test("must be images or PDFs among the Definition's files", async () => {
    expect(await refusal(read(written))).toContain("file_not_found");
    expect(await refusal(readRows([{ input: "a", files: "notes.txt" }]))).toContain("not an image or a PDF");
  });
});

describe("sample", () => {
  const rows = Array.from({ length: 120 }, (_, index) => ({
    id: `c${index % 60}`,
    output: "o",
    model: `m${index >= 60}`,
  }));
  const picked = async (from, sample) => idsOf(await readRows(from, { sample })).sort();

  test("keeps a case's rows together, whatever their order", async () => {
    const orders = fc.shuffledSubarray(rows, { minLength: rows.length });
    const property = fc.asyncProperty(orders, fc.integer({ min: 1, max: 70 }), async (shuffled, size) => {
      const ids = await picked(shuffled, size);
      expect(ids).toEqual(await picked(rows, size));
      expect([new Set(ids).size, ids.length]).toEqual([Math.min(size, 60), 2 * Math.min(size, 60)]);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("follows its seed", async () => {
    expect(await picked(rows, { size: 10, seed: 1 })).not.toEqual(await picked(rows, { size: 10, seed: 2 }));
  });
});

test("goal, persona and max_turns columns are a simulated user, where they can be nothing else", async () => {
  const cases = await readFile(
    "a.csv",
    "input,Goal,persona,Max turns\nHi,Refund,,3\n,Refund,Terse,\nHi,Refund,Terse,\n",
  );
  expect(cases.map(({ user }) => user)).toEqual([
    { goal: "Refund", maxTurns: 3 },
    { goal: "Refund", persona: "Terse", maxTurns: 10 },
    undefined,
  ]);
});
