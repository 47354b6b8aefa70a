import type { HttpRequest, RawResponse } from "./types.ts";

/** On Bun, `fetch` costs a sixth of what `node:http` does for each request. */
export async function send(
  url: URL,
  { keepAlive = false, ...request }: HttpRequest,
  proxy?: string,
): Promise<RawResponse> {
  // Without `timeout: false`, Bun gives up on a connection that is silent for five minutes.
  const options = { ...request, keepalive: keepAlive, redirect: "manual", timeout: false, decompress: false } as const;
  const response = await fetch(url, { ...options, proxy: proxy ?? false });
  let reader: Pick<ReadableStreamDefaultReader<Uint8Array>, "read" | "cancel"> | undefined;
  return {
    status: response.status,
    headers: response.headers,
    async *chunks() {
      reader = response.body?.getReader();
      for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) yield read.value;
    },
    bytes: async () => new Uint8Array(await response.arrayBuffer()),
    discard: () => void (reader ?? response.body)?.cancel().catch(() => {}),
  };
}
