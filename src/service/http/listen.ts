import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, ProofmarkError } from "../../core/errors.ts";

export interface Listener {
  url: string;
  /** Closes the port at once, and resolves when the requests under way have been answered. */
  close(): Promise<void>;
}

/** Longer than the minute for which proxies usually keep an idle connection, so that they never reuse a closed one. */
const KEEP_ALIVE_MS = 75_000;
/** The time that a client has to send its request. The answer has no limit, since a gate is silent until it ends. */
const RECEIVE_MS = 300_000;
const CLOSE_IDLE_EVERY_MS = 20;

export async function listen(
  fetch: (request: Request) => Response | Promise<Response>,
  host: string,
  port: number,
): Promise<Listener> {
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: RECEIVE_MS },
    // By default the adapter replaces the global Request and Response with classes of its own.
    getRequestListener(fetch, { overrideGlobalObjects: false }),
  );
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new ProofmarkError("cannot_start", `Cannot listen on ${host}:${port}: ${messageOf(error)}`);
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      // A connection that is busy now stays open after its answer, unless it is closed once it has become idle.
      const timer = setInterval(() => server.closeIdleConnections(), CLOSE_IDLE_EVERY_MS).unref();
      await new Promise((closed) => server.close(closed));
      clearInterval(timer);
    },
  };
}
