import type { Context } from "hono";
import { ExplorationDetail, ExplorationTable } from "../components/exploration.tsx";
import { Card, EmptyState, PageHeading } from "../components/layout.tsx";
import { Link } from "../components/text.tsx";
import { withQuery } from "../links.ts";
import { notFoundPage, type Site } from "./site.tsx";

const EXPLORATIONS_PER_PAGE = 20;

export async function explorationsPage(c: Context, site: Site): Promise<Response> {
  // One more than fits tells whether there is another page.
  const found = await site.explorations.list(c.req.query("before"), EXPLORATIONS_PER_PAGE + 1);
  const shown = found.slice(0, EXPLORATIONS_PER_PAGE);
  const olderHref = found.length > shown.length && withQuery("/explorations", { before: shown.at(-1)?.id });
  return c.render(
    <>
      <PageHeading title="Explorations" />
      <Card title="Newest first">
        {shown.length > 0 ? (
          <ExplorationTable explorations={shown} />
        ) : (
          <EmptyState title="No explorations yet">{site.howToExplore}</EmptyState>
        )}
        {olderHref && (
          <footer>
            <Link href={olderHref} class="button">
              Older
            </Link>
          </footer>
        )}
      </Card>
    </>,
    { title: "Explorations" },
  );
}

export async function explorationPage(c: Context, site: Site, id: string): Promise<Response> {
  const exploration = await site.explorations.find(id);
  if (!exploration) return notFoundPage(c, "exploration", "/explorations");
  return c.render(
    <ExplorationDetail exploration={exploration} wording={site.wording} howToPromote={site.howToPromote(id)} />,
    { title: exploration.name },
  );
}
