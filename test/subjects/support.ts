import { diskFiles } from "../../src/core/config/files.ts";
import { loadConfig } from "../../src/core/config/load-config.ts";
import { createGateway } from "../../src/gateway/index.ts";
import { createSubject, parseSubject } from "../../src/subjects/index.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { definition, project } from "../support/project.ts";

/** Runs one Definition through the command line. Every answer passes unless `spec` brings checks of its own. */
export async function evaluate({ rows = [{ input: "Hi" }], files = {}, env = {}, args = [], ...spec }) {
  const evaluators = [{ kind: "not_contains", params: { value: "never said" } }];
  const suite = definition({ evaluators, dataset: { kind: "fixed", rows }, ...spec });
  using dir = project({ "suite.yaml": suite, ...files }, env);
  const result = await dir.run("suite.yaml", ...args);
  const reasons = result.run?.reasons.map(({ code, message }) => `${code}: ${message}`).join("\n");
  return { ...result, reasons, transcripts: result.cases.map(({ transcript }) => transcript) };
}

export const caseOf = (row = {}) => ({ id: "case", input: "Hi", vars: {}, tags: [], ...row });

export function attempt(signal = new AbortController().signal) {
  const call = { signal, admit() {}, record() {} };
  return { trial: 0, call, simulator: call };
}

/** A scratch folder and a scripted gateway, for calling subjects as the engine does. */
export function bench(files = {}, handler = undefined) {
  const dir = project(files);
  const gateway = scriptedGateway(handler);
  const self = {
    dir,
    requests: gateway.requests,
    async create(spec, candidate = {}, scope = {}) {
      const config = await loadConfig(dir.path);
      const setup = { files: diskFiles(dir.path), config, trusted: true, ...scope };
      const client = createGateway({ config, concurrency: 4, env: gateway.env });
      return createSubject(parseSubject(spec), { name: "default", ...candidate }, { ...setup, gateway: client });
    },
    async run(spec, row = {}, candidate = {}, scope = {}) {
      const subject = await self.create(spec, candidate, scope);
      subject.validateCase(caseOf(row));
      return subject.run(caseOf(row), attempt());
    },
    [Symbol.dispose]() {
      dir[Symbol.dispose]();
      gateway[Symbol.dispose]();
    },
  };
  return self;
}

/** "code: message" of the error that the promise rejects with. */
export const refusal = (promise) =>
  promise.then(
    () => "no error",
    (error) => `${error.code}: ${error.message}`,
  );

/** A bot on loopback. The handler returns a Response, or a value to send as JSON. */
export function serve(handler) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(incoming) {
      const text = await incoming.text();
      const { headers } = incoming;
      const body = headers.get("content-type") === "application/json" ? JSON.parse(text) : text;
      const request = { url: new URL(incoming.url), headers, body };
      const reply = await handler(request, requests.push(request) - 1);
      return reply instanceof Response ? reply : Response.json(reply);
    },
  });
  return { url: `http://127.0.0.1:${server.port}/chat`, requests, [Symbol.dispose]: () => void server.stop(true) };
}

export const events = (...items) =>
  new Response(items.map((item) => (typeof item === "string" ? item : `data: ${JSON.stringify(item)}\n\n`)).join(""), {
    headers: { "content-type": "text/event-stream" },
  });
