import type { Child, PropsWithChildren } from "hono/jsx";
import type { RunRecord } from "../../core/model/run.ts";
import type { CaseCell, CaseRow } from "../data/case-row.ts";
import { type ListFilter, STATUS_FILTERS } from "../data/selection.ts";
import type { Links } from "../links.ts";
import { Select, type SelectOption } from "./controls.tsx";
import { EmptyState } from "./layout.tsx";
import { Badge, RESULT_TONES } from "./status.tsx";
import { countOf, Lettered, Link, Tag } from "./text.tsx";

const TAGS_SHOWN = 8;
const ANY: SelectOption = ["", "Any"];

interface FilterFormProps {
  record: RunRecord;
  /** The id of the list's element. */
  anchor: string;
  candidates: string[];
  filter: ListFilter;
}

interface CaseListProps extends FilterFormProps {
  links: Links;
  /** How many cases the filter keeps, on all pages. */
  total: number;
  notice?: Child;
  footer: Child;
}

/** A table with a column for each candidate, under the form that filters it. Its children are `CaseTableRow`s. */
export function CaseListCard({ links, total, notice, footer, children, ...form }: PropsWithChildren<CaseListProps>) {
  const { record, anchor, candidates, filter } = form;
  const columns = candidates.map(
    (name, index) =>
      (filter.candidate ?? name) === name && (
        <th scope="col" data-candidate={name}>
          {candidates.length > 1 ? <Lettered index={index}>{name}</Lettered> : "answer"}
        </th>
      ),
  );
  return (
    <section class="card cases" id={anchor} tabindex={-1}>
      <header>
        <h2>Cases</h2>
        <div>
          <span role="status">{countOf(total, "case")}</span>, failures first
        </div>
      </header>
      {notice}
      <FilterForm {...form} />
      <CaseTable columns={columns}>{children}</CaseTable>
      <div class="no-match" hidden={total > 0}>
        <EmptyState title="No case matches">
          Try fewer words, or <a href={links.cases(record.id)}>clear the filters</a>.
        </EmptyState>
      </div>
      {footer}
    </section>
  );
}

function FilterForm({ record, anchor, candidates, filter }: FilterFormProps) {
  const scores = record.candidates.flatMap((candidate) => candidate.scores);
  const checks = scores.filter(({ source }) => source !== "METRIC").map(({ name }) => name);
  const tags = record.candidates.flatMap((candidate) => candidate.tags.map(({ tag }) => tag));
  const statuses = [...STATUS_FILTERS].map(([value, { label }]): SelectOption => [value, label]);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a form with this role is the same landmark as <search>.
    <form class="filters" role="search" action={`#${anchor}`}>
      <label class="wide">
        <span>Search</span>
        <input
          type="search"
          name="search"
          value={filter.search ?? ""}
          placeholder="Inputs, answers, tool calls, reasoning"
        />
      </label>
      <Select name="status" label="Status" options={[ANY, ...statuses]} selected={filter.status} />
      <NameFilter name="candidate" label="Candidate" names={candidates.length > 1 ? candidates : []} filter={filter} />
      <NameFilter name="check" label="Failed check" names={checks} filter={filter} />
      <NameFilter name="tag" label="Tag" names={tags} filter={filter} />
      <button class="button" type="submit">
        Filter
      </button>
    </form>
  );
}

interface NameFilterProps {
  name: keyof ListFilter;
  label: string;
  names: string[];
  filter: ListFilter;
}

/** A choice among `names`. It is left out when there are none, unless this filter is in force. */
function NameFilter({ name, label, names, filter }: NameFilterProps) {
  if (names.length === 0 && filter[name] === undefined) return null;
  const options = [...new Set(names)].map((each): SelectOption => [each, each]);
  return <Select name={name} label={label} options={[ANY, ...options]} selected={filter[name]} />;
}

export function CaseTable({ columns, children }: PropsWithChildren<{ columns: Child }>) {
  return (
    <div class="scroll">
      <table class="matrix">
        <thead>
          <tr>
            <th scope="col">case</th>
            {columns}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

interface CaseTableRowProps {
  row: CaseRow;
  href: string | undefined;
  /** One entry for each column. */
  cells: [candidate: string, cell: CaseCell | undefined][];
  /** The filter values that keep this row, as JSON for the report's script. */
  facets?: string;
}

export function CaseTableRow({ row, href, cells, facets }: CaseTableRowProps) {
  return (
    <tr data-facets={facets}>
      <th scope="row">
        <Link href={href}>{row.id}</Link>
        {[...row.tags].slice(0, TAGS_SHOWN).map((name) => (
          <Tag name={name} />
        ))}
        <p dir="auto">{row.input}</p>
      </th>
      {cells.map(([candidate, cell]) => (
        <td data-candidate={candidate}>{cell ? <CellSummary cell={cell} /> : <span class="quiet">not run</span>}</td>
      ))}
    </tr>
  );
}

function CellSummary({ cell }: { cell: CaseCell }) {
  const hasTrials = cell.passed + cell.failed + cell.errored > 1;
  const statuses = (["failed", "errored", "passed"] as const).filter((status) => cell[status] > 0);
  return (
    <>
      {statuses.map((status) => (
        <Badge tone={RESULT_TONES[status]} label={hasTrials ? `${cell[status]} ${status}` : status} />
      ))}
      <p dir="auto">{cell.output}</p>
      {cell.failureReason && <p class="why">{cell.failureReason}</p>}
    </>
  );
}
