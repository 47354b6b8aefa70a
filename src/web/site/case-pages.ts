import type { Context } from "hono";
import type { RunRecord } from "../../core/model/run.ts";
import { formatCount } from "../../reports/format.ts";
import { readRows } from "../case-row.ts";
import { PAGE_SIZE, pageOf, pager, stepper } from "../controls.ts";
import { SERVED_LINKS as links, parseSide, runPath, withQuery } from "../links.ts";
import { type Content, heading, link } from "../parts.ts";
import { type CaseFilter, FILTER_KEYS, selectCases } from "../selection.ts";
import type { RunData } from "../source.ts";
import { type Column, caseHeading, caseView, columnsOf } from "../views/case.ts";
import { candidatesOf, caseLine, casesCard } from "../views/cases.ts";
import { noSuch, type Shown, type Site } from "./site.ts";

/** The page of a run's cases that the request asks for. */
export async function caseList(c: Context, run: RunData): Promise<Content> {
  const { record } = run;
  const filter = filterOf(c);
  const selection = await selectCases(run, filter);
  if (selection.candidates.length === 0) return undefined;
  const candidates = candidatesOf(record, selection.candidates);
  const shown = candidates.filter((name) => (filter.candidate ?? name) === name);
  const page = pageOf(selection.ids, c.req.query("page"));
  const rows = (await readRows(run, page.items)).map((row) =>
    caseLine(
      row,
      links.case({ run: record.id }, row.id, filter),
      shown.map((name) => [name, row.cells.get(name)]),
    ),
  );
  const footer = pager(page, (to) => listPage(record, filter, to));
  return casesCard({ record, anchor: "cases", candidates, filter, total: page.total, rows, footer }, links);
}

/** Reached from a list, it shows every candidate. With `against`, it shows the two sides of a comparison alone. */
export async function casePage(c: Context, { source, extraFor }: Site): Promise<Shown> {
  const run = await source.open(c.req.param("run") ?? "");
  if (!run) return noSuch("run");
  const { id = "", against } = c.req.query();
  const filter = filterOf(c);
  const columnsIn = async (data: RunData | undefined, candidate?: string): Promise<Column[]> => {
    if (!data) return [];
    const results = await Array.fromAsync(data.resultsOf(id));
    const own = results.filter((result) => (candidate ?? result.candidate) === result.candidate);
    return columnsOf(data.record, own, extraFor?.(data.record));
  };
  const columns = await columnsIn(run, against === undefined ? undefined : filter.candidate);
  if (columns.length === 0) return noSuch("case", links.cases(run.record.id));
  if (against === undefined) return { title: id, body: [await listedHeading(run, id, filter), caseView(columns)] };

  const before = parseSide(against);
  const sides = [await columnsIn(await source.open(before.run), before.candidate), columns];
  const paired = sides.flatMap((side, at) =>
    side.map((each) => ({ ...each, title: `${at === 0 ? "Before" : "After"}: ${each.title}` })),
  );
  const comparison = links.comparison({ run: run.record.id, candidate: filter.candidate }, before);
  return { title: id, body: [heading([link(comparison, "Comparison")], id), caseView(paired)] };
}

function filterOf(c: Context): CaseFilter {
  const given = FILTER_KEYS.map((key) => [key, key === "search" ? c.req.query(key)?.trim() : c.req.query(key)]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

function listPage({ id }: RunRecord, filter: CaseFilter, page: number): string {
  return `${withQuery(runPath(id), { ...filter, page: page > 1 ? page : undefined })}#cases`;
}

/** With the way to the case's neighbours in the list that led to it, and back to its page of that list. */
async function listedHeading(run: RunData, id: string, filter: CaseFilter): Promise<Content> {
  const { ids } = await selectCases(run, filter);
  const at = ids.indexOf(id);
  const [previous, next] = [ids[at - 1], ids[at + 1]].map(
    (other) => other !== undefined && links.case({ run: run.record.id }, other, filter),
  );
  const steps = at >= 0 && stepper(`${formatCount(at + 1)} of ${formatCount(ids.length)}`, previous, next);
  return caseHeading(run.record, id, links, listPage(run.record, filter, Math.floor(at / PAGE_SIZE) + 1), steps);
}
