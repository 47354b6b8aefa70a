import { compatibleProtocol } from "./openai/protocol.ts";
import type { Protocol } from "./protocol.ts";
import type { Route } from "./routes.ts";

/** The protocol that a route speaks. */
export async function openProtocol(route: Route): Promise<Protocol> {
  return compatibleProtocol(route);
}
