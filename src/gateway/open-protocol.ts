import { compatibleProtocol } from "./openai/protocol.ts";
import type { Protocol } from "./protocol.ts";
import type { Route } from "./routes.ts";

/** The protocol that a route speaks. */
export async function openProtocol(route: Route): Promise<Protocol> {
  if (!route.api && !route.object) return compatibleProtocol(route);
  return new (await import("./sdk/protocol.ts")).SdkProtocol(route);
}
