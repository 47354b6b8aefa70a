import type { Context, MiddlewareHandler } from "hono";
import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { RunRecord } from "../../core/model/run.ts";
import type { RemedyWording } from "../../core/remedy.ts";
import type { ScoreActions } from "../components/case-detail.tsx";
import { contentSecurityPolicy, Document } from "../components/document.tsx";
import type { ExplorationSource, RunSource } from "../data/source.ts";

/** Everything in which the viewer and the dashboard differ, for the pages that they share. */
export interface Site {
  runs: RunSource;
  explorations: ExplorationSource;
  wording: RemedyWording;
  howToRun: Child;
  howToExplore: Child;
  howToPromote(explorationId: string): Child;
  scoreActions?(record: RunRecord): ScoreActions;
}

interface PageOptions {
  title: string;
  status?: ContentfulStatusCode;
}

declare module "hono" {
  interface ContextRenderer {
    // biome-ignore lint/style/useShorthandFunctionType: only an interface merges with Hono's declaration.
    (content: Child, options: PageOptions): Response;
  }
}

const PAGE_HEADERS = {
  "content-security-policy": `${contentSecurityPolicy("'self'")}; frame-ancestors 'none'`,
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

/** Middleware that makes `c.render` send a whole page, with the site's navigation and the security headers. */
export function pageLayout(navigation: (c: Context) => Child): MiddlewareHandler {
  return (c, next) => {
    c.setRenderer((content, { title, status = 200 }) => {
      const page = (
        <Document title={title} navigation={navigation(c)}>
          {content}
        </Document>
      );
      return c.html(String(page), status, PAGE_HEADERS);
    });
    return next();
  };
}

/** `sections` gives the path of each label. The current section is the last whose path is a prefix of `path`. */
export function SectionTabs({ sections, path }: { sections: Record<string, string>; path: string }) {
  const current = Object.values(sections).findLast((href) => path.startsWith(href));
  return (
    <nav class="sections" aria-label="Sections">
      {Object.entries(sections).map(([label, href]) => (
        <a href={href} aria-current={href === current ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function errorPage(
  c: Context,
  status: ContentfulStatusCode,
  explanation: Child,
  title = "This page cannot be shown",
): Response {
  return c.render(
    <section class="card empty">
      <h1>{title}</h1>
      <p>{explanation}</p>
    </section>,
    { title, status },
  );
}

export function notFoundPage(c: Context, what: string, listHref = "/"): Response {
  return errorPage(
    c,
    404,
    <>
      It may have been deleted. <a href={listHref}>See what there is</a>.
    </>,
    `No such ${what}`,
  );
}

/** Whether the request says that it comes from one of our own pages. */
export function isSameOrigin({ req }: Context): boolean {
  // Behind a proxy, the Host header may name an internal host. So the browser's own statement decides, if it makes one.
  const site = req.header("sec-fetch-site");
  return site ? site === "same-origin" : URL.parse(req.header("origin") ?? "")?.host === new URL(req.url).host;
}

/** Reduces an untrusted URL to a path on this site, so that it is safe to redirect to. */
export function localPath(untrusted: string | null | undefined): string | undefined {
  const url = untrusted ? URL.parse(untrusted, "http://localhost") : null;
  return url && /^\/(?![/\\])/.test(url.pathname) ? url.pathname + url.search : undefined;
}
