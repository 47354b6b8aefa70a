import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ProofmarkError } from "../../core/errors.ts";
import { endSession, findSession, SESSION_SECONDS, startSession } from "../../storage/sql/tables/sessions.ts";
import { findCaller } from "../../storage/sql/tables/tokens.ts";
import { hidden } from "../../web/controls.ts";
import { isFromOwnPage, ownPath, refusal, respond } from "../../web/site/site.ts";
import { type Route, route } from "../http/route.ts";

const COOKIE = "proofmark_session";
const NO_NAVIGATION = { sections: {} };

/** Browsers send a cookie to every port of a host, so it holds a session, which opens pages alone, and never the token. */
export const AS_PAGE: Route["page"] = {
  async caller(c, { db }) {
    const session = getCookie(c, COOKIE);
    return session ? findSession(db, session) : undefined;
  },
  refuse(c, error, status) {
    const here = ownPath(c.req.method === "GET" && c.req.url);
    if (status === 401) {
      return signInForm(
        c,
        status,
        here,
        getCookie(c, COOKIE) && "Your session has ended, or its token no longer works.",
      );
    }
    if (status === 403) return signInForm(c, status, here, error.message);
    return respond(
      c,
      refusal(status as ContentfulStatusCode, "This page cannot be shown", error.message),
      NO_NAVIGATION,
    );
  },
};

export const SIGN_IN_ROUTES = [
  route({
    method: "post",
    path: "/sign-in",
    role: "public",
    summary: "Sign in to the dashboard",
    maxBytes: 1 << 14,
    page: AS_PAGE,
    async handle({ c, service, bytes }) {
      const form = new URLSearchParams(new TextDecoder().decode(await bytes()));
      const [token, next] = [form.get("token")?.trim(), ownPath(form.get("next"))];
      const caller = token && (await findCaller(service.db, token));
      if (!caller) return signInForm(c, 401, next, "That token is unknown or revoked.");
      requireOwnPage(c);
      if (caller.role === "ingest") return signInForm(c, 403, next, "An ingest token may not read results.");
      const secure = [c.req.header("origin"), c.req.url].some((url) => url?.startsWith("https:"));
      const session = await startSession(service.db, token);
      setCookie(c, COOKIE, session, { httpOnly: true, sameSite: "Lax", secure, maxAge: SESSION_SECONDS });
      return c.redirect(next ?? "/", 303);
    },
  }),
  route({
    method: "post",
    path: "/sign-out",
    role: "read",
    summary: "Sign out of the dashboard",
    page: AS_PAGE,
    async handle({ c, service }) {
      requireOwnPage(c);
      await endSession(service.db, deleteCookie(c, COOKIE) ?? "");
      return c.redirect("/", 303);
    },
  }),
];

function requireOwnPage(c: Context): void {
  if (!isFromOwnPage(c)) {
    throw new ProofmarkError("forbidden", "The form came from another site", { hint: "Use this one." });
  }
}

function signInForm(c: Context, status: 401 | 403, next = "/", problem?: string): Response {
  const body = html`<section class="card narrow"><header><h1>Sign in</h1></header><form class="padded" method="post" action="/sign-in">${hidden({ next })}${problem && html`<p class="bad problem" role="alert">${problem}</p>`}<label><span>Token</span><input type="password" name="token" autocomplete="current-password" required autofocus></label><button class="button primary">Sign in</button><p class="quiet">No token yet? Whoever runs this service can make one with <code>proofmark token create NAME --role read</code>.</p></form></section>`;
  if (status === 401) c.header("www-authenticate", "Bearer");
  return respond(c, { title: "Sign in", body, status }, NO_NAVIGATION);
}
