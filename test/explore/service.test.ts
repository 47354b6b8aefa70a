import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { DATABASES, startService, until } from "../support/service.ts";
import { addAssistant, CONFIG, codesOf, explorerGateway, INTENT, schemaOf } from "./support.ts";

const REQUEST = { intent: INTENT, subject: "agent:refunds", subject_version: "faulty", max_rounds: 1, name: "refunds" };

describe.each(DATABASES)("explorations on %s", (database) => {
  let service, gateway, atReview;
  beforeAll(async () => {
    gateway = explorerGateway({ requirement_review: () => atReview?.() });
    service = await startService({ database, files: { "proofmark.yaml": CONFIG }, env: gateway.env });
    addAssistant(service.dir.path);
  });
  afterAll(async () => {
    await service[Symbol.asyncDispose]();
    gateway[Symbol.dispose]();
  });

  const begin = async (body = {}) => (await service.post("/v1/explorations", { ...REQUEST, ...body })).body.id;
  const ended = (id) =>
    until(async () => {
      const { body } = await service.get(`/v1/explorations/${id}`);
      return body.status !== "running" && body;
    });

  /** Starts an exploration, and holds its first review until the returned function is called. */
  async function heldAtReview() {
    const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
    atReview = () => {
      atReview = undefined;
      reached.resolve();
      return released.promise;
    };
    const id = await begin();
    await reached.promise;
    return [id, released.resolve];
  }

  test("runs in the background, and its Definition becomes a gate", async () => {
    const id = await begin();
    expect(await ended(id)).toMatchObject({ status: "finished", classification: "regression", created_by: "admin" });
    expect((await service.get("/v1/explorations")).body.explorations[0].id).toBe(id);
    expect((await service.get(`/v1/explorations/${id}/report`)).text).toContain("### Findings");
    const { text } = await service.get(`/v1/explorations/${id}/definition`);
    await service.request("PUT", "/v1/evaluations/refunds", text, { headers: { "content-type": "application/yaml" } });
    expect((await service.gate("refunds")).status).toBe(422);
    expect((await service.gate("refunds", { subject_version: "correct" })).status).toBe(200);
    const again = await begin({ subject: undefined, from: "refunds", subject_version: "correct" });
    expect((await ended(again)).classification).toBe("pass");
  });

  test("a cap that is reached is explained with the API's field, and no flag", async () => {
    const id = await begin({ max_calls: 2 });
    const answers = [JSON.stringify(await ended(id)), (await service.get(`/v1/explorations/${id}/report`)).text];
    for (const answer of answers) {
      expect(answer).toMatch(/Resume it with a larger max\\?_calls/);
      expect(answer).not.toMatch(/--[a-z]|`proofmark /);
    }
  });

  test("takes only the subjects that the operator has declared", async () => {
    const subjects = { [`bot:${gateway.url}`]: "not_allowed", "agent:shop/versions/faulty.ts": "unknown_subject" };
    for (const [subject, code] of Object.entries(subjects)) {
      const { body } = await service.post("/v1/explorations", { intent: INTENT, subject });
      expect(body.code).toBe(code);
    }
  });

  test("a cancelled one stays stopped until it is resumed", async () => {
    const [id, release] = await heldAtReview();
    expect((await service.post(`/v1/explorations/${id}/resume`, {})).status).toBe(409);
    expect((await service.post(`/v1/explorations/${id}/cancel`)).status).toBe(202);
    release();
    expect(codesOf(await ended(id))).toContain("interrupted");
    await service.post(`/v1/explorations/${id}/resume`, { max_calls: 100 });
    expect(await ended(id)).toMatchObject({ status: "finished", classification: "regression" });
  });

  test("goes on after a restart, from where it stood", async () => {
    const [id] = await heldAtReview();
    const before = gateway.requests.length;
    await service.server.kill("SIGTERM");
    await service.start();
    expect(await ended(id)).toMatchObject({ status: "finished", classification: "regression" });
    expect(gateway.requests.slice(before).map((request) => schemaOf(request).name)).toEqual(["requirement_review"]);
  });
});
