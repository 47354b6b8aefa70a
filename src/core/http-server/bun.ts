import { type Handler, KEEP_ALIVE_SECONDS, type Server } from "./server.ts";

/** Starts an HTTP server. Port 0 picks a free one. */
export async function serve(handle: Handler, hostname: string, port: number): Promise<Server> {
  const server = Bun.serve({
    hostname,
    port,
    development: false,
    // A port that is taken must be refused, and not shared with the server that has it.
    reusePort: false,
    idleTimeout: KEEP_ALIVE_SECONDS,
    // Each route has a limit of its own, and says why it refuses a body.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    async fetch(request) {
      // A gate is silent until it ends, so the connection must not count as idle meanwhile.
      server.timeout(request, 0);
      const response = await handle(request);
      server.timeout(request, KEEP_ALIVE_SECONDS);
      return response;
    },
  });
  return { port: Number(server.port), close: () => server.stop(), destroy: () => void server.stop(true) };
}
