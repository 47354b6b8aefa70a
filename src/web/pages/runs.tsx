import type { Context } from "hono";
import type { Child } from "hono/jsx";
import { ProofmarkError } from "../../core/errors.ts";
import { explain } from "../../core/remedy.ts";
import { PAGE_SIZE, Pager, PreviousNext, paginate } from "../components/controls.tsx";
import { EmptyCard, PageHeading } from "../components/layout.tsx";
import { RunDetail } from "../components/run-detail.tsx";
import { SuiteCard } from "../components/suite-card.tsx";
import { Link } from "../components/text.tsx";
import { SITE_LINKS as links, withQuery } from "../links.ts";
import { loadCaseList } from "./cases.tsx";
import { notFoundPage, type Site } from "./site.tsx";

const SUITES_PER_PAGE = 20;
const RUNS_IN_TREND = 30;
const RUNS_LISTED = 5;

/** The front page: every suite with its latest runs. */
export async function suitesPage(c: Context, site: Site): Promise<Response> {
  const page = paginate(await site.runs.suites(), c.req.query("page"), SUITES_PER_PAGE);
  const cards: Child[] = [];
  for (const suite of page.items) {
    const runs = await site.runs.runs(suite, 0, RUNS_IN_TREND);
    const footer = runs.length > RUNS_LISTED && (
      <footer>
        <Link href={links.suite(suite)}>All runs</Link>
      </footer>
    );
    cards.push(<SuiteCard suite={suite} runs={runs} links={links} maxRows={RUNS_LISTED} footer={footer} />);
  }
  return c.render(
    <>
      <PageHeading title="Runs" />
      {cards.length > 0 ? cards : <EmptyCard title="No runs yet">{site.howToRun}</EmptyCard>}
      <Pager page={page} hrefOf={(number) => withQuery("/", { page: number })} />
    </>,
    { title: "Runs" },
  );
}

/** All runs of the suite that `?suite=` names. */
export async function historyPage(c: Context, site: Site): Promise<Response> {
  const { suite, page: requested = "" } = c.req.query();
  if (suite === undefined) return suitesPage(c, site);
  const page = /^[1-9]\d{0,6}$/.test(requested) ? Number(requested) : 1;
  // One run more than fits tells whether there is another page.
  const runs = await site.runs.runs(suite, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1);
  if (runs.length === 0) return notFoundPage(c, "suite");
  const newer = page > 1 && withQuery("/runs", { suite, page: page - 1 });
  const older = runs.length > PAGE_SIZE && withQuery("/runs", { suite, page: page + 1 });
  const footer = (newer || older) && (
    <footer>
      <PreviousNext position={`Page ${page}`} previous={newer} next={older} />
    </footer>
  );
  return c.render(
    <>
      <PageHeading title="History" breadcrumbs={[<Link href="/">Runs</Link>]} />
      <SuiteCard suite={suite} runs={runs.slice(0, PAGE_SIZE)} links={links} footer={footer} />
    </>,
    { title: suite },
  );
}

export async function runPage(c: Context, { runs, wording }: Site, runId: string): Promise<Response> {
  const run = await runs.open(runId);
  if (!run) return notFoundPage(c, "run");
  const caseList = await loadCaseList(c, run, wording).catch((error) => {
    if (!(error instanceof ProofmarkError)) throw error;
    return (
      <div id="cases">
        <EmptyCard title="The cases cannot be read">{explain(error, wording)}</EmptyCard>
      </div>
    );
  });
  return c.render(<RunDetail record={run.record} links={links} wording={wording} caseList={caseList} />, {
    title: run.record.suite,
  });
}
