import { sendRequest } from "./client.ts";
import { readLimited } from "./read-limited.ts";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** `sendRequest` in the shape of `fetch`, for forms and for libraries that take one. It reads the whole body first. */
export async function httpFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const request = input instanceof Request ? new Request(input, init) : new Request(String(input), init);
  const response = await sendRequest(request.url, {
    method: request.method,
    headers: Object.fromEntries(request.headers),
    body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
    // A Request's own signal stops following the given one once the Request is garbage collected.
    signal: init?.signal ?? request.signal,
  });
  const { bytes } = await readLimited(response.chunks(), Number.POSITIVE_INFINITY);
  const { status, headers } = response;
  return new Response(STATUSES_WITHOUT_BODY.includes(status) ? null : bytes, { status, headers: [...headers] });
}
