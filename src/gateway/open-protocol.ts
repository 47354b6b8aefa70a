import { compatibleProtocol } from "./openai/protocol.ts";
import type { Protocol } from "./protocol.ts";
import type { Route } from "./routes.ts";

/** Whether a route goes through our own client for chat completions, and not through the AI SDK. */
export function isCompatible({ api, object }: Route): boolean {
  return !api && !object;
}

/** The protocol that a route speaks. */
export async function openProtocol(route: Route): Promise<Protocol> {
  if (isCompatible(route)) return compatibleProtocol(route);
  return new (await import("./sdk/protocol.ts")).SdkProtocol(route);
}
