import { html } from "hono/html";
import type { RunRecord } from "../../core/model/run.ts";
import { formatNumber } from "../../core/util/text.ts";
import { formatCount, formatDuration } from "../../reports/format.ts";
import { overallOf } from "../charts/cost-quality.ts";
import { trendChart } from "../charts/trend.ts";
import type { Links } from "../links.ts";
import { type Content, card, formatTime, type Html, link, table, tag } from "../parts.ts";
import { runBadge } from "./verdict.ts";

interface Options {
  /** How many of the runs the table lists. Defaults to all. */
  listed?: number;
  footer?: Content;
  /** Defaults to the newest run's. */
  verdict?: Html;
}

/** A suite's runs, newest first, as a table and a trend. */
export function suiteCard(suite: string, runs: RunRecord[], links: Links, { listed, footer, verdict }: Options): Html {
  const history = links.suite(suite);
  // A report has no history, so it promises no trend.
  const trend =
    trendChart(runs, links) ?? (history && html`<p class="quiet">A trend shows here from the second full run.</p>`);
  const list = table(
    ["started", "verdict", "score", "passed", "took"],
    runs.slice(0, listed).map((run) => runRow(run, links)),
  );
  const body = html`<div class="runs${trend && " beside"}">${list}${trend}</div>${footer}`;
  return card(link(history, suite), body, verdict ?? (runs[0] && runBadge(runs[0])));
}

function runRow(run: RunRecord, links: Links): Content[] {
  const { id, startedAt, candidates, durationMs, narrowed, provenance } = run;
  const scores = candidates.flatMap((candidate) => overallOf(candidate)?.value ?? []);
  const range = scores.length > 0 ? [...new Set([Math.min(...scores), Math.max(...scores)].map(formatNumber))] : ["-"];
  const [passed, total] = (["passed", "total"] as const).map((key) =>
    formatCount(candidates.reduce((sum, { cases }) => sum + cases[key], 0)),
  );
  const marks = [provenance.subjectVersion, narrowed && "narrowed"];
  return [
    [link(links.run(id), formatTime(startedAt)), marks.map((mark) => mark && tag(mark))],
    runBadge(run),
    range.join("–"),
    candidates.length > 0 ? `${passed}/${total}` : "-",
    candidates.length > 0 ? formatDuration(durationMs) : "-",
  ];
}
