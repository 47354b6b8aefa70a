import { Hono } from "hono";
import { createMiddleware } from "hono/factory";
import { serve } from "#server";
import { messageOf, ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { CLI_WORDING, explainForCli } from "../../reports/remedies.ts";
import { DEFAULT_OUT } from "../../storage/folder/folder.ts";
import { sharedPages } from "../pages/routes.ts";
import { errorPage, isSameOrigin, notFoundPage, pageLayout, SectionTabs, type Site } from "../pages/site.tsx";
import { explorationFolders, runFolders } from "./folder-source.ts";
import { labelButtons, labelRoutes } from "./labelling.tsx";

export const DEFAULT_PORT = 4848;

/** A DNS rebinding attack shows in the host's name. The port may be any, as it is through an SSH tunnel. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const SECTIONS = { Runs: "/", Explorations: "/explorations" };

export interface ViewerOptions {
  /** The folder that holds the runs. */
  out: string;
  /** The folder that labels are saved to. */
  labels: string;
  /** Without one, the viewer uses the default port, or a free one when that is taken. */
  port?: number;
}

interface Viewer {
  origin: string;
  /** Stops listening, and drops the connections that are still open. */
  close(): void;
}

export async function startViewer(options: ViewerOptions): Promise<Viewer> {
  const app = viewerApp(options);
  const listen = (port: number) => serve(app.fetch, "127.0.0.1", port);
  const server = await listen(options.port ?? DEFAULT_PORT).catch((error) => {
    if (options.port === undefined) return listen(0);
    throw new ProofmarkError("viewer_port_unavailable", `Cannot listen on port ${options.port}: ${messageOf(error)}`);
  });
  return { origin: `http://127.0.0.1:${server.port}`, close: server.destroy };
}

function viewerApp(options: ViewerOptions): Hono {
  const site = viewerSite(options);
  return new Hono()
    .use(pageLayout((c) => <SectionTabs sections={SECTIONS} path={c.req.path} />))
    .use(refuseOtherSites)
    .route("/", sharedPages(site))
    .route("/", labelRoutes(site.runs, options.labels))
    .notFound((c) => notFoundPage(c, "page"))
    .onError((error, c) => errorPage(c, 500, explainForCli(toProofmarkError(error))));
}

function viewerSite({ out, labels }: ViewerOptions): Site {
  const outFlag = out === DEFAULT_OUT ? "" : ` --out ${out}`;
  return {
    runs: runFolders(out),
    explorations: explorationFolders(out),
    wording: CLI_WORDING,
    howToRun: (
      <>
        There is none in <code>{out}</code>. Start one with <code>proofmark run</code> and reload, or name another
        folder with <code>--out</code>.
      </>
    ),
    howToExplore: (
      <>
        Start one with <code>proofmark explore "what to check" --subject KIND:REF</code>, and reload.
      </>
    ),
    howToPromote: (id) => (
      <>
        Write these as a Definition with <code>{`proofmark promote ${id}${outFlag}`}</code>
      </>
    ),
    scoreActions: (record) => labelButtons(labels, record),
  };
}

/** The viewer has no sign-in, so no other site's page may read or write here. A write must say where it comes from. */
const refuseOtherSites = createMiddleware(async (c, next) => {
  if (!LOOPBACK_HOST.test(c.req.header("host") ?? "")) return c.text("The viewer answers only at localhost.\n", 403);
  const isPlainRead = ["GET", "HEAD"].includes(c.req.method) && c.req.header("origin") === undefined;
  if (!isPlainRead && !isSameOrigin(c)) return c.text("This request came from another origin.\n", 403);
  return next();
});
