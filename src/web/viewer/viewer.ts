import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono, type Next } from "hono";
import { bodyLimit } from "hono/body-limit";
import { html } from "hono/html";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { EXPLORATION_PAGES, type ExplorationSource } from "../explorations/pages.ts";
import { RUN_PAGES } from "../site/run-pages.ts";
import { isFromOwnPage, noSuch, refusal, respond, type Site } from "../site/site.ts";
import { explorationFolders } from "./exploration-folders.ts";
import { folderSource } from "./folder-source.ts";
import { labelButtons, labelRoutes } from "./labelling.ts";

export const DEFAULT_PORT = 4848;

/** Any port will do, as through an SSH tunnel: it is a foreign name that gives away a rebound DNS record. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const MAX_FORM_BYTES = 64 * 1024;

const NAVIGATION = { sections: { Runs: "/", Explorations: "/explorations" } };

export interface ViewerOptions {
  out: string;
  labels: string;
  /** Without one, the default port, or a free one when that is taken. */
  port?: number;
}

export interface Viewer {
  origin: string;
  /** Stops listening, and drops the connections that are still open. */
  close(): void;
}

export async function startViewer(options: ViewerOptions): Promise<Viewer> {
  const listener = getRequestListener(viewerApp(options).fetch, { overrideGlobalObjects: false });
  const server = createServer(listener);
  const listen = (port: number): Promise<unknown> => once(server.listen(port, "127.0.0.1"), "listening");
  await listen(options.port ?? DEFAULT_PORT).catch((error) => {
    if (options.port === undefined) return listen(0);
    throw new ProofmarkError("viewer_port_unavailable", `Cannot listen on port ${options.port}: ${messageOf(error)}`);
  });
  const { port } = server.address() as AddressInfo;
  return { origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

function viewerApp({ out, labels }: ViewerOptions): Hono {
  const site: Site & { explorations: ExplorationSource } = {
    explorations: explorationFolders(out),
    source: folderSource(out),
    advice: html`There is none in <code>${out}</code>. Start one with <code>proofmark run</code> and reload, or name another folder with <code>--out</code>.`,
    extraFor: (record) => labelButtons(labels, record),
  };
  const app = new Hono().use(
    guard,
    bodyLimit({ maxSize: MAX_FORM_BYTES, onError: (c) => c.text("The form is too large.\n", 413) }),
  );
  for (const [path, show] of Object.entries({ ...RUN_PAGES, ...EXPLORATION_PAGES })) {
    app.get(path, async (c) => respond(c, await show(c, site), NAVIGATION));
  }
  return app
    .route("/", labelRoutes(site.source, labels))
    .notFound((c) => respond(c, noSuch("page"), NAVIGATION))
    .onError((error, c) => respond(c, refusal(500, "This page cannot be shown", messageOf(error)), NAVIGATION));
}

/** There is no sign-in, so no other site's page may read or write here. A write must prove where it comes from. */
async function guard(c: Context, next: Next): Promise<Response | undefined> {
  if (!LOOPBACK_HOST.test(c.req.header("host") ?? "")) return c.text("The viewer answers only at localhost.\n", 403);
  const plainRead = ["GET", "HEAD"].includes(c.req.method) && c.req.header("origin") === undefined;
  if (!plainRead && !isFromOwnPage(c)) return c.text("This request came from another origin.\n", 403);
  await next();
  return undefined;
}
