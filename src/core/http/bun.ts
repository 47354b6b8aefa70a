import type { HttpRequest, RawResponse } from "./types.ts";

/** On Bun, `fetch` costs a sixth of what `node:http` does for each request, and it reads the proxy variables itself. */
export async function send(url: URL, { keepAlive = false, ...request }: HttpRequest): Promise<RawResponse> {
  // Without `timeout: false`, Bun gives up on a connection that is silent for five minutes.
  const options = { ...request, keepalive: keepAlive, redirect: "manual", timeout: false } as const;
  const response = await fetch(url, options);
  return {
    status: response.status,
    headers: response.headers,
    async *chunks() {
      if (response.body) yield* response.body;
    },
    bytes: async () => new Uint8Array(await response.arrayBuffer()),
    discard: () => void response.body?.cancel().catch(() => {}),
  };
}
