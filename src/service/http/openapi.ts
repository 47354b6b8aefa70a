import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { VERSION } from "../../core/package.ts";
import { PROBLEM_TYPE, problemSchema } from "./problem.ts";
import { type Route, route } from "./route.ts";

const PARAMETER = /:(\w+)(\{[^}]*\})?/g;

/** The routes, and one more that describes them all. */
export function withOpenApi(routes: Route[]): Route[] {
  let document: Promise<object> | undefined;
  const all: Route[] = [
    ...routes,
    route({
      method: "get",
      path: "/openapi.json",
      role: "read",
      summary: "This document",
      responses: { 200: z.looseObject({}) },
      async handle({ c }) {
        document ??= describe(all.filter(({ page }) => !page));
        return c.json(await document);
      },
    }),
  ];
  return all;
}

async function describe(routes: Route[]): Promise<object> {
  const { OpenAPIHono } = await import("@hono/zod-openapi");
  const api = new OpenAPIHono();
  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  for (const { method, path, role, summary, query, headers, body, accepts, responses = {} } of routes) {
    const names = [...path.matchAll(PARAMETER)].map(([, name]) => [name, z.string()]);
    const sent = body ? contentOf(body) : accepts && Object.assign({}, ...accepts.map(contentOf));
    const answers = Object.entries(responses).map(([status, schema]) => [
      status,
      { description: STATUS_CODES[status], content: schema ? contentOf(schema) : undefined },
    ]);
    api.openAPIRegistry.registerPath({
      method,
      path: path.replace(PARAMETER, "{$1}"),
      summary,
      security: role === "public" ? [] : [{ token: [role] }],
      request: { params: z.object(Object.fromEntries(names)), query, headers, body: sent && { content: sent } },
      responses: {
        ...Object.fromEntries(answers),
        default: { description: "A problem", content: { [PROBLEM_TYPE]: { schema: problemSchema } } },
      },
    });
  }
  return api.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Proofmark", version: VERSION } });
}

function contentOf(schema: z.ZodType | string): Record<string, { schema: z.ZodType | object }> {
  return typeof schema === "string" ? { [schema]: { schema: {} } } : { "application/json": { schema } };
}
