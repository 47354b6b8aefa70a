import { type Context, Hono, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { ProofmarkError } from "../../core/errors.ts";
import { withQueryTimeout } from "../../storage/sql/drivers/outage.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { endSession, findSession, SESSION_SECONDS, startSession } from "../../storage/sql/tables/sessions.ts";
import { type Caller, findCaller } from "../../storage/sql/tables/tokens.ts";
import { isSameOrigin, localPath } from "../../web/pages/site.tsx";
import { findBearer } from "../http/auth.ts";
import { readBytes } from "../http/body.ts";

/** Browsers send a cookie to every port of a host. So it never holds the token, but a session that opens only pages. */
const SESSION_COOKIE = "proofmark_session";

const MAX_FORM_BYTES = 16 * 1024;

export interface DashboardEnv {
  Variables: { caller?: Caller };
}

/** Middleware that admits a caller who may read results, by a bearer token or else by the session's cookie. */
export function requireReader(db: Db): MiddlewareHandler<DashboardEnv> {
  return async (c, next) => {
    const caller = await identify(c, db);
    if (!caller) throw new ProofmarkError("unauthorized", "Nobody is signed in");
    if (caller.role === "ingest") {
      const hint = "Use a token with the role read or gate or admin.";
      throw new ProofmarkError("forbidden", "A token with the role ingest may not do this", { hint });
    }
    c.set("caller", caller);
    await next();
  };
}

async function identify(c: Context, db: Db): Promise<Caller | undefined> {
  if (c.req.header("authorization") !== undefined) return findBearer(c, db);
  const session = getCookie(c, SESSION_COOKIE);
  return session ? withQueryTimeout(findSession(db, session)) : undefined;
}

export function signInRoutes(db: Db): Hono<DashboardEnv> {
  return new Hono<DashboardEnv>()
    .post("/sign-in", async (c) => {
      const form = new URLSearchParams(new TextDecoder().decode(await readBytes(c.req.raw, MAX_FORM_BYTES)));
      const [token, next] = [form.get("token")?.trim(), localPath(form.get("next"))];
      const caller = token && (await findCaller(db, token));
      if (!caller) return signInPage(c, 401, { next, problem: "That token is unknown or revoked." });
      requireSameOrigin(c);
      if (caller.role === "ingest")
        return signInPage(c, 403, { next, problem: "An ingest token may not read results." });
      const secure = [c.req.header("origin"), c.req.url].some((url) => url?.startsWith("https:"));
      const session = await startSession(db, token);
      setCookie(c, SESSION_COOKIE, session, { httpOnly: true, sameSite: "Lax", secure, maxAge: SESSION_SECONDS });
      return c.redirect(next ?? "/", 303);
    })
    .post("/sign-out", requireReader(db), async (c) => {
      requireSameOrigin(c);
      await endSession(db, deleteCookie(c, SESSION_COOKIE) ?? "");
      return c.redirect("/", 303);
    });
}

function requireSameOrigin(c: Context): void {
  if (!isSameOrigin(c))
    throw new ProofmarkError("forbidden", "The form came from another site", { hint: "Use this one." });
}

/** Answers a refused request with the sign-in form, which then leads back to the page that was asked for. */
export function signInAgain(c: Context, status: 401 | 403, refusal: string): Response {
  const next = c.req.method === "GET" ? localPath(c.req.url) : undefined;
  const sessionEnded = getCookie(c, SESSION_COOKIE) && "Your session has ended, or its token no longer works.";
  return signInPage(c, status, { next, problem: status === 403 ? refusal : sessionEnded });
}

interface SignInFormProps {
  /** The path to go to after signing in. */
  next?: string;
  problem?: string;
}

function signInPage(c: Context, status: 401 | 403, form: SignInFormProps): Response {
  if (status === 401) c.header("www-authenticate", "Bearer");
  return c.render(<SignInForm {...form} />, { title: "Sign in", status });
}

function SignInForm({ next = "/", problem }: SignInFormProps) {
  return (
    <section class="card narrow">
      <header>
        <h1>Sign in</h1>
      </header>
      <form class="padded" method="post" action="/sign-in">
        <input type="hidden" name="next" value={next} />
        {problem && (
          <p class="bad problem" role="alert">
            {problem}
          </p>
        )}
        <label>
          <span>Token</span>
          <input type="password" name="token" autocomplete="current-password" required autofocus />
        </label>
        <button class="button primary" type="submit">
          Sign in
        </button>
        <p class="quiet">
          No token yet? Whoever runs this service can make one with <code>proofmark token create NAME --role read</code>
          .
        </p>
      </form>
    </section>
  );
}
