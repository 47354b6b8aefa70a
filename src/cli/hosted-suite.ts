// A suite whose functions live in the program that started us, which serves them as a worker does.
import { connect } from "node:net";
import { relative } from "node:path";
import { toEvaluation } from "../authoring/definition.ts";
import { withWrittenValues } from "../authoring/typescript/case-values.ts";
import type { EvalConfig } from "../authoring/typescript/config.ts";
import { scopeOfFile } from "../core/config/load-config.ts";
import type { WorkerLink } from "../core/workers/worker.ts";
import type { SuiteSource } from "../suites/run-suite.ts";

export interface HostedSuite {
  /** The file that defines it, which need not exist. Its paths are relative to it. */
  file: string;
  /** What the Definition gives as the `module` of those functions. */
  module: string;
  definition: {
    metadata: { name?: unknown };
    spec: { subject: { module?: string }; dataset: { rows?: EvalConfig["cases"] } };
  };
}

export interface HostAddress {
  /** On the loopback interface. */
  port: number;
  token: string;
}

/** Without an address, the suite can be listed and not run. */
export function hostedSource({ file: path, module, definition }: HostedSuite, address?: HostAddress): SuiteSource {
  const file = relative(".", path);
  const host = address && { module, launch: () => connectTo(address) };
  return {
    name: String(definition.metadata.name),
    file,
    async load() {
      const evaluation = toEvaluation(definition, { ...(await scopeOfFile(path)), host }, { at: { file } });
      const { subject, dataset } = definition.spec;
      return { ...evaluation, dataset: withWrittenValues(evaluation.dataset, dataset.rows, subject.module === module) };
    },
  };
}

function connectTo({ port, token }: HostAddress): WorkerLink {
  const socket = connect({ host: "127.0.0.1", port, noDelay: true });
  socket.write(token);
  return {
    name: "The Python process",
    input: socket,
    output: socket,
    ended: new Promise((resolve) => socket.once("close", () => resolve("closed the connection."))),
    setHeld: (isHeld) => void (isHeld ? socket.ref() : socket.unref()),
    kill: () => void socket.destroy(),
  };
}
