import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { project } from "../support/project.ts";
import { DEFINITION, FIRST_NIGHT, SECOND_NIGHT } from "./released/traffic.ts";

const WRITTEN = readFileSync(join(import.meta.dir, "released/state.json"), "utf8");
const RELEASED = JSON.parse(WRITTEN);
const REPLAY = ["drift", "replay", "bot.yaml", "night.jsonl", "--state", "state.json", "--json"];

test("the same traffic gives the state that the first release stored, so the same rows are sampled", async () => {
  using dir = project({ "bot.yaml": DEFINITION, "night.jsonl": FIRST_NIGHT });
  expect((await dir.cli(...REPLAY)).exitCode).toBe(1);
  expect(JSON.parse(dir.read("state.json"))).toEqual({
    ...RELEASED,
    open: [{ ...RELEASED.open[0], id: expect.any(String) }],
    spend: { ...RELEASED.spend, day: expect.any(String) },
  });
});

test("a state of the first release keeps its baseline, and its open alert resolves where it did there", async () => {
  using dir = project({ "bot.yaml": DEFINITION, "night.jsonl": SECOND_NIGHT, "state.json": WRITTEN });
  const { monitor, alerts } = JSON.parse((await dir.cli(...REPLAY)).stdout);
  expect(monitor.series[0]).toMatchObject({ name: "polite", state: "stable", samples: 1117, baseline: { mean: 0.95 } });
  expect(alerts).toEqual([
    { ...RELEASED.open[0], status: "resolved", resolved_at: "2026-03-02T00:21:48.000Z", resolved_sample: 680 },
  ]);
});

test.each([
  ["a later format", { format: 2 }],
  ["another evaluation", { evaluation: "other" }],
  ["a damaged series", { drift: { answered: 0, series: { polite: { count: 3 } } } }],
])("a state of %s is refused and left as it is", async (_, changes) => {
  const state = JSON.stringify({ ...RELEASED, ...changes });
  using dir = project({ "bot.yaml": DEFINITION, "night.jsonl": SECOND_NIGHT, "state.json": state });
  const { exitCode, stderr } = await dir.cli(...REPLAY);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("[invalid_monitor_state]")]);
  expect(dir.read("state.json")).toBe(state);
});
