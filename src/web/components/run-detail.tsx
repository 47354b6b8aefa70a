import type { Child } from "hono/jsx";
import type { RunRecord } from "../../core/model/run.ts";
import type { RemedyWording } from "../../core/remedy.ts";
import { baselineRows } from "../../reports/comparison.ts";
import { formatDuration } from "../../reports/format.ts";
import { candidateRows } from "../../reports/run-tables.ts";
import { remarks } from "../../reports/sentences.ts";
import type { Links } from "../links.ts";
import { CostQualityChart, overallScore } from "./charts/cost-quality.tsx";
import { GatesCard } from "./gates.tsx";
import { Bullets, Card, Collapsible, Fact, Facts, PageHeading, Table } from "./layout.tsx";
import { ScoresCard, TagsCard } from "./scores.tsx";
import { RunBanner, VerdictBadge } from "./status.tsx";
import { CodeBlock, formatTime, Lettered, Link, Tag } from "./text.tsx";

interface RunProps {
  record: RunRecord;
  links: Links;
}

/** A run, from its verdict down to its list of cases. */
export function RunDetail({
  record,
  links,
  wording,
  caseList,
}: RunProps & { wording: RemedyWording; caseList: Child }) {
  const { id, suite, startedAt, durationMs, file, provenance, candidates } = record;
  const hasResults = candidates.length > 0;
  const historyHref = links.suite(suite);
  const comparisonHref = hasResults && links.comparison({ run: id });
  return (
    <>
      <PageHeading title={suite}>
        {historyHref && (
          <Link href={historyHref} class="button">
            History
          </Link>
        )}
        {comparisonHref && (
          <Link href={comparisonHref} class="button">
            Compare
          </Link>
        )}
        {caseList && (
          <Link href={links.cases(id)} class="button primary">
            Cases
          </Link>
        )}
      </PageHeading>
      <RunBanner run={record} wording={wording} />
      <Facts>
        <Fact label="Started">{formatTime(startedAt)}</Fact>
        <Fact label="Took">{hasResults && formatDuration(durationMs)}</Fact>
        <Fact label="Definition">{file}</Fact>
        <Fact label="Version">{provenance.subjectVersion}</Fact>
        <Fact label="Commit">{provenance.gitCommit?.slice(0, 10)}</Fact>
        <Fact label="Judge">{provenance.judgeModel}</Fact>
        <Fact label="Run">
          <code>{id}</code>
        </Fact>
      </Facts>
      <GatesCard record={record} />
      {hasResults && <CandidatesCard record={record} links={links} />}
      <BaselineCard record={record} links={links} />
      <ScoresCard record={record} links={links} />
      <TagsCard record={record} links={links} />
      {caseList}
      <NotesCard record={record} wording={wording} />
    </>
  );
}

function CandidatesCard({ record, links }: RunProps) {
  const { id, candidates, winner } = record;
  const [columns = [], ...cells] = candidateRows(record);
  const several = candidates.length > 1;
  // The terminal's table ends with the result as a word. Here the result is a badge in the second column.
  const header = ["candidate", "result", ...columns.slice(1, -1)];
  const rows = candidates.map((candidate, index) => {
    const [label, ...figures] = cells[index]?.slice(0, -1) ?? [];
    const link = <Link href={links.cases(id, several ? { candidate: candidate.name } : {})}>{label}</Link>;
    const name = (
      <>
        {several ? <Lettered index={index}>{link}</Lettered> : link}
        {candidate.name === winner && <Tag name="best score" />}
      </>
    );
    return [name, <VerdictBadge classification={candidate.classification} />, ...figures];
  });
  const hasChart = several && candidates.some(overallScore);
  return (
    <Card title="Candidates">
      <div class={hasChart ? "with-chart" : ""}>
        <Table header={header} rows={rows} />
        {hasChart && <CostQualityChart candidates={candidates} />}
      </div>
    </Card>
  );
}

function BaselineCard({ record, links }: RunProps) {
  const compared = record.candidates.flatMap(({ name, comparison }) => (comparison ? [{ name, comparison }] : []));
  if (compared.length === 0) return null;
  const [header = [], ...figures] = baselineRows(record).map((row) => row.slice(1));
  // The baseline is either another candidate of this run, or the run that was accepted as the baseline.
  const baselineRunId = record.baseline === undefined ? record.provenance.baselineRun : record.id;
  const rows = compared.map(({ name, comparison: { baseline, broke, fixed } }, index) => {
    const href =
      typeof baselineRunId === "string"
        ? links.comparison({ run: record.id, candidate: name }, { run: baselineRunId, candidate: baseline })
        : undefined;
    return [
      name,
      <Link href={href}>
        {broke.count} broke, {fixed.count} fixed
      </Link>,
      ...(figures[index] ?? []),
    ];
  });
  return (
    <Card title="Against the baseline" aside={record.baseline}>
      <Table header={["candidate", "what changed", ...header]} rows={rows} />
    </Card>
  );
}

function NotesCard({ record, wording }: { record: RunRecord; wording: RemedyWording }) {
  const notes = remarks(record, wording);
  return (
    <Card title="Notes">
      <div class="padded">
        {notes.length > 0 && <Bullets items={notes} />}
        <Collapsible summary="Provenance">
          <CodeBlock text={JSON.stringify(record.provenance, null, 2)} />
        </Collapsible>
      </div>
    </Card>
  );
}
