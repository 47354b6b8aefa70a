// The baselines beside this file were accepted by release 0.1.0 for exactly these texts.
export const FILES = {
  "limit.ts": "export const LIMIT = 100;\n",
  "checks.ts": `import { LIMIT } from "./limit.ts";
export const brief = ({ output }) => output.length < LIMIT;
`,
  "check.js": "console.log(true);\n",
  "modules.yaml": `kind: evaluation
metadata: { name: modules }
spec:
  subject: { kind: system }
  dataset:
    kind: fixed
    rows:
      - { id: plain, input: q, expected: right, output: right, mark: 0.5 }
      - id: own
        input: q
        expected: right
        output: wrong
        mark: 0.5
        evaluators: [pii, { name: own, kind: custom, params: { module: checks.ts, export: brief } }]
  evaluators:
    - contains
    - { name: module, kind: custom, params: { module: checks.ts, export: brief } }
    - { name: by_row, kind: custom, params: { module: checks.ts, export: brief, min: { column: mark } } }
    - { name: command, kind: custom, params: { cmd: [bun, check.js] } }
  thresholds: { regression: {} }
`,
  "functions.eval.ts": `import { contains, custom, defineEval, defineEvaluator, inProcess, noRegression, z } from "proofmark";
import { LIMIT } from "./limit.ts";
const shorterThan = (most: number) => custom(({ output }) => output.length < most, { name: "under_" + most });
const says = defineEvaluator({
  kind: "says",
  summary: "The text holds a word.",
  params: z.strictObject({ word: z.string() }),
  readsText: true,
  create: ({ word }) => ({ text }) => ({ value: text.includes(word), comment: "" }),
});
defineEval({
  name: "functions",
  agent: inProcess((input) => (input === "hard" || process.env.BROKEN ? "wrong" : "right")),
  evaluators: [contains("right"), custom(({ output }) => output.length < LIMIT), shorterThan(50), says({ word: "r" })],
  runEvaluators: [noRegression()],
  cases: [
    { id: "plain", input: "hard" },
    { id: "asserted", input: "q", assert: (run) => run.expect(run.raw.finalText !== undefined && true, "answers") },
    { id: "own", input: "q", evaluators: [shorterThan(60), says({ word: "g" }), contains("r")] },
    { id: "turns", turns: [{ input: "q", assert: (run) => run.toComplete() }, "r"], evaluators: [shorterThan(70)] },
    ...["a", "b", "c"].map((id) => ({ id, input: id, assert: (run) => run.expect(id, "has an id") })),
  ],
});
`,
};
