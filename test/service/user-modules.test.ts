import { expect, test } from "bun:test";
import { startService } from "../support/service.ts";

test("a late rejection of an operator's check errors its case, and the service goes on", async () => {
  await using service = await startService({
    // `bun test` keeps uncaught errors from the handlers of its own process, in threads too.
    ownProcess: true,
    files: {
      "proofmark.yaml":
        "subjects: { echo: { kind: agent, module: agent.ts } }\nevaluators: { mine: { module: check.ts } }",
      "agent.ts": "export default (input) => input;",
      "check.ts": `export default ({ output }) => {
        if (output === "late") new Promise((done) => setTimeout(done, 200)).then(() => { throw new Error("too late"); });
        return true;
      };`,
    },
  });
  const gate = async (input) => {
    const evaluators = [{ kind: "custom", params: { ref: "mine" } }];
    const dataset = { kind: "fixed", rows: [{ input }] };
    await service.put(input, { subject: { kind: "agent", ref: "echo" }, dataset, evaluators });
    return service.post(`/v1/evaluations/${input}/gate`, {});
  };
  const { status, body } = await gate("late");
  expect([status, body.reasons]).toMatchObject([503, [{ code: "uncaught_error" }]]);
  expect((await gate("fine")).status).toBe(200);
});
