import type { Context } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { RunRecord } from "../../core/model/run.ts";
import { contentSecurityPolicy, renderDocument } from "../document.ts";
import { type Content, empty } from "../parts.ts";
import type { RunSource } from "../source.ts";
import type { ScoreExtra } from "../views/case.ts";

/** What the viewer and the dashboard each give the pages that they share. */
export interface Site {
  source: RunSource;
  /** How to get a first run. */
  advice: Content;
  extraFor?(record: RunRecord): ScoreExtra;
}

export interface Shown {
  title: string;
  body: Content;
  status?: ContentfulStatusCode;
}

/** By path. */
export type Pages<Given = Site> = Record<string, (c: Context, site: Given) => Promise<Shown>>;

export interface Navigation {
  /** Paths by label. A page is under the last section whose path begins its own. */
  sections: Record<string, string>;
  account?: Content;
}

export function respond(c: Context, { title, body, status = 200 }: Shown, { sections, account }: Navigation): Response {
  const current = Object.values(sections).findLast((path) => c.req.path.startsWith(path));
  const tabs = Object.entries(sections).map(
    ([label, path]) => html`<a href="${path}"${path === current && html` aria-current="page"`}>${label}</a>`,
  );
  const navigation = [tabs.length > 0 && html`<nav class="sections" aria-label="Sections">${tabs}</nav>`, account];
  return c.html(renderDocument({ title, home: "/", navigation }, body), status, {
    "content-security-policy": `${contentSecurityPolicy("'self'")}; frame-ancestors 'none'`,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
  });
}

/** A page with nothing to show but why, and what to do next. */
export function refusal(status: ContentfulStatusCode, title: string, advice: Content): Shown {
  return { status, title, body: html`<section class="card empty"><h1>${title}</h1><p>${advice}</p></section>` };
}

export function noSuch(what: string, list = "/"): Shown {
  return refusal(404, `No such ${what}`, html`It may have been deleted. <a href="${list}">See what there is</a>.`);
}

export function emptyCard(title: string, advice: Content): Content {
  return html`<section class="card">${empty(title, advice)}</section>`;
}

/** Whether the request says that it comes from one of our own pages. */
export function isFromOwnPage({ req }: Context): boolean {
  // Behind a proxy the Host may be an inner one; the browser's own word then decides.
  const site = req.header("sec-fetch-site");
  return site ? site === "same-origin" : URL.parse(req.header("origin") ?? "")?.host === new URL(req.url).host;
}

/** A path on this site to go back to, from text that may name any other. */
export function ownPath(text: unknown): string | undefined {
  const url = typeof text === "string" && text !== "" ? URL.parse(text, "http://localhost") : null;
  return url && /^\/(?![/\\])/.test(url.pathname) ? url.pathname + url.search : undefined;
}
