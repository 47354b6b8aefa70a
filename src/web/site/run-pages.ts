import type { Context } from "hono";
import { html } from "hono/html";
import { ProofmarkError } from "../../core/errors.ts";
import { PAGE_SIZE, pageOf, pager, stepper } from "../controls.ts";
import { SERVED_LINKS as links, withQuery } from "../links.ts";
import { type Content, heading, link } from "../parts.ts";
import { runView } from "../views/run.ts";
import { suiteCard } from "../views/runs.ts";
import { caseList, casePage } from "./case-pages.ts";
import { comparisonPage } from "./comparison-page.ts";
import { emptyCard, noSuch, type Pages, type Shown, type Site } from "./site.ts";

const SUITES_A_PAGE = 20;
const TREND_RUNS = 30;
const RUNS_LISTED = 5;

export const RUN_PAGES: Pages = {
  "/": suitesPage,
  "/runs": historyPage,
  "/runs/:run": runPage,
  "/runs/:run/case": casePage,
  "/compare": comparisonPage,
};

async function suitesPage(c: Context, { source, advice }: Site): Promise<Shown> {
  const page = pageOf(await source.suites(), c.req.query("page"), SUITES_A_PAGE);
  const cards: Content[] = [];
  for (const suite of page.items) {
    const runs = await source.runs(suite, 0, TREND_RUNS);
    const more = runs.length > RUNS_LISTED && html`<footer>${link(links.suite(suite), "All runs")}</footer>`;
    cards.push(suiteCard(suite, runs, links, { listed: RUNS_LISTED, footer: more }));
  }
  const list = cards.length > 0 ? cards : emptyCard("No runs yet", advice);
  return { title: "Runs", body: [heading([], "Runs"), list, pager(page, (to) => withQuery("/", { page: to }))] };
}

async function historyPage(c: Context, site: Site): Promise<Shown> {
  const { suite, page: asked = "" } = c.req.query();
  if (suite === undefined) return suitesPage(c, site);
  const page = /^[1-9]\d{0,6}$/.test(asked) ? Number(asked) : 1;
  const runs = await site.source.runs(suite, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1);
  if (runs.length === 0) return noSuch("suite");
  const to = (number: number): string => withQuery("/runs", { suite, page: number });
  const [newer, older] = [page > 1 && to(page - 1), runs.length > PAGE_SIZE && to(page + 1)];
  const footer = (newer || older) && html`<footer>${stepper(`Page ${page}`, newer, older)}</footer>`;
  const history = suiteCard(suite, runs.slice(0, PAGE_SIZE), links, { footer });
  return { title: suite, body: [heading([link("/", "Runs")], "History"), history] };
}

async function runPage(c: Context, { source }: Site): Promise<Shown> {
  const run = await source.open(c.req.param("run") ?? "");
  if (!run) return noSuch("run");
  const cases = await caseList(c, run).catch((error) => {
    if (!(error instanceof ProofmarkError)) throw error;
    return html`<div id="cases">${emptyCard("The cases cannot be read", error.message)}</div>`;
  });
  return { title: run.record.suite, body: runView(run.record, links, cases) };
}
