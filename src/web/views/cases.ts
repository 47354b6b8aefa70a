import { html } from "hono/html";
import type { RunRecord } from "../../core/model/run.ts";
import type { CaseRow, Cell } from "../case-row.ts";
import { type Choice, select } from "../controls.ts";
import type { Links } from "../links.ts";
import { badge, type Content, counted, empty, type Html, lettered, link, type Tone, tag } from "../parts.ts";
import { type CaseFilter, STATUS_FILTERS } from "../selection.ts";

export interface CaseList {
  record: RunRecord;
  /** The list's id in its page. */
  anchor: string;
  candidates: string[];
  filter: CaseFilter;
  total: number;
  rows: Content;
  footer: Content;
  notice?: Content;
}

/** A row for each case and a column for each candidate, under the form that filters them. */
export function casesCard(list: CaseList, links: Links): Html {
  const { record, anchor, candidates, filter, total, rows, footer, notice } = list;
  const columns = candidates.map(
    (name, index) =>
      (filter.candidate ?? name) === name &&
      html`<th scope="col" data-candidate="${name}">${candidates.length > 1 ? lettered(name, index) : "answer"}</th>`,
  );
  const advice = html`Try fewer words, or <a href="${links.cases(record.id)}">clear the filters</a>.`;
  return html`<section class="card cases" id="${anchor}" tabindex="-1"><header><h2>Cases</h2><div><span role="status">${counted(total, "case")}</span>, failures first</div></header>${notice}${filterForm(list)}${caseTable(columns, rows)}<div class="no-match"${total > 0 && " hidden"}>${empty("No case matches", advice)}</div>${footer}</section>`;
}

export function caseTable(columns: Content, rows: Content): Html {
  return html`<div class="scroll"><table class="matrix"><thead><tr><th scope="col">case</th>${columns}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

function filterForm({ record, anchor, candidates, filter }: CaseList): Html {
  const checks = record.candidates.flatMap(({ scores }) => scores.filter(({ source }) => source !== "METRIC"));
  const tags = record.candidates.flatMap((candidate) => candidate.tags.map((each) => each.tag));
  const statuses = [...STATUS_FILTERS].map(([value, { label }]): Choice => [value, label]);
  const among = (key: keyof CaseFilter, label: string, names: string[]): Content =>
    (names.length > 0 || filter[key] !== undefined) &&
    select(key, label, [["", "Any"], ...[...new Set(names)].map((name): Choice => [name, name])], filter[key]);
  return html`<form class="filters" role="search" action="#${anchor}"><label class="wide"><span>Search</span><input type="search" name="search" value="${filter.search}" placeholder="Inputs, answers, tool calls, reasoning"></label>${[
    select("status", "Status", [["", "Any"], ...statuses], filter.status),
    among("candidate", "Candidate", candidates.length > 1 ? candidates : []),
    among(
      "check",
      "Failed check",
      checks.map(({ name }) => name),
    ),
    among("tag", "Tag", tags),
  ]}<button class="button">Filter</button></form>`;
}

/** `cells` has one entry a column. `facets` lets a report's script filter the row. */
export function caseLine(
  row: CaseRow,
  href: string | undefined,
  cells: [string, Cell | undefined][],
  facets?: string,
): Html {
  const tags = [...row.tags].slice(0, 8).map(tag);
  const columns = cells.map(
    ([name, cell]) =>
      html`<td data-candidate="${name}">${cell ? cellBody(cell) : html`<span class="quiet">not run</span>`}</td>`,
  );
  return html`<tr${facets && html` data-facets="${facets}"`}><th scope="row">${link(href, row.id)}${tags}<p dir="auto">${row.input}</p></th>${columns}</tr>`;
}

export const STATUS_TONES = { failed: "bad", errored: "warn", passed: "good" } satisfies Record<string, Tone>;

function cellBody(cell: Cell): Html {
  const trials = cell.passed + cell.failed + cell.errored;
  const marks = (["failed", "errored", "passed"] as const).map(
    (status) => cell[status] > 0 && badge(STATUS_TONES[status], trials > 1 ? `${cell[status]} ${status}` : status),
  );
  return html`${marks}<p dir="auto">${cell.output}</p>${cell.objection && html`<p class="why">${cell.objection}</p>`}`;
}

/** The record's order, which gives each candidate its letter, then any that only the results name. */
export function candidatesOf({ candidates }: RunRecord, seen: string[]): string[] {
  return [...new Set([...candidates.map(({ name }) => name), ...seen])];
}
