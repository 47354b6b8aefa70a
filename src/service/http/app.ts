import { type Context, Hono } from "hono";
import { Histogram } from "prom-client";
import { validate } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { promptly } from "../../storage/sql/drivers/outage.ts";
import { type Caller, findCaller, type Role } from "../../storage/sql/tables/tokens.ts";
import { dashboardApp } from "../dashboard/app.tsx";
import { LIMITS } from "../limits.ts";
import type { Service } from "../service.ts";
import { parseJsonBody, readBytes } from "./body.ts";
import { withOpenApi } from "./openapi.ts";
import { httpStatusOf, problem, toApiError } from "./problem.ts";
import type { Route } from "./route.ts";

/** For what a route asks, the roles that may. */
const ALLOWED: Record<Role, Role[]> = {
  admin: ["admin"],
  gate: ["gate", "admin"],
  ingest: ["ingest", "admin"],
  read: ["read", "gate", "admin"],
};

const NOBODY: Caller = { name: "", role: "read" };

/** Even that a path does not exist is told only to those with a token. */
const UNKNOWN: Omit<Route, "method" | "role" | "summary"> = {
  path: "*",
  handle({ c }) {
    throw new ProofmarkError("not_found", `There is no ${c.req.method} at this path`, { hint: "See /openapi.json." });
  },
};

type Handled = typeof UNKNOWN & Partial<Route>;

export function createApp(service: Service, routes: Route[]): Hono {
  const durations = new Histogram({
    name: "proofmark_http_request_duration_seconds",
    help: "Time to answer a request.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600],
    registers: [service.metrics],
  });

  const serve = (route: Handled) => async (c: Context) => {
    const started = performance.now();
    let caller = NOBODY;
    let failure: unknown;
    let response: Response;
    try {
      if (route.role !== "public") caller = await authorize(service, route, c);
      response = await answer(service, route, c, caller);
    } catch (thrown) {
      failure = thrown;
      const error = toApiError(thrown);
      response = (await route.page?.refuse(c, error, httpStatusOf(error))) ?? problem(error);
    }
    response.headers.set("x-content-type-options", "nosniff");
    const ms = performance.now() - started;
    // The route's pattern, never its URL: a query can hold a search for row text.
    const labels = { method: route.method?.toUpperCase() ?? "*", route: route.path, status: response.status };
    durations.observe(labels, ms / 1000);
    const level = failure && response.status >= 500 ? "error" : route.role === "public" ? "debug" : "info";
    service.log[level]({ ...labels, ms: Math.round(ms), caller: caller.name || undefined, error: failure }, "request");
    return response;
  };

  const app = new Hono();
  for (const route of withOpenApi(routes)) app.on(route.method, route.path, serve(route));
  if (routes.some(({ path }) => path === "/v1/runs")) app.route("/", dashboardApp(service));
  return app.notFound(serve(UNKNOWN));
}

async function authorize(service: Service, { role, page }: Handled, c: Context): Promise<Caller> {
  const header = c.req.header("authorization");
  const token = /^Bearer +(\S+)$/i.exec(header ?? "")?.[1];
  const lookUp = header === undefined ? page?.caller(c, service) : token && findCaller(service.db, token);
  const caller = lookUp && (await promptly(lookUp));
  if (!caller) {
    throw new ProofmarkError("unauthorized", token ? "The token is unknown or revoked" : "There is no token");
  }
  if (role === undefined || role === "public" || ALLOWED[role].includes(caller.role)) return caller;
  const hint = `Use a token with the role ${ALLOWED[role].join(" or ")}.`;
  throw new ProofmarkError("forbidden", `A token with the role ${caller.role} may not do this`, { hint });
}

async function answer(service: Service, route: Handled, c: Context, caller: Caller): Promise<Response> {
  // PostgreSQL's text cannot hold it, and no name does.
  if (c.req.url.includes("%00")) throw new ProofmarkError("invalid_request", "The URL holds a NUL character");
  const bytes = (): Promise<Uint8Array<ArrayBuffer>> => readBytes(c.req.raw, route.maxBytes ?? LIMITS.bodyBytes);
  const query = route.query && validate(route.query, { ...c.req.query() }, { label: "the query" });
  const body = route.body && validate(route.body, parseJsonBody(await bytes()), { label: "the body" });
  return route.handle({ c, service, caller, query, body, bytes, param: (name) => c.req.param(name) ?? "" });
}
