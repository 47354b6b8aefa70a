import type { Child } from "hono/jsx";
import type { RunRecord } from "../../core/model/run.ts";
import { formatNumber } from "../../core/util/text.ts";
import { formatCount, formatDuration } from "../../reports/format.ts";
import type { Links } from "../links.ts";
import { overallScore } from "./charts/cost-quality.tsx";
import { runsInTrend, TrendChart } from "./charts/trend.tsx";
import { Card, Table } from "./layout.tsx";
import { RunBadge } from "./status.tsx";
import { formatTime, Link, Tag } from "./text.tsx";

interface SuiteCardProps {
  suite: string;
  /** Newest first. */
  runs: RunRecord[];
  links: Links;
  /** How many of the runs the table lists. Defaults to all. */
  maxRows?: number;
  /** Defaults to the newest run's verdict. */
  badge?: Child;
  footer?: Child;
}

/** A suite's runs, as a table and a trend. */
export function SuiteCard({ suite, runs, links, maxRows, badge, footer }: SuiteCardProps) {
  const historyHref = links.suite(suite);
  const charted = runsInTrend(runs);
  // A report has no history and gets no more runs, so it must not promise a trend.
  const placeholder = historyHref && <p class="quiet">A trend shows here from the second full run.</p>;
  const trend = charted.length > 1 ? <TrendChart runs={charted} links={links} /> : placeholder;
  return (
    <Card title={<Link href={historyHref}>{suite}</Link>} aside={badge ?? (runs[0] && <RunBadge run={runs[0]} />)}>
      <div class={trend ? "runs with-chart" : "runs"}>
        <Table
          header={["started", "verdict", "score", "passed", "took"]}
          rows={runs.slice(0, maxRows).map((run) => runRow(run, links))}
        />
        {trend}
      </div>
      {footer}
    </Card>
  );
}

function runRow(run: RunRecord, links: Links): Child[] {
  const { id, startedAt, candidates, durationMs, narrowed, provenance } = run;
  const total = (key: "passed" | "total"): string =>
    formatCount(candidates.reduce((sum, { cases }) => sum + cases[key], 0));
  return [
    <>
      <Link href={links.run(id)}>{formatTime(startedAt)}</Link>
      {provenance.subjectVersion && <Tag name={provenance.subjectVersion} />}
      {narrowed && <Tag name="narrowed" />}
    </>,
    <RunBadge run={run} />,
    scoreRange(run),
    candidates.length > 0 ? `${total("passed")}/${total("total")}` : "-",
    candidates.length > 0 ? formatDuration(durationMs) : "-",
  ];
}

/** From the lowest overall score of the run's candidates to the highest. */
function scoreRange({ candidates }: RunRecord): string {
  const scores = candidates.flatMap((candidate) => overallScore(candidate)?.value ?? []);
  if (scores.length === 0) return "-";
  const [lowest, highest] = [formatNumber(Math.min(...scores)), formatNumber(Math.max(...scores))];
  return lowest === highest ? lowest : `${lowest}–${highest}`;
}
