import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { scriptedGateway } from "../support/gateway.ts";
import { ROOT } from "../support/project.ts";
import { startService } from "../support/service.ts";

const CAPITALS = { France: "Paris", Japan: "Tokyo", Italy: "Rome", Egypt: "Cairo" };

test("the example publishes a draft on a pass, and on nothing else", async () => {
  using gateway = scriptedGateway(({ text }) => {
    const city = CAPITALS[/capital of (\w+)/.exec(text)[1]];
    return text.includes("alone") ? city : `You will love ${city}, whatever the season and however long you stay.`;
  });
  await using service = await startService({ ownProcess: true, env: gateway.env });
  const { dir } = service;
  cpSync(join(ROOT, "examples/publish-flow"), join(dir.path, "flow"), { recursive: true });
  expect((await service.cli("apply", "flow/capitals.eval.yaml")).exitCode).toBe(0);
  const publish = async (draft, version, token = service.tokens.gate) => {
    const env = { PROOFMARK_SERVER: service.url, PROOFMARK_TOKEN: token };
    const { exitCode } = await dir.bun(["flow/publish.ts", `flow/drafts/${draft}.txt`, version], env);
    return [exitCode, dir.exists(`flow/published/${version}.txt`)];
  };
  expect(await publish("chatty", "v2")).toEqual([1, false]);
  expect(await publish("terse", "v2", service.tokens.read)).toEqual([1, false]);
  expect(await publish("terse", "v2")).toEqual([0, true]);
  expect(dir.read("flow/published/v2.txt")).toBe(dir.read("flow/drafts/terse.txt"));
  await service.server.kill();
  expect(await publish("terse", "v3")).toEqual([1, false]);
});
