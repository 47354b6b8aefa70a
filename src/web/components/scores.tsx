import type { Child } from "hono/jsx";
import type { CandidateRecord, RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { formatNumber } from "../../core/util/text.ts";
import { formatInterval, formatValue } from "../../reports/format.ts";
import { tagsWeakestFirst } from "../../reports/run-tables.ts";
import type { Links } from "../links.ts";
import { Card, Table } from "./layout.tsx";
import { Lettered, Link } from "./text.tsx";

const TAGS_SHOWN = 40;

/** A score's value with its interval, or a dash when there is no score. */
export function ScoreValue({ score }: { score: Score | undefined }) {
  if (!score) return "-";
  return (
    <>
      <b>{formatValue(score.value, score.source)}</b>
      {score.interval && (
        <>
          {" "}
          <small>{formatInterval(score)}</small>
        </>
      )}
    </>
  );
}

/** Every score of every candidate. A check's name links to the cases that failed it. */
export function ScoresCard({ record: { id, candidates }, links }: { record: RunRecord; links: Links }) {
  const sources = new Map(candidates.flatMap(({ scores }) => scores.map(({ name, source }) => [name, source])));
  if (sources.size === 0) return null;
  const rows = [...sources].map(([name, source]) => [
    <Link href={source === "METRIC" ? undefined : links.cases(id, { check: name })}>{name}</Link>,
    ...candidates.map(({ scores }) => <ScoreValue score={scores.find((score) => score.name === name)} />),
  ]);
  return (
    <Card title="Scores" aside="with 95% intervals">
      <Table header={["evaluator or metric", ...candidateColumns(candidates)]} rows={rows} />
    </Card>
  );
}

export function TagsCard({ record, links }: { record: RunRecord; links: Links }) {
  const tags = tagsWeakestFirst(record);
  if (tags.length === 0) return null;
  const rows = tags
    .slice(0, TAGS_SHOWN)
    .map((tag) => [
      <Link href={links.cases(record.id, { tag })}>{tag}</Link>,
      ...record.candidates.map((candidate) => <TagScore candidate={candidate} tag={tag} />),
    ]);
  const order = rows.length < tags.length ? `the ${rows.length} weakest of ${tags.length}` : "weakest first";
  return (
    <Card title="Tags" aside={`overall score, ${order}`}>
      <Table header={["tag", ...candidateColumns(record.candidates)]} rows={rows} />
    </Card>
  );
}

function TagScore({ candidate, tag }: { candidate: CandidateRecord; tag: string }) {
  const { overallScore, passRate, cases } = candidate.tags.find((each) => each.tag === tag) ?? {};
  if (overallScore == null || passRate == null) return "-";
  return (
    <>
      <svg class="meter" aria-hidden="true">
        <rect width={`${overallScore * 100}%`} height="100%" />
      </svg>
      <b>{formatNumber(overallScore)}</b>{" "}
      <small>
        {Math.round(passRate * 100)}% of {cases} pass
      </small>
    </>
  );
}

function candidateColumns(candidates: CandidateRecord[]): Child[] {
  return candidates.map(({ name }, index) =>
    candidates.length > 1 ? <Lettered index={index}>{name}</Lettered> : name,
  );
}
