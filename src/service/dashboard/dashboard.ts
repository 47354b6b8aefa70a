import { html } from "hono/html";
import { EXPLORATION_PAGES, type ExplorationSource } from "../../web/explorations/pages.ts";
import { RUN_PAGES } from "../../web/site/run-pages.ts";
import { type Pages, respond, type Site } from "../../web/site/site.ts";
import type { Feature } from "../feature.ts";
import { route } from "../http/route.ts";
import type { Service } from "../service.ts";
import { storedExplorations } from "./exploration-source.ts";
import { MONITOR_PAGES } from "./monitors/pages.ts";
import { AS_PAGE, SIGN_IN_ROUTES } from "./sign-in.ts";
import { storeSource } from "./store-source.ts";

const SECTIONS = { Runs: "/", Monitors: "/monitors", Explorations: "/explorations" };
const PAGES: Pages<Dashboard> = { ...RUN_PAGES, ...MONITOR_PAGES, ...EXPLORATION_PAGES };

type Dashboard = Site & { service: Service; explorations: ExplorationSource };

const sites = new WeakMap<Service, Dashboard>();

function siteOf(service: Service): Dashboard {
  const site = sites.get(service) ?? {
    service,
    source: storeSource(service.db),
    explorations: storedExplorations(service.db),
    advice: html`Upload a Definition with <code>proofmark apply FILE</code>, then run it with <code>proofmark gate NAME</code>.`,
  };
  sites.set(service, site);
  return site;
}

/** The views, over the database and behind the service's tokens. */
export const dashboard: Feature = {
  routes: [
    ...SIGN_IN_ROUTES,
    ...Object.entries(PAGES).map(([path, show]) =>
      route({
        method: "get",
        path,
        role: "read",
        summary: "A page of the dashboard",
        page: AS_PAGE,
        async handle({ c, service, caller }) {
          const account = html`<form class="account" method="post" action="/sign-out"><span>${caller.name}</span><button class="button">Sign out</button></form>`;
          return respond(c, await show(c, siteOf(service)), { sections: SECTIONS, account });
        },
      }),
    ),
  ],
};
