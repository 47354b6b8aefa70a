import { requireTrust } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { httpTransport } from "../http/transport.ts";
import type { Resolved } from "../resolve/resolve.ts";
import type { Responder } from "../subject.ts";
import { externalResponder } from "./external.ts";

export async function botResponder(resolved: Resolved<"bot">): Promise<Responder> {
  const { spec, setup, at } = resolved;
  if (spec.url === undefined) {
    throw new ProofmarkError("invalid_value", "The bot has no url", { at, hint: "Give it a url, or a ref." });
  }
  requireTrust(setup, "choose a URL", at);
  return externalResponder(resolved, await httpTransport(resolved));
}
