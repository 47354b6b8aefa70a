import { requireTrust } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { readEnvironment } from "../../gateway/environment.ts";
import type { Resolved } from "../resolve/resolve.ts";
import { maskSecrets } from "../resolve/secrets.ts";
import type { Responder } from "../subject.ts";
import { externalResponder, type Transport } from "./external.ts";

/** The ways to reach an agent, each with the keys that only it reads. */
const WAYS = {
  run: [],
  module: ["export"],
  cmd: ["cwd", "env", "model_env", "input"],
  url: ["headers"],
} as const;
type Way = keyof typeof WAYS;

export async function agentResponder(resolved: Resolved<"agent">): Promise<Responder> {
  const { spec, setup, at } = resolved;
  const ways = Object.keys(WAYS) as Way[];
  const [way, another] = ways.filter((each) => spec[each] !== undefined);
  if (!way || another) {
    const reason = another ? `The agent has both ${way} and ${another}` : "Nothing says how to reach the agent";
    throw new ProofmarkError("invalid_value", reason, { at, hint: "Give it one of ref, module, cmd and url." });
  }
  const stray = ways.flatMap((each) => (each === way ? [] : WAYS[each])).find((key) => spec[key] !== undefined);
  if (stray) throw new ProofmarkError("unknown_key", `An agent with ${way} has no use for "${stray}"`, { at });
  requireTrust(
    setup,
    { run: "run code", module: "load a module", cmd: "start a command", url: "choose a URL" }[way],
    at,
  );
  return externalResponder(resolved, await transportOf(way, resolved));
}

async function transportOf(way: Way, resolved: Resolved<"agent">): Promise<Transport> {
  if (way === "url") return (await import("../http/transport.ts")).httpTransport(resolved);
  // A command or function has our environment, and tends to show its keys when it crashes.
  maskSecrets(Object.entries(readEnvironment()));
  if (way === "cmd") return (await import("./subprocess.ts")).subprocessTransport(resolved);
  return (await import("./in-process.ts")).inProcessTransport(resolved);
}
