// The first release wrote the fixtures in this folder for exactly these texts.
import { FILES as SUITES_WITH_CODE } from "../../stats/first-release/suites.ts";

const rows = Array.from({ length: 40 }, (_, n) => `"Frage ${n} ${"é€😀 ".repeat(n)}",${n},${n % 9 ? n : "no"}`);

export const FILES = {
  ...SUITES_WITH_CODE,
  "proofmark.yaml": "judge_model: judge\ncalls: { retries: 0 }\n",
  "rows.csv": `input,expected,output\n${[...rows, rows[1]].join("\n")}\n`,
  "sampled.yaml": `kind: evaluation
metadata: { name: sampled }
spec:
  subject: { kind: system }
  dataset: { kind: file, path: rows.csv, sample: { size: 25, seed: 7 } }
  evaluators: [exact_match, { kind: chrf }]
  thresholds: { regression: {} }
`,
  "judged.yaml": `kind: evaluation
metadata: { name: judged }
spec:
  subject: { kind: model, ref: small }
  trials: 2
  dataset:
    kind: fixed
    rows:
      - { id: greeting, input: Say hello., expected: hello, tags: [easy], must_pass: true }
      - { id: order, input: Where is order 12345678901234567890?, expected: shipped }
      - { id: own, input: Be brief., expected: hello, evaluators: [{ name: brief, kind: rubric, params: { criteria: Brief. } }] }
  evaluators: [contains, { name: polite, kind: rubric, params: { criteria: Polite., min_score: 5 } }]
  thresholds: { regression: {} }
`,
  // Bun prints these functions with their constants in place, indented, and with its own quotes and braces.
  "styles.eval.ts": `import { custom, defineEval, inProcess, noRegression } from "proofmark";
function atMost(words: number) {
  const separator = ' ';
  return custom(({ output }): boolean => output.split(separator).length <= words, { name: "words" });
}
const isJson = custom(async function parses({ output }) {
  // A comment.
  try { JSON.parse(output); return true } catch { return { value: false, comment: \`Kein JSON für \${output}\` } }
}, { name: "json" });
defineEval({
  name: "styles",
  agent: inProcess(() => '{"total": 10000}'),
  evaluators: [atMost(5), isJson],
  runEvaluators: [noRegression()],
  cases: [
    { id: "plain", input: "q" },
    {
      id: "block",
      input: "q",
      assert(run) {
        const { total } = JSON.parse(run.raw.finalText);
        if (total > 0) { run.expect(total === 10000, 'is "right"'); } else { run.expect(false, "has a total"); }
      },
    },
  ],
});
`,
  // Bun rewrites these functions, by putting each variable's value where it is read.
  "optimised.eval.ts": `import { custom, defineEval, inProcess, noRegression } from "proofmark";
const wrong = (process.env.WRONG ?? "0").split(",");
defineEval({
  name: "optimised",
  agent: inProcess((input) => (wrong.includes(input) ? "wrong" : "right")),
  evaluators: [custom(({ output }) => { const said = output.trim(); return said === "right"; }, { name: "right" })],
  runEvaluators: [noRegression()],
  cases: [
    ...["0", "1", "2", "3", "4", "5", "6"].map((id) => ({ id, input: id })),
    { id: "own", input: "q", assert: (run) => { const text = run.raw.finalText; run.expect(text, "answers"); } },
  ],
});
`,
};

/** The answers of the model under test and of the judge. */
export const answer = ({ model }) => (model === "judge" ? { reasoning: "It reads well.", score: 9 } : "hello there");
