import type { Child } from "hono/jsx";
import { isSignificant } from "../../core/model/comparison.ts";
import type { CandidateComparison } from "../../engine/baseline/compare.ts";
import { changeSentences, checkRows, describeDifference } from "../../reports/comparison.ts";
import type { CaseRow } from "../data/case-row.ts";
import { formatSide, type Links } from "../links.ts";
import { CaseTable, CaseTableRow } from "./case-list.tsx";
import { Bullets, Card, TextTable } from "./layout.tsx";
import { Banner } from "./status.tsx";
import { countOf } from "./text.tsx";

export type ChangeDirection = "broke" | "fixed";

/** Some of the cases that changed in one direction, with the rows that each side has for them. */
export interface ChangedCases {
  before: CaseRow[];
  after: CaseRow[];
  footer?: Child;
  /** The id that a link to another page of this list jumps to. */
  anchor?: string;
}

interface ComparisonProps extends Record<ChangeDirection, ChangedCases> {
  comparison: CandidateComparison;
  beforeRunId: string;
  afterRunId: string;
  links: Links;
}

/** Whether the change from A to B is real, then what broke and what was fixed. */
export function ComparisonDetail(props: ComparisonProps) {
  const { comparison, beforeRunId, afterRunId, links } = props;
  const { baseline, candidate, paired, broke, fixed, difference } = comparison;
  const tone = !isSignificant(comparison) ? "quiet" : difference > 0 ? "good" : "bad";
  // The cases that changed have cards of their own, so the banner names only those that were not compared.
  const none = { count: 0, ids: [] };
  const facts = [
    <>
      <b>A</b> is {baseline} in <a href={links.run(beforeRunId)}>{beforeRunId}</a>
    </>,
    <>
      <b>B</b> is {candidate} in <a href={links.run(afterRunId)}>{afterRunId}</a>
    </>,
    `Of ${countOf(paired, "case")}, ${broke.count} got worse and ${fixed.count} better.`,
    ...changeSentences({ ...comparison, broke: none, fixed: none }),
  ];
  return (
    <>
      <Banner tone={tone} headline={`Against A, B is ${describeDifference(comparison)}`}>
        <Bullets items={facts} />
      </Banner>
      <Card title="Scores">
        <TextTable rows={checkRows(comparison)} />
      </Card>
      <ChangedCasesCard {...props} title="Broke or got worse" direction="broke" />
      <ChangedCasesCard {...props} title="Fixed or got better" direction="fixed" />
    </>
  );
}

function ChangedCasesCard(props: ComparisonProps & { title: string; direction: ChangeDirection }) {
  const { title, direction, comparison, beforeRunId, afterRunId, links } = props;
  const { baseline, candidate } = comparison;
  const { before, after, footer, anchor } = props[direction];
  const against = formatSide({ run: beforeRunId, candidate: baseline });
  const columns = [<th scope="col">A: {baseline}</th>, <th scope="col">B: {candidate}</th>];
  return (
    <Card
      title={anchor ? <span id={anchor}>{title}</span> : title}
      aside={countOf(comparison[direction].count, "case")}
    >
      {after.length > 0 && (
        <CaseTable columns={columns}>
          {after.map((row, index) => (
            <CaseTableRow
              row={row}
              href={links.case({ run: afterRunId, candidate }, row.id, { against })}
              cells={[
                ["A", before[index]?.cells.get(baseline)],
                ["B", row.cells.get(candidate)],
              ]}
            />
          ))}
        </CaseTable>
      )}
      {footer}
    </Card>
  );
}
