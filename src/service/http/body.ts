import type { Context, TypedResponse } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { JSONParsed } from "hono/utils/types";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { readLimited } from "../../core/http/read-limited.ts";
import { abortAfter, abortable } from "../../core/util/abortable.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import { requireAtMost } from "../limits.ts";

/** The time that a client has to send its body. */
const RECEIVE_SECONDS = 300;

/** Refuses a body that is larger than `limit`, or that comes too slowly. */
export async function readBytes(request: Request, limit: number): Promise<Uint8Array<ArrayBuffer>> {
  const tooSlow = () => new ProofmarkError("invalid_request", `The body took more than ${RECEIVE_SECONDS} seconds`);
  using deadline = abortAfter(RECEIVE_SECONDS * 1000, tooSlow);
  try {
    return await abortable(readAtMost(request, limit), deadline.signal);
  } catch (error) {
    // A lost connection is the client's doing, and must not be logged as a fault of the service or its database.
    throw error instanceof ProofmarkError ? error : new ProofmarkError("invalid_request", "The body was cut off");
  }
}

/**
 * Refuses a body by its declared length if it has one, and otherwise as soon as too much has come.
 * Hono's `bodyLimit` does the same, but on Node.js only if the server adapter may replace the global Request.
 */
async function readAtMost(request: Request, limit: number): Promise<Uint8Array<ArrayBuffer>> {
  const what = "the bytes of this request's body";
  const declared = request.headers.get("content-length");
  requireAtMost(what, Number(declared), limit);
  // The server reads no more than the declared length, and this spares it the making of a stream.
  if (declared !== null) return new Uint8Array(await request.arrayBuffer());
  if (!request.body) return new Uint8Array();
  // Cancelling the body would close the connection before the client has read the refusal.
  const { bytes, complete } = await readLimited(request.body.values({ preventCancel: true }), limit);
  // The rest is thrown away, since the connection can carry no further request until it has been read.
  if (!complete) request.body.pipeTo(new WritableStream()).catch(() => {});
  requireAtMost(what, complete ? bytes.length : Infinity, limit);
  return bytes;
}

/** An empty body counts as `{}`. */
export function parseJsonBody(bytes: Uint8Array): unknown {
  try {
    return parseExactly(new TextDecoder().decode(bytes).trim() || "{}");
  } catch (error) {
    throw new ProofmarkError("invalid_request", `The body is not JSON: ${messageOf(error)}`);
  }
}

/** `c.json`, for a body with users' values in it, which may hold integers too long for a number. */
export function exactJson<Body, Status extends ContentfulStatusCode>(
  c: Context,
  body: Body,
  status: Status,
): Response & TypedResponse<JSONParsed<Body>, Status, "json"> {
  const response: Response = c.body(toJson(body), status, { "content-type": "application/json" });
  return response as ReturnType<typeof exactJson<Body, Status>>;
}
