import { expect, test } from "bun:test";
import { startService } from "../support/service.ts";
import { anthropic } from "./dialects/anthropic.ts";
import { google } from "./dialects/google.ts";
import { KEY, providerServer } from "./server.ts";

test("an uploaded Definition calls providers with the operator's keys, and never shows them", async () => {
  using subject = providerServer(anthropic, () => ({ text: `Paris ${KEY}` }));
  using judge = providerServer(google, () => ({ text: '{"reasoning":"Right.","score":9}' }));
  await using service = await startService({ env: { ...subject.env, ...judge.env } });
  await service.put("capitals", {
    subject: { kind: "model", model: anthropic.model },
    judge_model: google.model,
    dataset: { kind: "fixed", rows: [{ input: "Capital?" }] },
    evaluators: [{ kind: "rubric", params: { criteria: "Correct." } }],
  });
  const { id } = await service.finished(await service.begin("capitals"));
  const cases = await service.cases(id);
  expect(cases).toMatchObject([{ status: "passed", transcript: { finalText: "Paris [redacted]" } }]);
  expect([subject.requests.length, judge.requests.length]).toEqual([1, 1]);
  expect(JSON.stringify(cases) + service.server.log()).not.toContain(KEY);
});
