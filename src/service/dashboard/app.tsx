import { type Context, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { explain, type RemedyWording } from "../../core/remedy.ts";
import { sharedPages } from "../../web/pages/routes.ts";
import { errorPage, pageLayout, SectionTabs, type Site } from "../../web/pages/site.tsx";
import { httpStatusOf, toApiError } from "../http/problem.ts";
import { API_WORDING } from "../remedies.ts";
import type { Service } from "../service.ts";
import { monitorPages } from "./monitors/pages.tsx";
import { type DashboardEnv, requireReader, signInAgain, signInRoutes } from "./sign-in.tsx";
import { storedExplorations, storeSource } from "./store-source.ts";

const SECTIONS = { Runs: "/", Monitors: "/monitors", Explorations: "/explorations" };

/** A reader of the dashboard has no request to retry, and reaches the service through the command line. */
const DASHBOARD_WORDING: RemedyWording = {
  ...API_WORDING,
  resume: "Run it again.",
  lower_concurrency: "Lower the Definition's concurrency, then run it again.",
  set_subject_version: "Pass --subject-version to `proofmark gate`, or give the subject a version.",
  upload_definition: "Upload a Definition with `proofmark apply`.",
  create_token: "Whoever runs this service can create one.",
};

/** The pages, over the service's database and behind its tokens. Mount it at the root, outside the API's own guard. */
export function dashboardApp(service: Service): Hono<DashboardEnv> {
  const pages = new Hono().route("/", sharedPages(dashboardSite(service))).route("/", monitorPages(service));
  const signIn = signInRoutes(service.db);
  const layout = pageLayout(navigation);
  const app = new Hono<DashboardEnv>();
  // The API is at the root too, so the middleware is bound to each route and not to "*".
  for (const { method, path } of [...signIn.routes, ...pages.routes]) app.on(method, path, layout);
  for (const { method, path } of pages.routes) app.on(method, path, requireReader(service.db));
  return app
    .route("/", signIn)
    .route("/", pages)
    .onError((thrown, c) => {
      const error = toApiError(thrown);
      const [status, message] = [httpStatusOf(error) as ContentfulStatusCode, explain(error, DASHBOARD_WORDING)];
      return status === 401 || status === 403 ? signInAgain(c, status, message) : errorPage(c, status, message);
    });
}

function dashboardSite({ db }: Service): Site {
  return {
    runs: storeSource(db),
    explorations: storedExplorations(db),
    wording: DASHBOARD_WORDING,
    howToRun: (
      <>
        Upload a Definition with <code>proofmark apply FILE</code>, then run it with <code>proofmark gate NAME</code>.
      </>
    ),
    howToExplore: (
      <>
        Start one with <code>POST /v1/explorations</code>, giving an <code>intent</code> and a <code>subject</code>.
      </>
    ),
    howToPromote: (id) => (
      <>
        Get these as a Definition from <code>/v1/explorations/{id}/definition</code>
      </>
    ),
  };
}

function navigation(c: Context<DashboardEnv>) {
  const { caller } = c.var;
  if (!caller || c.error) return null;
  return (
    <>
      <SectionTabs sections={SECTIONS} path={c.req.path} />
      <form class="account" method="post" action="/sign-out">
        <span>{caller.name}</span>
        <button class="button" type="submit">
          Sign out
        </button>
      </form>
    </>
  );
}
