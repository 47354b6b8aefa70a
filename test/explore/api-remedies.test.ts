import { expect, test } from "bun:test";
import { startService, until } from "../support/service.ts";
import { addAssistant, CONFIG, explorerGateway, INTENT } from "./support.ts";

test("when a cap stops an exploration, the API names its own way to go on, and no flag", async () => {
  using gateway = explorerGateway();
  await using service = await startService({ files: { "proofmark.yaml": CONFIG }, env: gateway.env });
  addAssistant(service.dir.path);
  const request = { intent: INTENT, subject: "agent:refunds", subject_version: "correct", max_calls: 2 };
  const path = `/v1/explorations/${(await service.post("/v1/explorations", request)).body.id}`;
  const { body, text } = await until(async () => {
    const reply = await service.get(path);
    return reply.body.status === "stopped" && reply;
  });
  expect(body.reasons[0]).toMatchObject({ code: "budget_spent", remedy: { action: "raise_limit", limit: "calls" } });
  for (const shown of [text, (await service.get(`${path}/report`)).text.replaceAll("\\", "")]) {
    expect(shown).toContain("max_calls");
    expect(shown).not.toMatch(/--[a-z]/);
  }
});
