import type { Context } from "hono";
import type { z } from "zod";
import type { ProofmarkError } from "../../core/errors.ts";
import type { Caller, Role } from "../../storage/sql/tables/tokens.ts";
import type { Service } from "../service.ts";

export interface Call<Query, Body> {
  c: Context;
  service: Service;
  caller: Caller;
  query: Query;
  body: Body;
  /** A parameter of the path. */
  param(name: string): string;
  /** The body as sent, for a route that has no `body` schema. */
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
}

/** One declaration gives the handler, its guard, the validation of its input and its entry in the OpenAPI document. */
export interface Route<Query = unknown, Body = unknown> {
  method: "get" | "post" | "put" | "delete";
  /** Such as `/v1/runs/:id`. */
  path: string;
  /** `admin` may do everything, and `gate` may also read. */
  role: Role | "public";
  summary: string;
  query?: z.ZodType<Query> & z.ZodObject;
  /** A JSON body. An empty one counts as `{}`. */
  body?: z.ZodType<Body>;
  /** For the OpenAPI document: the headers that it reads, and the media types that `bytes()` may have. */
  headers?: z.ZodObject;
  accepts?: string[];
  /** Defaults to `LIMITS.bodyBytes`. */
  maxBytes?: number;
  /** By status: a JSON schema, another media type, or `null` for no body. */
  responses?: Record<number, z.ZodType | string | null>;
  /** Makes it a page for browsers, which is left out of the OpenAPI document. */
  page?: {
    /** Who made a request that has no Authorization header. */
    caller(c: Context, service: Service): Promise<Caller | undefined>;
    /** Shown in place of a problem document. */
    refuse(c: Context, error: ProofmarkError, status: number): Response | Promise<Response>;
  };
  handle(call: Call<Query, Body>): Response | Promise<Response>;
}

/** Types the handler's `query` and `body` from their schemas. */
export function route<Query, Body>(declared: Route<Query, Body>): Route {
  return declared;
}
