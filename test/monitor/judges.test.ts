import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { answers, POLITE, replayed, watching } from "./support.ts";

const RUBRIC = { name: "tone", kind: "rubric", params: { criteria: "Polite." } };
const FINE = { reasoning: "Fine.", score: 9 };
const judged = (monitor = {}) => watching("app", { judge_model: "judge", evaluators: [POLITE, RUBRIC], monitor });
const samplesOf = ({ series }, name) => series.find((each) => each.name === name).samples;

test("sixteen samples wait for a judge at once, and no more", async () => {
  const sixteen = Promise.withResolvers();
  let waiting = 0;
  let peak = 0;
  using gateway = scriptedGateway(async () => {
    peak = Math.max(peak, ++waiting);
    if (waiting === 16) sixteen.resolve(undefined);
    await sixteen.promise;
    await Bun.sleep(20);
    waiting--;
    return FINE;
  });
  const { monitor } = await replayed({ ...judged(), concurrency: 64 }, answers(60, 1), { env: gateway.env });
  expect([peak, samplesOf(monitor, "tone"), gateway.requests.length]).toEqual([16, 60, 60]);
});

test("the budget goes to the first samples, and a cached reply takes none of it", async () => {
  using gateway = scriptedGateway(() => FINE);
  const [first, second, third, fourth] = answers(4, 1);
  const rows = [first, second, first, second, third, fourth];
  const spec = { ...judged({ judge_budget: { calls: 3 } }), concurrency: 1 };
  const { monitor } = await replayed(spec, rows, { env: gateway.env });
  expect(gateway.requests.length).toBe(3);
  expect(gateway.requests.some(({ text }) => text.includes("question 3"))).toBe(false);
  expect(samplesOf(monitor, "tone")).toBe(5);
  expect(monitor).toMatchObject({ samples: 6, judge_spend: { calls: 3 } });
});
