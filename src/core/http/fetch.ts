import { type HttpResponse, sendRequest } from "./client.ts";
import { readLimited } from "./read-limited.ts";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** `sendRequest` in the shape of `fetch`, for forms and for libraries that take one. It reads the whole body first. */
export async function httpFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await sendAsFetch(input, init);
  const { bytes } = await readLimited(response.chunks(), Number.POSITIVE_INFINITY);
  return toResponse(response, bytes);
}

/** Like `httpFetch`, but gives the body as it arrives. */
export async function streamingFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await sendAsFetch(input, init);
  const chunks = response.chunks();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => response.discard(),
  });
  return toResponse(response, body);
}

async function sendAsFetch(input: string | URL | Request, init?: RequestInit): Promise<HttpResponse> {
  const request = input instanceof Request ? new Request(input, init) : new Request(String(input), init);
  return sendRequest(request.url, {
    method: request.method,
    headers: Object.fromEntries(request.headers),
    body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
    // A Request's own signal stops following the given one once the Request is garbage collected.
    signal: init?.signal ?? request.signal,
  });
}

function toResponse({ status, headers }: HttpResponse, body: ConstructorParameters<typeof Response>[0]): Response {
  return new Response(STATUSES_WITHOUT_BODY.includes(status) ? null : body, { status, headers: [...headers] });
}
