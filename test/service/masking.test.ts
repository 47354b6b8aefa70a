import { expect, test } from "bun:test";
import { scriptedGateway } from "../support/gateway.ts";
import { startService, until } from "../support/service.ts";

const KEY = "sk-proj-Zq81xWv7Lm42PbT9rK3nYc6HdF5gJs0AuE7iXo2NwQ4tVb8";
const OTHER_KEY = KEY.replace("Zq81", "Hd53");
const fixed = (...rows) => ({ kind: "fixed", rows });

test.concurrent("a metric tells two secrets apart, and the API shows neither", async () => {
  using gateway = scriptedGateway();
  const env = { ...gateway.env, KONTINENT_API_KEY: KEY, OPENAI_API_KEY: OTHER_KEY };
  await using service = await startService({ ownProcess: true, env });
  await service.put("labels", {
    subject: { kind: "system" },
    dataset: fixed({ input: "q", expected: KEY, output: OTHER_KEY }),
    evaluators: [{ kind: "contains", params: { value: "sk-" } }],
    metrics: [{ kind: "accuracy", min: 1 }],
  });
  const { status, body, text } = await service.gate("labels");
  expect(status).toBe(422);
  expect(text + JSON.stringify(await service.cases(body.id))).not.toContain(KEY.slice(-20));
});

test.concurrent("a worker that takes over a run compares with the baseline's answer as it was given", async () => {
  let isHeld = true;
  using gateway = scriptedGateway(({ model }) => {
    if (model === "judge") return { reasoning: "Same.", winner: "tie" };
    if (model === "new" && isHeld) return new Promise(() => {});
    return `${model} says BILLING`;
  });
  await using service = await startService({ ownProcess: true, env: { ...gateway.env, OPENAI_API_KEY: "BILLING" } });
  await service.put("pair", {
    subject: { kind: "model", ref: "old" },
    candidates: ["old", "new"],
    baseline: "old",
    judge_model: "judge",
    dataset: fixed({ id: "BILLING-1", input: "q" }),
    evaluators: [{ kind: "pairwise", params: { against: "baseline" } }],
  });
  const id = await service.begin("pair");
  await until(() => gateway.requests.some(({ model }) => model === "new"));
  await service.server.kill("SIGTERM");
  isHeld = false;
  await service.start();
  await service.finished(id);
  expect(gateway.requests.filter(({ model }) => model === "old")).toHaveLength(1);
  expect(gateway.requests.find(({ model }) => model === "judge").text).toContain("old says BILLING");
  expect((await service.cases(id)).map((each) => [each.id, each.status, each.transcript.finalText])).toEqual([
    ["BILLING-1", "passed", "old says [redacted]"],
    ["BILLING-1", "passed", "new says [redacted]"],
  ]);
});
