import { expect, test } from "bun:test";
import { contains, defineEval, readCaseResults, runEval, toolCalled } from "../../src/index.ts";
import { parseMaskedResult } from "../../src/storage/records.ts";
import { project } from "../support/project.ts";

const fieldsOf = ({ scores }) => Object.fromEntries(scores.map(({ name, turn, hasDiff }) => [name, { turn, hasDiff }]));

test("a score says which turn it is of, and whether its comment has a diff", async () => {
  using dir = project();
  const suite = defineEval({
    name: "s",
    agent: (input) => ({ finalText: input, toolCalls: [] }),
    evaluators: [toolCalled("search")],
    cases: [{ turns: ["a", { input: "b", evaluators: [contains("b"), contains("b", { name: "named" })] }] }],
  });
  const run = await runEval(suite, { out: dir.path });
  const [stored] = (await Bun.file(`${dir.path}/${run.id}/cases.jsonl`).text()).split("\n");
  const expected = { tool_called: { hasDiff: true }, "contains[turn 2]": { turn: 1 }, named: { turn: 1 } };
  expect(fieldsOf(JSON.parse(stored))).toEqual(expected);
  expect(fieldsOf((await readCaseResults(run))[0])).toEqual(expected);

  // The first release stored neither, and a name or a comment shows them.
  const former = JSON.parse(stored);
  former.scores = former.scores.map(({ turn: _turn, hasDiff: _hasDiff, ...score }) => score);
  expect(fieldsOf(parseMaskedResult(JSON.stringify(former)))).toEqual({ ...expected, named: {} });
});
