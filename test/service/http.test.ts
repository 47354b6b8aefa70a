import { describe, expect, test } from "bun:test";
import { until } from "../support/service.ts";
import { live, recorded, sharedService } from "./fixtures.ts";

describe("over a real connection", () => {
  const answer = Promise.withResolvers();
  const shared = sharedService("sqlite", { ownProcess: true, models: { waits: () => answer.promise } });

  test("a caller that hangs up is let go, and its run still gets a verdict", async () => {
    const { service, gateway } = shared;
    await service.put("left", live("waits", 1));
    const hangUp = new AbortController();
    const asking = service.gate("left", {}, { signal: hangUp.signal }).catch(() => "gone");
    await until(() => gateway.requests.length === 1);
    hangUp.abort();
    expect(await asking).toBe("gone");
    const { status } = await until(() => service.server.logs().find(({ route }) => route?.endsWith("/gate")));
    expect(status).toBe(503);
    answer.resolve("yes");
    const [{ id }] = (await service.get("/v1/runs")).body.runs;
    expect((await service.finished(id)).verdict).toBe("pass");
  });

  test.each(["text/plain", "application/x-www-form-urlencoded", "application/json"])(
    "a gate's body sent as %s is not ignored",
    async (type) => {
      const { service } = shared;
      await service.put("typed", live("m", 1, { subject: { kind: "model", ref: "m-{version}", version: "1" } }));
      const body = new Blob(['{"subject_version": 12345678901234567890}']).stream().pipeThrough(new TransformStream());
      const reply = await service.gate("typed", body, { headers: { "content-type": type } });
      expect(reply.body.candidates[0].model).toBe("m-12345678901234567890");
    },
  );

  test("a remedy is given in the API's words, and as data", async () => {
    const { service } = shared;
    await service.put("unnamed", live("m", 1, { subject: { kind: "model", ref: "m-{version}" } }));
    expect((await service.gate("unnamed")).body.reasons).toMatchObject([
      { message: expect.stringContaining("Send subject_version"), remedy: { action: "set_subject_version" } },
    ]);
    expect((await service.cli("gate", "unnamed")).stdout).toMatch(/pass\s+--subject-version/);
    expect((await service.gate("absent")).body.detail).not.toContain("proofmark");
  });

  test("cases can be listed by the check that they failed", async () => {
    const { service } = shared;
    await service.put("checked", recorded(3, 1));
    const { id } = (await service.gate("checked")).body;
    expect(await service.cases(id, "check=contains")).toMatchObject([{ id: "c0" }]);
    expect(await service.cases(id, "check=other")).toEqual([]);
  });
});
