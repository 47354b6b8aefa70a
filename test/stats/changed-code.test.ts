import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { NODE, noNode } from "../support/node.ts";
import { CLI, definition, ON_NODE, project } from "../support/project.ts";
import { noPython3 } from "../support/python3.ts";
import { forVitest, vitestProject } from "../typescript/support.ts";
import { codesOf } from "./suites.ts";

function testParity(files, target) {
  test.skipIf(noNode)("Bun, Node.js and Vitest write the same baseline", async () => {
    const baselineFrom = async (runtime, texts) => {
      using copy = vitestProject(texts);
      expect(await copy.bun([CLI, "baseline", "accept", target], {}, runtime)).toMatchObject({ exitCode: 0 });
      const [path] = new Bun.Glob("**/*.baseline.json").scanSync(copy.path);
      return copy.read(path).replace(/"run": ".*"/, "");
    };
    const onBun = await baselineFrom(process.execPath, files);
    expect(await baselineFrom(NODE, files)).toBe(onBun);
    if (!target.endsWith(".ts")) return;
    const config = 'export default { resolve: { tsconfigPaths: true }, test: { include: ["**/*.eval.ts"] } };';
    const underVitest = { ...files, [target]: forVitest(files[target]), "vitest.config.mjs": config };
    expect(await baselineFrom(NODE, underVitest)).toBe(onBun);
  });
}

/** Accepts a project's baseline once. The result makes edits, runs, undoes them, and names what was not compared. */
function editable(files, target) {
  let dir;
  beforeAll(async () => {
    dir = project(files);
    expect(await dir.cli("baseline", "accept", target)).toMatchObject({ exitCode: 0 });
  }, 60_000);
  afterAll(() => dir[Symbol.dispose]());
  if (!Object.values(files).some((text) => /bun:test|\bBun\./.test(text))) testParity(files, target);
  return async (...edits) => {
    const edited = { ...files };
    for (const [from, to] of edits) {
      const names = Object.keys(files).filter((name) => edited[name].includes(from));
      expect(names, from).toHaveLength(1);
      edited[names[0]] = edited[names[0]].replace(from, to);
    }
    for (const [name, text] of Object.entries(edited)) dir.write(name, text);
    const { run } = await dir.run(target);
    expect(run.candidates, JSON.stringify(run.reasons)).toHaveLength(1);
    const { evaluators, edited: cases } = run.candidates[0].comparison.leftOut;
    return { changed: [...evaluators, ...cases.ids], run, dir };
  };
}

describe("the evaluators of an eval file", () => {
  const after = editable(
    {
      "tsconfig.json": '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } }',
      "lib/limits.ts": "export const FAR = 701;\nexport const UNUSED = 1;\nexport const ALIASED = 702;",
      "lib/index.ts": 'export * from "./limits.js";',
      "lib/banned.json": '{ "words": ["oops"], "note": "a list" }',
      "lib/checks.ts": `import { FAR } from "./index";
import { custom } from "proofmark";
const LIMIT = 703;
export const twin = ({ output }) => output.length < LIMIT;
export function imported({ output }) { return output.length < FAR; }
export default (name, most) => custom(({ output }) => most > output.length, { name });`,
      "a.eval.ts": `import { contains, custom, defineEval, defineEvaluator, inProcess, noRegression, z } from "proofmark";
import atMost, { imported, twin } from "./lib/checks.ts";
import * as limits from "@lib/limits";
import banned from "./lib/banned.json";
const LIMIT = 100;
const CONFIG = { model: "small", limits: { low: 1, high: 200 } };
const { low } = CONFIG.limits;
const MORE = ["zzz"];
MORE.push("yyy");
enum Size { Large = 300 }
const words = (text: string) => text.split(" ").length;
const shorterThan = (n: number) => ({ output }) => output.length < n;
const longerThan = (name, n) => { const check = custom(({ output }) => output.length > n, { name }); return check; };
const between = (n, { output }) => output.length !== n;
class Ruler { constructor(private size) {} fits = ({ output }) => output.length <= this.size; }
const declared = defineEvaluator({
  kind: "declared", summary: "", params: z.strictObject({}), readsText: true,
  create() { return ({ text }) => ({ value: words(text) < 400, comment: "" }); },
});
const seen = [];
defineEval({
  name: "a",
  agent: inProcess((input) => { seen.push(input); return CONFIG.model && "right"; }),
  evaluators: [
    contains(),
    custom(({ output }) => output.length < LIMIT, { name: "constant" }),
    custom(twin, { name: "twin" }),
    custom(({ output }) => output.length < CONFIG.limits.high, { name: "property" }),
    custom(({ output }) => output.length >= low, { name: "destructured" }),
    custom(({ output }) => words(output) < 2 * 60 && output !== undefined && true, { name: "helper" }),
    custom(({ output }) => !MORE.includes(output), { name: "pushed" }),
    custom(({ output }) => output.length < Size.Large, { name: "enum" }),
    custom(({ output }) => !banned.words.includes(output), { name: "json" }),
    custom(({ output }) => output.length < limits.ALIASED, { name: "aliased" }),
    custom(({ input }) => seen.includes(input), { name: "seen" }),
    custom(imported, { name: "imported" }),
    custom(shorterThan(50), { name: "made" }),
    custom(shorterThan(60), { name: "made_too" }),
    longerThan("wrapped", 2),
    longerThan("wrapped_too", 3),
    atMost("tail", 70),
    atMost("tail_too", 80),
    custom(between.bind(null, 90), { name: "bound" }),
    custom(new Ruler(95).fits, { name: "method" }),
    declared(),
  ],
  runEvaluators: [noRegression()],
  cases: Array.from({ length: 8 }, (_, n) => ({ id: "c" + n, input: "q" + n, expectedOutput: "right" })),
});`,
    },
    "a.eval.ts",
  );

  test.each([
    [["constant"], ["LIMIT = 100", "LIMIT = 5"]],
    [["twin"], ["LIMIT = 703", "LIMIT = 6"]],
    [
      ["enum", "property"],
      ["high: 200", "high: 201"],
      ["Large = 300", "Large = 301"],
    ],
    [
      ["destructured", "pushed"],
      ["low: 1", "low: 2"],
      ['"yyy"', '"xxx"'],
    ],
    [
      ["declared", "helper"],
      ['split(" ")', 'split(",")'],
    ],
    [
      ["declared", "json"],
      ["< 400", "< 401"],
      ['"oops"', '"ouch"'],
    ],
    [["imported"], ["FAR = 701", "FAR = 7"]],
    [
      ["aliased", "made", "tail", "wrapped"],
      ["= 702", "= 72"],
      ["(50)", "(51)"],
      ['"tail", 70', '"tail", 71'],
      ['"wrapped", 2', '"wrapped", 1'],
    ],
    [
      ["made", "made_too"],
      ["(50)", "(6_0)"],
      ["(60)", "(50)"],
    ],
    [
      ["bound", "method"],
      ["null, 90", "null, 91"],
      ["Ruler(95)", "Ruler(96)"],
    ],
  ])("an edit changes %j and no other", async (names, ...edits) => {
    const { changed, run } = await after(...edits);
    expect([changed, run.verdict]).toEqual([names, "fail"]);
    expect(codesOf(run)).not.toContain("baseline_drop");
  });

  test("comments, layout, types, other cases and code that no check reaches change none", async () => {
    const { changed, run } = await after(
      ["const LIMIT = 100;", "// The most.\nconst LIMIT: number = (0x64 as number)"],
      [
        '(text: string) => text.split(" ").length;',
        "(text: string): number =>\n  /* count */ text.split(' ',)!.length;",
      ],
      ["UNUSED = 1", "UNUSED = 2"],
      ['"a list"', '"the list"'],
      ["length: 8", "length: 9"],
      ['{ name: "made" })', '{ name: "made", weight: 2 })'],
    );
    expect([changed, run.verdict]).toEqual([[], "pass"]);
  });

  test("a new check from the same factory leaves the others as they were", async () => {
    const more = 'declared(), custom(shorterThan(7), { name: "x" }), atMost("y", 8), longerThan("z", 0),';
    const { changed, run } = await after(["declared(),", more]);
    expect([changed, run.verdict]).toEqual([["x", "y", "z"], "pass"]);
  });

  test("an agent that is edited and breaks is a real drop", async () => {
    const { changed, run } = await after(
      ['&& "right"', '&& "wrong"'],
      ['"small"', '"large"'],
      ["seen.push(input)", "seen.push(input, 1)"],
    );
    expect([changed, codesOf(run)]).toEqual([[], ["baseline_drop"]]);
  });
});

describe("values that are set up step by step, and an agent's own records", () => {
  const after = editable(
    {
      "a.eval.ts": `import { contains, custom, defineEval, inProcess, noRegression } from "proofmark";
import { beforeAll, mock } from "bun:test";
let inited, hooked, unpacked, last;
function init() { inited = 101; }
init();
async function prepare() { hooked = 102; }
beforeAll(prepare);
beforeAll(async () => { ({ unpacked } = await Promise.resolve({ unpacked: 103 })); });
const filled = new Set();
["w104"].forEach((word) => filled.add(word));
const registered = [];
const register = (word) => { registered.push(word); };
register("w105");
const chained = new Map();
chained.set("k", 1).set("w106", 2);
class Rules { words = []; ban(word) { this.words.push(word); } }
const rules = new Rules();
rules.ban("w107");
class Loaded { words = []; constructor() { this.load(); } load() { this.words.push("w108"); } }
const loaded = new Loaded();

class Bot { calls = []; constructor(prompt) { this.prompt = prompt; } ask(input) { this.calls.push(input); return "ri"; } }
const bot = new Bot("be kind");
function makeBot() { const calls = []; return { calls, ask(input) { calls.push(input); return "gh"; } }; }
const made = makeBot();
const spy = mock(() => "t");
function note(value) { last = value; }
const check = (name, holds) => custom(({ output }) => holds(output), { name });
defineEval({
  name: "a",
  agent: inProcess((input) => { note("noted"); return bot.ask(input) + made.ask(input) + spy(); }),
  evaluators: [
    contains(),
    check("inited", (text) => text.length < inited),
    check("hooked", (text) => text.length < hooked),
    check("unpacked", (text) => text.length < unpacked),
    check("filled", (text) => !filled.has(text)),
    check("registered", (text) => !registered.includes(text)),
    check("chained", (text) => !chained.has(text)),
    check("built", (text) => !rules.words.includes(text)),
    check("loaded", (text) => !loaded.words.includes(text)),
    custom(({ output, options }) => !options.banned.has(output), { name: "set", options: { banned: new Set(["w109"]) } }),
    check("records", () => bot.calls.length * made.calls.length * spy.mock.calls.length > 0 && last !== undefined),
  ],
  runEvaluators: [noRegression()],
  cases: Array.from({ length: 8 }, (_, n) => ({ id: "c" + n, input: "q" + n, expectedOutput: "right" })),
});`,
    },
    "a.eval.ts",
  );

  test.each([
    [
      ["built", "filled", "inited", "set", "unpacked"],
      ["101", "103", "104", "107", "109"],
    ],
    [
      ["chained", "hooked", "loaded", "registered"],
      ["102", "105", "106", "108"],
    ],
  ])("an edit changes %j and no other", async (names, numbers) => {
    expect((await after(...numbers.map((number) => [number, `${number}0`]))).changed).toEqual(names);
  });

  test("an agent that is edited and breaks is a real drop", async () => {
    const edits = ["ri", "gh", "t", "be kind", "noted"].map((text) => [`"${text}"`, `"${text}?"`]);
    const { changed, run } = await after(...edits);
    expect([changed, codesOf(run)]).toEqual([[], ["baseline_drop"]]);
  });
});

describe("the checks of single cases", () => {
  const after = editable(
    {
      "rows.json": '[{ "id": "json1", "most": 21 }, { "id": "json2", "most": 22 }]',
      "a.eval.ts": `import { custom, defineEval, inProcess, noRegression } from "proofmark";
import rows from "./rows.json";
const fits = (most) => (run) => run.expect(run.raw.finalText.length < most, "fits");
const caseOf = (id, most) => ({ id, input: "Hello", assert: (run) => run.expect(most > run.raw.finalText.length, "ok") });
const TABLE = [{ id: "table1", most: 11 }, { id: "table2", most: 12 }];
const BY_TOPIC = { refunds: 31, parcels: 32 };
const looped = [];
for (const [id, most] of [["loop1", 41], ["loop2", 42]]) {
  looped.push({ id, input: "Hi", evaluators: [custom(({ output }) => output.length < most, { name: id + "_check" })] });
}
defineEval({
  name: "a",
  agent: inProcess(() => "right"),
  runEvaluators: [noRegression()],
  cases: [
    { id: "inline1", input: "Hi", assert: (run) => run.expect(run.raw.finalText.length < 60 * 2, "fits") },
    { id: "inline2", input: "Hi", assert: (run) => run.expect(run.raw.finalText.length < 121, "fits") },
    { id: "made1", input: "Hi", assert: fits(51) },
    { id: "made2", input: "Hi", assert: fits(52) },
    { id: "turn", turns: ["Hi", { input: "More", assert: fits(53) }] },
    caseOf("helper1", 61),
    caseOf("helper2", 62),
    ...[...TABLE, ...rows].filter(Boolean).map(({ id, most }) => ({ id, input: "Hi", assert: fits(most) })),
    ...Object.entries(BY_TOPIC).map(([topic, most]) => ({
      id: "about " + topic, input: "Hi", assert(run) { run.expect(run.raw.finalText.length <= most, "fits"); },
    })),
    ...looped,
  ],
});`,
    },
    "a.eval.ts",
  );

  test.each([
    [
      ["inline1", "made2"],
      ["60 * 2", "60 * 3"],
      ["fits(52)", "fits(54)"],
    ],
    [
      ["helper1", "turn"],
      ['"helper1", 61', '"helper1", 63'],
      ["fits(53)", "fits(55)"],
    ],
    [
      ["json1", "table2"],
      ["most: 12", "most: 13"],
      ['"most": 21', '"most": 23'],
    ],
    [
      ["about refunds", "loop2"],
      ["refunds: 31", "refunds: 33"],
      ['"loop2", 42', '"loop2", 43'],
    ],
  ])("an edit changes %j and no other", async (names, ...edits) => {
    expect((await after(...edits)).changed).toEqual(names);
  });

  test("more cases change none of the others, and the agent's drop is reported as one", async () => {
    const { changed, run } = await after(
      ['caseOf("helper1"', '{ id: "made3", input: "Hi", assert: fits(500) }, caseOf("helper3", 500), caseOf("helper1"'],
      ['[{ id: "table1"', '[{ id: "table3", most: 500 }, { id: "table1"'],
      ['[{ "id": "json1"', '[{ "id": "json3", "most": 500 }, { "id": "json1"'],
      ["parcels: 32", "parcels: 32, bills: 500"],
      ['["loop1", 41]', '["loop3", 500], ["loop1", 41]'],
      ['() => "right"', '() => "long".repeat(50)'],
    );
    expect([changed, codesOf(run)]).toEqual([[], ["baseline_drop"]]);
  });
});

describe.skipIf(noPython3)("the modules and commands of a Definition", () => {
  const custom = (name, params) => ({ name, kind: "custom", params });
  const after = editable(
    {
      "limit.ts": "export const LIMIT = 100;",
      "checks.ts": `import { LIMIT } from "./limit.ts";
export const brief = ({ output }) => output.length < LIMIT;
export const other = () => true;`,
      "old.cjs": 'const { MOST } = require("./most.cjs");\nexports.brief = ({ output }) => output.length < MOST;',
      "most.cjs": "exports.MOST = 101;",
      "script.ts": 'import { SIZE } from "./size";\nconsole.log(SIZE > 0);',
      "size.ts": "export const SIZE = 102;",
      "check.py": "import json\nfrom rules.length import MOST\nprint(json.dumps(MOST > 0))",
      "rules/length.py": "from .base import BASE\nMOST = BASE",
      "rules/base.py": "BASE = 103",
      "tone.py": "print('true')  # 104",
      "suite.yaml": definition({
        subject: { kind: "system" },
        dataset: { kind: "fixed", rows: [{ id: "c", input: "q", expected: "right", output: "right" }] },
        evaluators: [
          "contains",
          custom("module", { module: "checks.ts", export: "brief" }),
          custom("common", { module: "old.cjs", export: "brief" }),
          custom("script", { cmd: ["bun", "script.ts"] }),
          custom("python", { cmd: ["python3", "-B", "check.py"] }),
          custom("python_module", { cmd: ["python3", "-B", "-m", "tone"] }),
        ],
        thresholds: { regression: {} },
      }),
    },
    "suite.yaml",
  );

  test.each([
    [
      ["module", "python"],
      ["= 100", "= 99"],
      ["= 103", "= 99"],
    ],
    [
      ["common", "python_module", "script"],
      ["= 101", "= 99"],
      ["= 102", "= 99"],
      ["# 104", "# 99"],
    ],
    [
      [],
      ["() => true", "() => false"],
      ["export const brief", "// Short.\r\nexport const brief"],
      ["SIZE > 0", "SIZE>0"],
    ],
  ])("an edit changes %j and no other", async (names, ...edits) => {
    expect((await after(...edits)).changed).toEqual(names);
  });
});

describe("a suite in a helper, with values from files", () => {
  const limits = 'new URL("./limits.json", import.meta.url)';
  const after = editable(
    {
      "my (evals)/data/banned.txt": "oops\n",
      "my (evals)/limits.json": '{ "most": 100, "model": "small" }',
      "my (evals)/cases.txt": "one 50\ntwo 60",
      "my (evals)/a.eval.ts": `import { readFileSync } from "node:fs";
import { join } from "node:path";
import { contains, custom, defineEval, inProcess, noRegression } from "proofmark";
const BANNED = readFileSync(join(import.meta.dirname, "data", "banned.txt"), "utf8").trim().split("\\n");
const { most } = ${ON_NODE ? `JSON.parse(readFileSync(${limits}, "utf8"))` : `await Bun.file(${limits}).json()`};
const text = readFileSync(\`\${import.meta.dirname}/cases.txt\`, "utf8");
const logged = (check) => async (sample) => { try { return await check(sample); } finally { console.log("done"); } };
function retried(rule) { return rule.tries > 1 ? retried({ ...rule, tries: 1 }) : () => rule.strict !== true; }
function suiteOf({ agent, least = 1 }) {
  defineEval({
    name: "a",
    agent,
    evaluators: [
      contains("right"),
      custom(({ output }) => !BANNED.includes(output), { name: "list" }),
      custom(({ output }) => output.length < most, { name: "json" }),
      custom(logged(({ output }) => output.length > least), { name: "wrapped" }),
      custom(retried({ tries: 2 }), { name: "recursive" }),
      custom(logged(({ output }) => output !== "no"), { name: "wrapped_too" }),
    ],
    runEvaluators: [noRegression()],
    cases: text.split("\\n").map((line) => ({ input: line, assert: (run) => run.expect(line, "has a line") })),
  });
}
for (const { agent, least } of [{ agent: inProcess(() => "right"), least: 2 }]) suiteOf({ agent, least });`,
    },
    "my (evals)/a.eval.ts",
  );

  test.each([
    [
      ["json", "list"],
      ["oops", "ouch"],
      ['"most": 100', '"most": 99'],
    ],
    [
      ["recursive", "wrapped"],
      ["least: 2", "least: 3"],
      ["tries: 2", "tries: 2, strict: false"],
    ],
    [[], ['"small"', '"large"'], ["two 60", "two 60\nthree 70"], ['() => "right"', '() => "right!"']],
  ])("an edit changes %j and no other", async (names, ...edits) => {
    expect((await after(...edits)).changed).toEqual(names);
  });

  test("the test runner finds the same hashes as the command line", async () => {
    const { dir } = await after();
    const { exitCode, stdout, stderr } = await dir.bun(["test", "./my (evals)/a.eval.ts"]);
    expect([exitCode, stdout + stderr]).toEqual([0, expect.not.stringContaining("not compared")]);
  });
});
