import { requireTrust } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { readEnvironment } from "../../gateway/environment.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { maskSecrets } from "../resolve/secrets.ts";
import type { Responder } from "../subject.ts";
import { type AgentTransport, externalResponder } from "./external.ts";

/** The ways to reach an agent, each with the keys that only it reads. */
const TRANSPORTS = {
  run: [],
  module: ["export"],
  cmd: ["cwd", "env", "model_env", "input"],
  url: ["headers"],
} as const;
type TransportKey = keyof typeof TRANSPORTS;

export async function agentResponder(resolved: ResolvedSubject<"agent">): Promise<Responder> {
  const { spec, setup, at } = resolved;
  const keys = Object.keys(TRANSPORTS) as TransportKey[];
  const [chosen, another] = keys.filter((each) => spec[each] !== undefined);
  if (!chosen || another) {
    const reason = another ? `The agent has both ${chosen} and ${another}` : "Nothing says how to reach the agent";
    throw new ProofmarkError("invalid_value", reason, { at, hint: "Give it one of ref, module, cmd and url." });
  }
  const unusedKey = keys
    .flatMap((each) => (each === chosen ? [] : TRANSPORTS[each]))
    .find((key) => spec[key] !== undefined);
  if (unusedKey)
    throw new ProofmarkError("unknown_key", `An agent with ${chosen} has no use for "${unusedKey}"`, { at });
  requireTrust(
    setup,
    { run: "run code", module: "load a module", cmd: "start a command", url: "choose a URL" }[chosen],
    at,
  );
  return externalResponder(resolved, await transportOf(chosen, resolved));
}

async function transportOf(chosen: TransportKey, resolved: ResolvedSubject<"agent">): Promise<AgentTransport> {
  if (chosen === "url") return httpTransportOf(resolved);
  // A command or a function inherits our environment, and may print the keys in it when it crashes.
  maskSecrets(Object.entries(readEnvironment()));
  if (chosen === "cmd") return (await import("./subprocess.ts")).subprocessTransport(resolved);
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
