import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Handler, KEEP_ALIVE_SECONDS, type Server } from "./server.ts";

const CLOSE_IDLE_EVERY_MS = 20;

/** Starts an HTTP server. Port 0 picks a free one. */
export async function serve(handle: Handler, host: string, port: number): Promise<Server> {
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_SECONDS * 1000 },
    // By default the adapter replaces the global Request and Response with classes of its own.
    getRequestListener(handle, { overrideGlobalObjects: false }),
  );
  await once(server.listen(port, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      // A connection that is busy now stays open after its answer, unless it is closed once it has become idle.
      const timer = setInterval(() => server.closeIdleConnections(), CLOSE_IDLE_EVERY_MS).unref();
      await new Promise((closed) => server.close(closed));
      clearInterval(timer);
    },
    destroy: () => server.close().closeAllConnections(),
  };
}
