import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { scriptedGateway } from "../support/gateway.ts";
import { definition, jsonl, parseLines, project } from "../support/project.ts";
import { view } from "./fixtures.ts";

const rows = ["one", "two"].map((id) => ({ id, input: "q", output: "a" }));
const spec = { subject: { kind: "system" }, judge_model: "j", dataset: { kind: "fixed", rows }, evaluators: ["tone"] };

/** Runs a suite of each name, and serves them. */
async function labelling(names, files = {}) {
  using gateway = scriptedGateway(() => ({ reasoning: "", score: 9 }));
  const suites = Object.fromEntries(names.map((name, index) => [`${index}.eval.yaml`, definition(spec, name)]));
  const dir = project({ ...suites, ...files }, gateway.env);
  const { runs } = await dir.run();
  const viewer = await view(dir);
  const runOf = (name) => `/runs/${runs.find(({ suite }) => suite === name).id}`;
  const page = (name, id) => viewer.text(`${runOf(name)}/case?id=${id}`);
  return {
    async press(name, id, label) {
      const [, anchor] = /name="anchor" value="([^"]+)"/.exec(await page(name, id));
      const request = { method: "POST", headers: { origin: viewer.url }, body: new URLSearchParams({ anchor, label }) };
      await fetch(`${viewer.url}${runOf(name)}/labels?id=${id}`, request);
    },
    shown: async (name, id) => /Labelled (\w+)/.exec(await page(name, id))?.[1],
    saved: () => readdirSync(join(dir.path, "labels")).map((file) => parseLines(dir.read(`labels/${file}`))),
    [Symbol.dispose]() {
      viewer[Symbol.dispose]();
      dir[Symbol.dispose]();
    },
  };
}

test.each([
  ["shop eu", "shop-eu"],
  ["shop-eu", "shop/eu"],
  [`${"x".repeat(60)}1`, `${"x".repeat(60)}2`],
])("the suites %j and %j keep their labels apart", async (first, second) => {
  using labels = await labelling([first, second]);
  await labels.press(first, "one", "pass");
  expect(await labels.shown(second, "one")).toBeUndefined();
  await labels.press(second, "one", "fail");
  expect([await labels.shown(first, "one"), await labels.shown(second, "one")]).toEqual(["pass", "fail"]);
  expect(labels.saved().map(({ length }) => length)).toEqual([1, 1]);
  await labels.press(first, "one", "");
  expect([await labels.shown(first, "one"), await labels.shown(second, "one")]).toEqual([undefined, "fail"]);
});

test("labels that name no suite stay with each suite that shared their file", async () => {
  const earlier = { id: "one", input: "q", expected: null, output: "a", label: "fail", evaluator: "tone" };
  const names = ["shop eu", "shop/eu"];
  using labels = await labelling(names, { "labels/shop-eu.jsonl": jsonl([earlier]) });
  for (const name of names) {
    expect(await labels.shown(name, "one")).toBe("fail");
    await labels.press(name, "two", "pass");
  }
  for (const name of names) expect(await labels.shown(name, "one")).toBe("fail");
  expect(labels.saved()).toMatchObject([
    [earlier, { id: "two" }],
    [earlier, { id: "two" }],
  ]);
});
