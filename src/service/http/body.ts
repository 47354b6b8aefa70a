import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import { requireAtMost } from "../limits.ts";

/** Refuses by the declared length where there is one, and otherwise as soon as too much has come. */
export async function readBytes(request: Request, limit: number): Promise<Uint8Array<ArrayBuffer>> {
  const what = "the bytes of this request's body";
  requireAtMost(what, Number(request.headers.get("content-length")), limit);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    requireAtMost(what, size, limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** `c.json`, for a body with users' values in it, which may hold long integers. */
export function exactJson(c: Context, body: unknown, status: ContentfulStatusCode = 200): Response {
  return c.body(toJson(body), status, { "content-type": "application/json" });
}

export function parseJsonBody(bytes: Uint8Array): unknown {
  try {
    return parseExactly(new TextDecoder().decode(bytes).trim() || "{}");
  } catch (error) {
    throw new ProofmarkError("invalid_request", `The body is not JSON: ${messageOf(error)}`);
  }
}
