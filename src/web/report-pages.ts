import { html } from "hono/html";
import { type RunRecord, worstOf } from "../core/model/run.ts";
import { hashOf } from "../core/util/hash.ts";
import { formatCount } from "../reports/format.ts";
import type { Reportable } from "../reports/junit.ts";
import type { CaseRow, Cell } from "./case-row.ts";
import { stepper } from "./controls.ts";
import { renderDocument } from "./document.ts";
import { type Links, withQuery } from "./links.ts";
import { type Content, counted, type Html, heading, verdictBadge } from "./parts.ts";
import type { Kept, KeptCase } from "./report-cases.ts";
import { STATUS_FILTERS } from "./selection.ts";
import { caseHeading } from "./views/case.ts";
import { candidatesOf, caseLine, casesCard } from "./views/cases.ts";
import { comparisonView, type Moved } from "./views/comparison.ts";
import { runView } from "./views/run.ts";
import { suiteCard } from "./views/runs.ts";

const MOVED_SHOWN = 25;

/** A case with its transcripts rendered, which is the slow part and is done once. */
export type Rendered = Pick<KeptCase, "run" | "passed" | "row"> & { body: Html };

/** Every page of a report in one document. `runTotal` also counts the runs that were left out. */
export function assemble(runs: Reportable[], runTotal: number, cases: Rendered[], totals: Kept["totals"]): string {
  const links = reportLinks(runs, cases);
  const byRun = Map.groupBy(cases, ({ run }) => run);
  const index = runs.length !== 1 || runTotal > 1;
  const suites = [
    ...Map.groupBy(
      runs.map(({ record }) => record),
      ({ suite }) => suite,
    ),
  ].map(([suite, records]) =>
    suiteCard(
      suite,
      records.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt)),
      links,
      // They may be the shards of one gate, and then the newest speaks for no other.
      { verdict: verdictBadge(worstOf(records.map(({ classification }) => classification))) },
    ),
  );
  const missing =
    runTotal > runs.length &&
    html`<p class="notice">To stay under 10 MB, this report leaves out ${counted(runTotal - runs.length, "run")}.</p>`;
  const pages = runs.map((run) => runPages(run.record, byRun.get(run) ?? [], totals.get(run) as Totals, links));
  const title = index ? "Runs" : (runs[0]?.record.suite ?? "");
  return renderDocument({ title, home: "#", standalone: true }, [
    index && page("#runs", [heading([], "Runs"), missing, suites]),
    pages,
  ]);
}

type Totals = NonNullable<ReturnType<Kept["totals"]["get"]>>;

function runPages(record: RunRecord, cases: Rendered[], totals: Totals, links: Links): Content {
  const candidates = candidatesOf(record, totals.candidates);
  const hrefs = cases.map(({ row }) => links.case({ run: record.id }, row.id));
  const rows = cases.map(({ row }, at) =>
    caseLine(
      row,
      hrefs[at],
      candidates.map((name) => [name, row.cells.get(name)]),
      facetsOf(row),
    ),
  );
  const list = links.cases(record.id);
  const footer = html`<footer hidden>${stepper("", list, list)}</footer>`;
  const notice = leftOutNotice(cases, totals);
  const listed = { record, anchor: list.slice(1), candidates, filter: {}, total: cases.length, rows, footer, notice };
  return [
    page(links.run(record.id), runView(record, links, totals.total > 0 && casesCard(listed, links))),
    comparisonPages(record, cases, links),
    cases.map(({ row, body }, at) => {
      const steps = stepper(`${formatCount(at + 1)} of ${formatCount(cases.length)}`, hrefs[at - 1], hrefs[at + 1]);
      return page(hrefs[at], [caseHeading(record, row.id, links, list, steps), body]);
    }),
  ];
}

function leftOutNotice(cases: Rendered[], { total, notPassed }: Totals): Content {
  const failures = notPassed - cases.filter(({ passed }) => !passed).length;
  const passes = total - cases.length - failures;
  return (
    cases.length < total &&
    html`<p class="notice">To stay under 10 MB, this report holds ${formatCount(cases.length)} of ${counted(total, "case")}. It leaves out ${formatCount(failures)} that did not pass and ${formatCount(passes)} that passed. The verdict and scores cover them all, and <code>proofmark view</code> shows them all.</p>`
  );
}

/** Each candidate against the run's own baseline candidate, as the run stored it. */
function comparisonPages({ id, suite, baseline, candidates }: RunRecord, cases: Rendered[], links: Links): Content {
  const rows = new Map(cases.map(({ row }) => [row.id, row]));
  const moved = ({ ids, count }: { ids: string[]; count: number }): Moved => {
    const shown = ids.flatMap((each) => rows.get(each) ?? []).slice(0, MOVED_SHOWN);
    const footer =
      shown.length < count &&
      html`<footer>These are ${shown.length} of them; <code>proofmark view</code> lists them all.</footer>`;
    return { before: shown, after: shown, footer };
  };
  return candidates.map(({ name, comparison }) => {
    if (!comparison || baseline === undefined) return undefined;
    const href = links.comparison({ run: id, candidate: name }, { run: id });
    const sides = { before: id, after: id, broke: moved(comparison.broke), fixed: moved(comparison.fixed) };
    const view = comparisonView({ ...sides, comparison: { ...comparison, candidate: name, checks: [] } }, links);
    return page(href, [heading([html`<a href="${links.run(id)}">${suite}</a>`], `${name} against ${baseline}`), view]);
  });
}

function page(href: string | undefined, content: Content): Html {
  return html`<div class="page" id="${href?.slice(1)}" tabindex="-1">${content}</div>\n`;
}

function reportLinks(runs: Reportable[], cases: Rendered[]): Links {
  const caseAnchor = (run: string, id: string): string => `#case-${hashOf([run, id])}`;
  const held = new Set(cases.map(({ run, row }) => caseAnchor(run.record.id, row.id)));
  const numbers = new Map(runs.map(({ record }, index) => [record.id, index + 1]));
  return {
    suite: () => undefined,
    run: (id) => `#run-${numbers.get(id)}`,
    cases: (run, filter) => withQuery(`#cases-${numbers.get(run)}`, filter),
    case: ({ run }, id) => [caseAnchor(run, id)].find((anchor) => held.has(anchor)),
    comparison: (after, before) => (after.run === before?.run ? `#comparison-${hashOf(after)}` : undefined),
  };
}

/** The filter values that keep a row: for any candidate, under "", and for each one. */
function facetsOf({ cells, tags }: CaseRow): string {
  const facets = (scope: Cell[]): object => {
    const bits = scope.reduce((all, { statusBits }) => all | statusBits, 0);
    const status = [...STATUS_FILTERS].filter(([, { holds }]) => holds(bits)).map(([name]) => name);
    return { status, check: [...new Set(scope.flatMap(({ failedChecks }) => [...failedChecks]))], tag: [...tags] };
  };
  return JSON.stringify([
    ["", facets([...cells.values()])],
    ...[...cells].map(([name, cell]) => [name, facets([cell])]),
  ]);
}
