import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { z } from "zod";
import { validate, validateAsWritten } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { PROBLEM_TYPE } from "../../core/model/api.ts";
import type { Role } from "../../storage/sql/tables/tokens.ts";
import { LIMITS } from "../limits.ts";
import { type ApiEnv, requireToken } from "./auth.ts";
import { parseJsonBody, readBytes } from "./body.ts";
import { problemSchema } from "./problem.ts";

/** A group of the API's routes. */
export function createRouter(): OpenAPIHono<ApiEnv> {
  return new OpenAPIHono<ApiEnv>({
    // `checkInput` has already refused all that a schema can find, except a parameter that was sent twice.
    defaultHook(result) {
      if (!result.success) throw new ProofmarkError("invalid_request", `The ${result.target} repeats a parameter`);
    },
  });
}

/**
 * Completes a route's declaration with what all of ours share: the role that it needs, the checks of its input, and
 * the problem document for any other status. None of these changes the types of its handler.
 */
export function apiRoute<const Path extends string, Config extends Omit<RouteConfig, "path"> & { path: Path }>(
  role: Role | "public",
  config: Config,
): Config {
  const parameters = config.path.matchAll(/\{(\w+)\}/g).map(([, name]) => [name, z.string()]);
  const problem = { description: "A problem", content: { [PROBLEM_TYPE]: { schema: problemSchema } } };
  return {
    ...config,
    middleware: role === "public" ? [] : [requireToken(role), checkInput(config.request)],
    security: role === "public" ? [] : [{ token: [role] }],
    request: { params: z.object(Object.fromEntries(parameters)), ...config.request },
    responses: { ...config.responses, default: problem },
  };
}

interface JsonContent<Schema> {
  description: string;
  content: { "application/json": { schema: Schema } };
}

/** Declares a JSON body, of a request or of a response. */
export function json<Schema extends z.ZodType>(schema: Schema, description: string): JsonContent<Schema> {
  return { description, content: { "application/json": { schema } } };
}

/** Declares a body that the handler reads or writes itself, in any of these media types. */
export function raw(description: string, ...mediaTypes: string[]) {
  return { description, content: Object.fromEntries(mediaTypes.map((type) => [type, { schema: {} }])) };
}

/**
 * Runs before Hono's validators, to give the API what they lack. A mistake gets the same message as in a Definition,
 * with the nearest valid name. And a body is read as JSON whatever its content type, with a size limit and with its
 * long integers whole.
 */
function checkInput({ query, body }: RouteConfig["request"] = {}): MiddlewareHandler<ApiEnv> {
  const content = body?.content["application/json"];
  const bodySchema = content && "schema" in content ? content.schema : undefined;
  return async (c, next) => {
    if (query) validate(query, { ...c.req.query() }, { label: "the query" });
    if (bodySchema instanceof z.ZodType) {
      const sent = parseJsonBody(await readBytes(c.req.raw, LIMITS.bodyBytes));
      const parsed = validateAsWritten(bodySchema, sent, { label: "the body" });
      // Without this header, Hono's validator would refuse the body or take it for an empty one.
      c.req.raw.headers.set("content-type", "application/json");
      c.req.json = async <Body>() => parsed as Body;
    }
    await next();
  };
}
