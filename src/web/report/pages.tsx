import { raw } from "hono/html";
import type { PropsWithChildren } from "hono/jsx";
import type { CaseList } from "../../core/model/comparison.ts";
import { type RunRecord, worstOf } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import { formatCount } from "../../reports/format.ts";
import { CLI_WORDING } from "../../reports/remedies.ts";
import { answerColumns, CaseDetail, CaseHeading } from "../components/case-detail.tsx";
import { CaseListCard, CaseTableRow } from "../components/case-list.tsx";
import { type ChangedCases, ComparisonDetail } from "../components/comparison.tsx";
import { PreviousNext } from "../components/controls.tsx";
import { Document } from "../components/document.tsx";
import { PageHeading } from "../components/layout.tsx";
import { RunDetail } from "../components/run-detail.tsx";
import { VerdictBadge } from "../components/status.tsx";
import { SuiteCard } from "../components/suite-card.tsx";
import { countOf } from "../components/text.tsx";
import type { CaseCell, CaseRow } from "../data/case-row.ts";
import { STATUS_FILTERS } from "../data/selection.ts";
import { type Links, withQuery } from "../links.ts";
import type { CountedRun, PickedCase } from "./pick-cases.ts";

const CHANGES_SHOWN = 25;

/** About how many bytes the heading and links around a case's page take. */
const CASE_HEADING_BYTES = 500;

/** A case as HTML. Rendering it is the slow part, so it is done once, although a report may be assembled several times. */
export interface RenderedCase extends Pick<PickedCase, "run" | "passed" | "row"> {
  /** The link to the case's page. */
  href: string;
  rowHtml: string;
  detailHtml: string;
  /** About how many bytes the case adds to the report. */
  size: number;
}

export function renderCase({ run, passed, row, results, omittedResults }: PickedCase): RenderedCase {
  const href = `#case-${hashOf([run.record.id, row.id])}`;
  const rowHtml = String(
    <CaseTableRow
      row={row}
      href={href}
      cells={run.candidates.map((name) => [name, row.cells.get(name)])}
      facets={facetsOf(row)}
    />,
  );
  const columns = answerColumns(
    run.record,
    results.map(({ result }) => result),
  );
  const detailHtml = String(
    <>
      {omittedResults > 0 && (
        <p class="notice">This report leaves out {countOf(omittedResults, "result")} of this case.</p>
      )}
      <CaseDetail columns={columns} wording={CLI_WORDING} />
    </>,
  );
  const size = Buffer.byteLength(rowHtml) + Buffer.byteLength(detailHtml) + CASE_HEADING_BYTES;
  return { run, passed, row, href, rowHtml, detailHtml, size };
}

interface ReportContents {
  runs: CountedRun[];
  /** How many runs did not fit. */
  omittedRuns: number;
  cases: RenderedCase[];
}

/** Every page of a report, in one document. Its script shows the page that the address names. */
export function assembleReport({ runs, omittedRuns, cases }: ReportContents): string {
  const links = reportLinks(runs, cases);
  const casesByRun = Map.groupBy(cases, ({ run }) => run);
  const hasIndex = runs.length !== 1 || omittedRuns > 0;
  return String(
    <Document title={hasIndex ? "Runs" : (runs[0]?.record.suite ?? "")} isReport>
      {hasIndex && <IndexPage records={runs.map(({ record }) => record)} omittedRuns={omittedRuns} links={links} />}
      {runs.map((run) => {
        const props = { run, cases: casesByRun.get(run) ?? [], links };
        return [<RunPage {...props} />, <ComparisonPages {...props} />, <CasePages {...props} />];
      })}
    </Document>,
  );
}

function Page({ href, children }: PropsWithChildren<{ href: string | undefined }>) {
  return [
    <div class="page" id={href?.slice(1)} tabindex={-1}>
      {children}
    </div>,
    "\n",
  ];
}

function IndexPage({ records, omittedRuns, links }: { records: RunRecord[]; omittedRuns: number; links: Links }) {
  return (
    <Page href="#runs">
      <PageHeading title="Runs" />
      {omittedRuns > 0 && (
        <p class="notice">To stay under 10 MB, this report leaves out {countOf(omittedRuns, "run")}.</p>
      )}
      {[...Map.groupBy(records, ({ suite }) => suite)].map(([suite, runs]) => (
        <SuiteCard
          suite={suite}
          runs={runs.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt))}
          links={links}
          // The runs may be the shards of one gate, so the suite shows their worst verdict and not the newest.
          badge={<VerdictBadge classification={worstOf(runs.map(({ classification }) => classification))} />}
        />
      ))}
    </Page>
  );
}

interface RunPagesProps {
  run: CountedRun;
  cases: RenderedCase[];
  links: Links;
}

function RunPage({ run, cases, links }: RunPagesProps) {
  const { record, candidates, caseCount } = run;
  const listHref = links.cases(record.id);
  const caseList = caseCount > 0 && (
    <CaseListCard
      record={record}
      anchor={listHref.slice(1)}
      candidates={candidates}
      filter={{}}
      links={links}
      total={cases.length}
      notice={cases.length < caseCount && <OmittedCasesNotice run={run} cases={cases} />}
      // The script fills this in and shows it.
      footer={
        <footer hidden>
          <PreviousNext position="" previous={listHref} next={listHref} />
        </footer>
      }
    >
      {cases.map(({ rowHtml }) => raw(rowHtml))}
    </CaseListCard>
  );
  return (
    <Page href={links.run(record.id)}>
      <RunDetail record={record} links={links} wording={CLI_WORDING} caseList={caseList} />
    </Page>
  );
}

function OmittedCasesNotice({ run, cases }: Omit<RunPagesProps, "links">) {
  const failures = run.notPassedCount - cases.filter(({ passed }) => !passed).length;
  const passes = run.caseCount - cases.length - failures;
  return (
    <p class="notice">
      To stay under 10 MB, this report holds {formatCount(cases.length)} of {countOf(run.caseCount, "case")}. It leaves
      out {formatCount(failures)} that did not pass and {formatCount(passes)} that passed. The verdict and scores cover
      them all, and <code>proofmark view</code> shows them all.
    </p>
  );
}

/** A page for each candidate that the run compared with its baseline candidate. */
function ComparisonPages({ run, cases, links }: RunPagesProps) {
  const { id, suite, baseline, candidates } = run.record;
  if (baseline === undefined) return null;
  const rows = new Map(cases.map(({ row }) => [row.id, row]));
  const changedCases = ({ ids, count }: CaseList): ChangedCases => {
    const shown = ids.flatMap((caseId) => rows.get(caseId) ?? []).slice(0, CHANGES_SHOWN);
    const footer = shown.length < count && (
      <footer>
        These are {shown.length} of them; <code>proofmark view</code> lists them all.
      </footer>
    );
    return { before: shown, after: shown, footer };
  };
  return candidates.map(
    ({ name, comparison }) =>
      comparison && (
        <Page href={links.comparison({ run: id, candidate: name }, { run: id })}>
          <PageHeading title={`${name} against ${baseline}`} breadcrumbs={[<a href={links.run(id)}>{suite}</a>]} />
          <ComparisonDetail
            comparison={{ ...comparison, candidate: name, checks: [] }}
            beforeRunId={id}
            afterRunId={id}
            broke={changedCases(comparison.broke)}
            fixed={changedCases(comparison.fixed)}
            links={links}
          />
        </Page>
      ),
  );
}

function CasePages({ run: { record }, cases, links }: RunPagesProps) {
  const listHref = links.cases(record.id);
  const total = formatCount(cases.length);
  return cases.map(({ row, href, detailHtml }, index) => (
    <Page href={href}>
      <CaseHeading record={record} caseId={row.id} links={links} listHref={listHref}>
        <PreviousNext
          position={`${formatCount(index + 1)} of ${total}`}
          previous={cases[index - 1]?.href}
          next={cases[index + 1]?.href}
        />
      </CaseHeading>
      {raw(detailHtml)}
    </Page>
  ));
}

/** Links to the pages within the report. */
function reportLinks(runs: CountedRun[], cases: RenderedCase[]): Links {
  const runNumbers = new Map(runs.map(({ record }, index) => [record.id, index + 1]));
  const caseHrefs = new Map(cases.map(({ run, row, href }) => [`${run.record.id}\0${row.id}`, href]));
  return {
    suite: () => undefined,
    run: (id) => `#run-${runNumbers.get(id)}`,
    cases: (run, filter) => withQuery(`#cases-${runNumbers.get(run)}`, filter),
    case: ({ run }, id) => caseHrefs.get(`${run}\0${id}`),
    comparison: (after, before) => (after.run === before?.run ? `#comparison-${hashOf(after)}` : undefined),
  };
}

/** The status, check and tag filters that keep a row: first for any candidate, under the name "", and then for each one. */
function facetsOf({ cells, tags }: CaseRow): string {
  const facets = (scope: CaseCell[]): object => {
    const bits = scope.reduce((all, { statusBits }) => all | statusBits, 0);
    const status = [...STATUS_FILTERS].filter(([, { matches }]) => matches(bits)).map(([name]) => name);
    return { status, check: [...new Set(scope.flatMap(({ failedChecks }) => [...failedChecks]))], tag: [...tags] };
  };
  return JSON.stringify([
    ["", facets([...cells.values()])],
    ...[...cells].map(([name, cell]) => [name, facets([cell])]),
  ]);
}
