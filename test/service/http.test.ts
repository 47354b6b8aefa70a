import { describe, expect, test } from "bun:test";
import { connect } from "node:net";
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

  /** Sends a gate's head and the given bytes, and collects the statuses that come back. */
  function rawGate(header, body) {
    const { url, tokens } = shared.service;
    const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
    let received = "";
    socket.on("data", (data) => (received += data));
    socket.write(
      `POST /v1/evaluations/raw/gate HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${tokens.gate}\r\n`,
    );
    socket.write(`${header}\r\n\r\n${body}`);
    return { socket, statuses: () => [...received.matchAll(/HTTP\/1.1 (\d+)/g)].map(([, status]) => status) };
  }

  test("a body that breaks off is logged as the client's fault", async () => {
    const { server } = shared.service;
    const gates = () => server.logs().filter(({ route }) => route?.endsWith("/gate"));
    const before = gates().length;
    const { socket, statuses } = rawGate("Content-Length: 50\r\nExpect: 100-continue", "");
    await until(() => statuses().length > 0);
    socket.end("{");
    expect((await until(() => gates()[before])).status).toBe(400);
  });

  test("a connection is still of use after a chunked body was refused", async () => {
    const chunk = `10000\r\n${" ".repeat(0x10000)}\r\n`;
    const next = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    const { socket, statuses } = rawGate("Transfer-Encoding: chunked", `${chunk.repeat(24)}0\r\n\r\n`);
    await until(() => statuses().length > 0);
    socket.write(next);
    await until(() => statuses().length > 1 || socket.destroyed);
    socket.destroy();
    expect(statuses()).toEqual(["413", "200"]);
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
