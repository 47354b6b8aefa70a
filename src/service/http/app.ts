import type { OpenAPIHono } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { VERSION } from "../../core/package.ts";
import { baselineRoutes } from "../baselines/routes.ts";
import { dashboardApp } from "../dashboard/app.tsx";
import { evaluationRoutes } from "../evaluations/routes.ts";
import { explorationRoutes } from "../explorations/routes.ts";
import { alertRoutes } from "../monitoring/alert-routes.ts";
import { intakeRoutes } from "../monitoring/intake-routes.ts";
import { monitorRoutes } from "../monitoring/monitor-routes.ts";
import { runReadRoutes } from "../runs/read-routes.ts";
import { runStartRoutes } from "../runs/start-routes.ts";
import type { Service } from "../service.ts";
import { type ApiEnv, requireToken } from "./auth.ts";
import { healthRoutes } from "./health-routes.ts";
import { problemResponse, toApiError } from "./problem.ts";
import { apiRoute, createRouter, json } from "./route.ts";

const apiRoutes = createRouter()
  .route("/", evaluationRoutes)
  .route("/", runStartRoutes)
  .route("/", runReadRoutes)
  .route("/", baselineRoutes)
  .route("/", intakeRoutes)
  .route("/", alertRoutes)
  .route("/", monitorRoutes)
  .route("/", explorationRoutes);

/** The type of the whole API, for Hono's typed client. */
export type Api = typeof apiRoutes;

export type ServiceApp = OpenAPIHono<ApiEnv>;

const openApiRoute = apiRoute("read", {
  method: "get",
  path: "/openapi.json",
  summary: "This document",
  responses: { 200: json(z.unknown(), "The API as OpenAPI 3.1") },
});

/** Without `api`, it answers only health checks and metrics, as a worker does. */
export function createApp(service: Service, { api }: { api: boolean }): ServiceApp {
  const app = createRouter();
  app.use(logAndMeasure(service), async (c, next) => {
    c.set("service", service);
    // PostgreSQL's text cannot hold this character, so no stored name has it.
    if (c.req.url.includes("%00")) throw new ProofmarkError("invalid_request", "The URL holds a NUL character");
    await next();
  });
  app.onError((error) => problemResponse(toApiError(error)));

  app.route("/", healthRoutes);
  if (api) app.route("/", apiRoutes).route("/", dashboardApp(service));

  let document: object | undefined;
  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  app.openapi(openApiRoute, (c) => {
    document ??= app.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Proofmark", version: VERSION } });
    return c.json(document, 200);
  });

  // Even that a path does not exist is told only to those with a token.
  app.all("*", requireToken(), (c) => {
    throw new ProofmarkError("not_found", `There is no ${c.req.method} at this path`, { hint: "See /openapi.json." });
  });
  return app;
}

function logAndMeasure({ log, metrics }: Service): MiddlewareHandler<{ Variables: Partial<ApiEnv["Variables"]> }> {
  return async (c, next) => {
    const started = performance.now();
    await next();
    c.res.headers.set("x-content-type-options", "nosniff");
    const ms = performance.now() - started;
    // The route's pattern is recorded, and never the URL, whose query can hold a search for a row's text.
    const matched = matchedRoutes(c).find(({ method }) => method !== "ALL");
    const { status } = c.res;
    const labels = { method: matched?.method ?? "*", route: matched?.path ?? "*", status };
    metrics.requestDuration.observe(labels, ms / 1000);
    const {
      error,
      var: { caller },
    } = c;
    // Health checks have no caller, and are too frequent for the default level.
    const level = error && status >= 500 ? "error" : caller || status >= 400 ? "info" : "debug";
    log[level]({ ...labels, ms: Math.round(ms), caller: caller?.name, error }, "request");
  };
}
