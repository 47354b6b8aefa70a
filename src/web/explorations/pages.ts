import { html } from "hono/html";
import type { Exploration } from "../../explore/exploration.ts";
import { withQuery } from "../links.ts";
import { type Content, link } from "../parts.ts";
import { noSuch, type Pages } from "../site/site.ts";
import { explorationsView, explorationView, type Listed } from "./views.ts";

const A_PAGE = 20;

/** Explorations in folders or in the database, and how to start and promote one there. */
export interface ExplorationSource {
  /** Newest first, from the one after `before`. */
  list(before: string | undefined, limit: number): Promise<Listed[]>;
  find(id: string): Promise<Exploration | undefined>;
  advice: Content;
  promotion(id: string): Content;
}

export const EXPLORATION_PAGES: Pages<{ explorations: ExplorationSource }> = {
  async "/explorations"(c, { explorations }) {
    const before = c.req.query("before");
    const found = await explorations.list(before, A_PAGE + 1);
    const older = found.length > A_PAGE && withQuery("/explorations", { before: found[A_PAGE - 1]?.id });
    const footer = older && html`<footer>${link(older, "Older", "button")}</footer>`;
    return { title: "Explorations", body: explorationsView(found.slice(0, A_PAGE), explorations.advice, footer) };
  },

  async "/explorations/:id"(c, { explorations }) {
    const id = c.req.param("id") ?? "";
    const exploration = await explorations.find(id);
    if (!exploration) return noSuch("exploration", "/explorations");
    return { title: exploration.name, body: explorationView(exploration, explorations.promotion(id)) };
  },
};
