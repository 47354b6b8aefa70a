import { requireTrust } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { isPythonFile } from "../../core/workers/spec.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { maskEnvironment } from "../resolve/secrets.ts";
import type { SpecOf } from "../spec.ts";
import type { Responder } from "../subject.ts";
import { type AgentTransport, externalResponder } from "./external.ts";

const TRANSPORT_KEYS = ["run", "module", "cmd", "url"] as const;

/** The ways to reach an agent, each with the further keys that it reads. */
const TRANSPORTS = {
  run: [],
  module: ["export"],
  "a Python module": ["export", "python", "env", "model_env"],
  cmd: ["cwd", "env", "model_env", "input", "persistent"],
  "a persistent cmd": ["cwd", "env", "model_env", "export", "persistent"],
  url: ["headers"],
} satisfies Record<string, (keyof SpecOf<"agent">)[]>;
type Way = keyof typeof TRANSPORTS;

export async function agentResponder(resolved: ResolvedSubject<"agent">): Promise<Responder> {
  const { spec, setup, at } = resolved;
  const [chosen, another] = TRANSPORT_KEYS.filter((each) => spec[each] !== undefined);
  if (!chosen || another) {
    const reason = another ? `The agent has both ${chosen} and ${another}` : "Nothing says how to reach the agent";
    throw new ProofmarkError("invalid_value", reason, { at, hint: "Give it one of ref, module, cmd and url." });
  }
  const way = wayOf(chosen, spec);
  const used: string[] = TRANSPORTS[way];
  const unusedKey = Object.values(TRANSPORTS)
    .flat()
    .find((key) => spec[key] !== undefined && !used.includes(key));
  if (unusedKey) throw new ProofmarkError("unknown_key", `An agent with ${way} has no use for "${unusedKey}"`, { at });
  requireTrust(
    setup,
    { run: "run code", module: "load a module", cmd: "start a command", url: "choose a URL" }[chosen],
    at,
  );
  return externalResponder(resolved, await transportOf(way, resolved));
}

function wayOf(key: (typeof TRANSPORT_KEYS)[number], { module, persistent }: SpecOf<"agent">): Way {
  if (isPythonFile(module)) return "a Python module";
  return key === "cmd" && persistent ? "a persistent cmd" : key;
}

async function transportOf(way: Way, resolved: ResolvedSubject<"agent">): Promise<AgentTransport> {
  if (way === "url") return httpTransportOf(resolved);
  maskEnvironment();
  if (way === "a Python module") return (await import("./worker.ts")).pythonTransport(resolved);
  if (way === "a persistent cmd") return (await import("./worker.ts")).persistentTransport(resolved);
  if (way === "cmd") return (await import("./subprocess.ts")).subprocessTransport(resolved);
  return (await import("./in-process.ts")).inProcessTransport(resolved);
}

export async function botResponder(resolved: ResolvedSubject<"bot">): Promise<Responder> {
  const { spec, setup, at } = resolved;
  if (spec.url === undefined) {
    throw new ProofmarkError("invalid_value", "The bot has no url", { at, hint: "Give it a url, or a ref." });
  }
  requireTrust(setup, "choose a URL", at);
  return externalResponder(resolved, await httpTransportOf(resolved));
}

async function httpTransportOf(resolved: ResolvedSubject<"bot" | "agent">): Promise<AgentTransport> {
  return (await import("../http/transport.ts")).httpTransport(resolved);
}
