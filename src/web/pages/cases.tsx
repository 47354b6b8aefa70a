import type { Context } from "hono";
import type { Child } from "hono/jsx";
import type { RemedyWording } from "../../core/remedy.ts";
import { formatCount } from "../../reports/format.ts";
import { type AnswerColumn, answerColumns, CaseDetail, CaseHeading } from "../components/case-detail.tsx";
import { CaseListCard, CaseTableRow } from "../components/case-list.tsx";
import { PAGE_SIZE, Pager, PreviousNext, paginate } from "../components/controls.tsx";
import { PageHeading } from "../components/layout.tsx";
import { Link } from "../components/text.tsx";
import { candidateNames, readRows } from "../data/case-row.ts";
import { FILTER_KEYS, type ListFilter, selectCases } from "../data/selection.ts";
import type { OpenRun } from "../data/source.ts";
import { SITE_LINKS as links, parseSide, runPath, withQuery } from "../links.ts";
import { notFoundPage, type Site } from "./site.tsx";

/** The page of a run's cases that the request asks for, or nothing if the run has no results. */
export async function loadCaseList(c: Context, run: OpenRun, wording: RemedyWording): Promise<Child> {
  const { record } = run;
  const filter = requestedFilter(c);
  const selection = await selectCases(run, filter);
  if (selection.candidates.length === 0) return undefined;
  const candidates = candidateNames(record, selection.candidates);
  const columns = candidates.filter((name) => (filter.candidate ?? name) === name);
  const page = paginate(selection.ids, c.req.query("page"));
  const rows = await readRows(run, page.items, wording);
  const footer = <Pager page={page} hrefOf={(number) => listHref(record.id, filter, number)} />;
  return (
    <CaseListCard
      record={record}
      anchor="cases"
      candidates={candidates}
      filter={filter}
      links={links}
      total={page.total}
      footer={footer}
    >
      {rows.map((row) => (
        <CaseTableRow
          row={row}
          href={links.case({ run: record.id }, row.id, filter)}
          cells={columns.map((name) => [name, row.cells.get(name)])}
        />
      ))}
    </CaseListCard>
  );
}

/** One case with the answers of every candidate. With `?against=`, it shows only the two sides of a comparison. */
export async function casePage(c: Context, site: Site, runId: string): Promise<Response> {
  const run = await site.runs.open(runId);
  if (!run) return notFoundPage(c, "run");
  const { id = "", against } = c.req.query();
  const filter = requestedFilter(c);
  const columns = await readColumns(site, run, id, against === undefined ? undefined : filter.candidate);
  if (columns.length === 0) return notFoundPage(c, "case", links.cases(run.record.id));
  const render = (heading: Child, shown: AnswerColumn[]): Response =>
    c.render(
      <>
        {heading}
        <CaseDetail columns={shown} wording={site.wording} />
      </>,
      { title: id },
    );
  if (against === undefined) return render(await headingInList(run, id, filter), columns);

  const before = parseSide(against);
  const beforeRun = await site.runs.open(before.run);
  const beforeColumns = beforeRun ? await readColumns(site, beforeRun, id, before.candidate) : [];
  const comparisonHref = links.comparison({ run: run.record.id, candidate: filter.candidate }, before);
  return render(<PageHeading title={id} breadcrumbs={[<Link href={comparisonHref}>Comparison</Link>]} />, [
    ...beforeColumns.map((column) => ({ ...column, title: `Before: ${column.title}` })),
    ...columns.map((column) => ({ ...column, title: `After: ${column.title}` })),
  ]);
}

async function readColumns(site: Site, run: OpenRun, caseId: string, candidate?: string): Promise<AnswerColumn[]> {
  const all = await Array.fromAsync(run.resultsOf([caseId]));
  const results = all.filter((result) => candidate === undefined || result.candidate === candidate);
  return answerColumns(run.record, results, site.scoreActions?.(run.record));
}

/** A heading that links to the case's neighbours in the filtered list, and back to its page of that list. */
async function headingInList(run: OpenRun, caseId: string, filter: ListFilter): Promise<Child> {
  const { record } = run;
  const { ids } = await selectCases(run, filter);
  const index = ids.indexOf(caseId);
  const hrefOf = (id: string | undefined) => id !== undefined && links.case({ run: record.id }, id, filter);
  const position = `${formatCount(index + 1)} of ${formatCount(ids.length)}`;
  return (
    <CaseHeading
      record={record}
      caseId={caseId}
      links={links}
      listHref={listHref(record.id, filter, Math.floor(index / PAGE_SIZE) + 1)}
    >
      {index >= 0 && (
        <PreviousNext position={position} previous={hrefOf(ids[index - 1])} next={hrefOf(ids[index + 1])} />
      )}
    </CaseHeading>
  );
}

/** A form sends its empty fields too, and those filter nothing. */
function requestedFilter(c: Context): ListFilter {
  const given = FILTER_KEYS.map((key) => [key, key === "search" ? c.req.query(key)?.trim() : c.req.query(key)]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

function listHref(runId: string, filter: ListFilter, page: number): string {
  return `${withQuery(runPath(runId), { ...filter, page: page > 1 ? page : undefined })}#cases`;
}
