import { describe, expect, test } from "bun:test";
import { RUNTIME } from "../support/project.ts";
import { agentProject, byId } from "./support.ts";

/** A worker that takes one request at a time, and logs to its standard output. */
const WORKER = `
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
const send = (message) => console.log(JSON.stringify(message));
appendFileSync("starts.log", "x");
console.log("listening");
send({ ready: true });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, kind, request, cancel } = JSON.parse(line);
  console.log(line);
  send({ id: 1, result: "a log line" });
  if (cancel || request.input === "silent") continue;
  if (kind === "check") send({ id, result: request.output.startsWith("ok") });
  else if (request.input === "crash") process.exit(7);
  else if (request.input === "refuse") send({ id, result: "ok", error: "no connection" });
  else if (request.input === "misspell") send({ id, reslut: "ok" });
  else {
    send({ id, result: { final_text: "ok " + process.pid }, error: "", latency_ms: 1234.4 });
    send({ id, result: "a second answer" });
  }
}`;
const cmd = [RUNTIME, "worker.mjs"];
const FILES = { "worker.mjs": WORKER };

describe("a persistent command", () => {
  test("answers many cases and checks, and is replaced after a crash or a timeout", async () => {
    const evaluators = [{ kind: "custom", params: { cmd, persistent: true } }];
    const inputs = ["a", "refuse", "b", "crash", "c", "silent", "d", "misspell"];
    using dir = agentProject(FILES, { cmd, persistent: true, timeout: "2s" }, inputs, { concurrency: 1, evaluators });
    const { a, b, c, d, refuse, crash, silent, misspell } = byId((await dir.run()).cases);
    expect([a, b, c, d].map(({ status }) => status)).toEqual(Array(4).fill("passed"));
    expect(b.transcript).toMatchObject({ finalText: a.transcript.finalText, latencyMs: 1234 });
    expect(refuse.error.message).toContain("no connection");
    expect(crash.error.message).toContain("exited with code 7");
    expect(silent.error.code).toBe("subject_timeout");
    expect(misspell.error.message).toContain('has no "result"');
    expect(dir.read("starts.log")).toBe("xxxx");
  });

  test("gets one request at a time unless it asks for more, so a crash costs one case", async () => {
    using dir = agentProject(FILES, { cmd, persistent: true }, ["a", "crash", "b"]);
    const { a, b, crash } = byId((await dir.run()).cases);
    expect([a.status, crash.status, b.status]).toEqual(["passed", "errored", "passed"]);
  });

  test("that ends before it is ready stops the run before any case", async () => {
    using dir = agentProject({}, { cmd: ["sh", "-c", "echo no licence >&2; exit 5"], persistent: true }, ["a"]);
    const { run, cases } = await dir.run();
    expect(run.reasons[0].message).toMatch(/exited with code 5.*no licence/s);
    expect(cases).toEqual([]);
  });
});
