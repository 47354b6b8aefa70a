import { expect, test } from "bun:test";
import { definition, jsonl, project } from "../support/project.ts";
import { answers, watching } from "./support.ts";

/** What the first release stored as the identity of the check below. */
const FORMER_IDENTITY = "f60d4a0b7d1b36b2";

test.each([
  [FORMER_IDENTITY, 6],
  ["0123456789abcdef", 3],
])("the series of a custom check that was stored as %s ends with %d samples", async (identity, count) => {
  const evaluators = [{ name: "polite", kind: "custom", params: { module: "check.ts" } }];
  using dir = project({
    "bot.yaml": definition(watching("bot", { evaluators }), "bot"),
    "check.ts": 'export default ({ output }) => output.includes("thanks");\n',
    "traffic.jsonl": jsonl(answers(3, 1)),
  });
  const replay = async () => {
    await dir.cli("drift", "replay", "bot.yaml", "traffic.jsonl", "--state", "state.json");
    return JSON.parse(dir.read("state.json"));
  };
  const state = await replay();
  state.drift.series.polite.identity = identity;
  dir.write("state.json", JSON.stringify(state));
  expect((await replay()).drift.series.polite.count).toBe(count);
});
