import { isIPv6 } from "node:net";
import { serve } from "#server";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Handler, Server } from "../../core/http-server/server.ts";

export async function listen(handle: Handler, host: string, port: number): Promise<Server & { url: string }> {
  const server = await serve(handle, host, port).catch((error) => {
    throw new ProofmarkError("cannot_start", `Cannot listen on ${host}:${port}: ${messageOf(error)}`);
  });
  return { ...server, url: `http://${isIPv6(host) ? `[${host}]` : host}:${server.port}` };
}
