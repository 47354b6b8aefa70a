import { describe, expect, test } from "bun:test";
import { createApp } from "../../src/service/http/app.ts";
import { DATABASES } from "../support/service.ts";
import { sharedService } from "./fixtures.ts";

/** Every route that the app has, with the role that its OpenAPI entry names. One without an entry is a page. */
function listRoutes() {
  const app = createApp({}, { api: true });
  const { paths } = app.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "", version: "" } });
  const unique = new Map(app.routes.map(({ method, path }) => [`${method} ${path}`, { method, path }]));
  return [...unique.values()]
    .filter(({ method }) => method !== "ALL")
    .map(({ method, path }) => {
      const entry = paths[path.replace(/:(\w+)/g, "{$1}")]?.[method.toLowerCase()];
      const pageRole = path === "/sign-in" ? "public" : "read";
      return { method, path, page: !entry, role: entry ? (entry.security[0]?.token[0] ?? "public") : pageRole };
    });
}

const ROUTES = listRoutes();
const REFUSED = {
  admin: ["gate", "ingest", "read"],
  gate: ["ingest", "read"],
  ingest: ["gate", "read"],
  read: ["ingest"],
};

test("only the health checks, and what the sign-in page needs, are open", () => {
  const open = ROUTES.filter(({ role }) => role === "public");
  expect(open.filter(({ page }) => !page).map(({ path }) => path)).toEqual(["/healthz", "/readyz"]);
  expect(open.filter(({ path }) => path.startsWith("/v1"))).toEqual([]);
});

describe.each(DATABASES)("tokens on %s", (database) => {
  const shared = sharedService(database);
  const token = (...args) => shared.service.cli("token", ...args, ...shared.service.storeFlags);

  test("every route refuses a missing token, a made-up one, a revoked one and the wrong role", async () => {
    const { service } = shared;
    const revoked = (await token("create", "leaver", "--role", "admin")).stdout.trim();
    expect((await service.get("/v1/runs", { token: revoked })).status).toBe(200);
    expect((await token("revoke", "leaver")).exitCode).toBe(0);

    // As a browser sends them from the dashboard itself.
    const headers = { origin: service.url, "sec-fetch-site": "same-origin" };
    const guarded = ROUTES.filter(({ role }) => role !== "public");
    expect(guarded.length).toBeGreaterThan(15);
    for (const { method, path, role, page } of guarded) {
      const ask = async (given) => {
        const url = path.replace(/:\w+(\{[^}]*\})?|\*/g, "1");
        const reply = await service.request(method, url, undefined, { token: given, headers, redirect: "manual" });
        return reply.status;
      };
      const expectRefusal = async (given, status) => {
        const found = await ask(given);
        // A page may send the browser to the sign-in form instead.
        expect([path, page && found >= 300 && found < 400 ? status : found]).toEqual([path, status]);
      };
      for (const given of [null, "pm_made-up", revoked]) await expectRefusal(given, 401);
      for (const other of REFUSED[role]) await expectRefusal(service.tokens[other], 403);
      expect(`${path} ${await ask(service.tokens[role])}`).not.toMatch(/ (401|403|500)$/);
    }
  });

  test("a refusal is a problem document, and an unknown path needs a token too", async () => {
    const refused = await shared.service.get("/v1/nothing", { token: null });
    expect(refused.headers.get("content-type")).toBe("application/problem+json");
    expect(refused.headers.get("www-authenticate")).toBe("Bearer");
    expect(refused.body).toMatchObject({ status: 401, title: "Unauthorized", code: "unauthorized" });
    expect((await shared.service.get("/v1/nothing")).body).toMatchObject({ status: 404, code: "not_found" });
  });

  test("create prints the token alone, and it is never stored or listed", async () => {
    const { stdout } = await token("create", "ci", "--role", "gate");
    expect(stdout).toMatch(/^pm_[\w-]{43}\n$/);
    const listed = (await token("list")).stdout;
    expect(listed).toContain("ci\tgate");
    const stored = JSON.stringify(await shared.service.db.selectFrom("tokens").selectAll().execute());
    expect(listed + stored).not.toContain(stdout.trim().slice(3));
  });

  test("a taken name, an unknown role and an unknown token are config errors", async () => {
    const mistakes = [
      ["create", "admin", "--role", "read"],
      ["create", "x", "--role", "root"],
      ["revoke", "nobody"],
    ];
    for (const args of mistakes) expect(await token(...args)).toMatchObject({ exitCode: 2, stdout: "" });
  });
});
