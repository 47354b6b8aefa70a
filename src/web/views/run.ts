import { html } from "hono/html";
import type { RunRecord } from "../../core/model/run.ts";
import { baselineRows } from "../../reports/comparison.ts";
import { formatDuration } from "../../reports/format.ts";
import { remarks } from "../../reports/sentences.ts";
import { CANDIDATE_HEADER, candidateRow } from "../../reports/tables.ts";
import { costQualityChart } from "../charts/cost-quality.ts";
import type { Links } from "../links.ts";
import {
  bullets,
  type Content,
  card,
  code,
  facts,
  fold,
  formatTime,
  heading,
  lettered,
  link,
  table,
  tag,
  verdictBadge,
} from "../parts.ts";
import { gatesCard } from "./gates.ts";
import { scoresCard, tagsCard } from "./scores.ts";
import { runBanner } from "./verdict.ts";

/** A run, from its verdict down to `cases`, its list of cases. */
export function runView(record: RunRecord, links: Links, cases: Content): Content {
  const { id, suite, startedAt, durationMs, file, provenance, candidates } = record;
  const history = links.suite(suite);
  const comparison = candidates.length > 0 ? links.comparison({ run: id }) : undefined;
  const notes = remarks(record);
  return [
    heading([], suite, [
      history && link(history, "History", "button"),
      comparison && link(comparison, "Compare", "button"),
      cases && link(links.cases(id), "Cases", "button primary"),
    ]),
    runBanner(record),
    facts([
      ["Started", formatTime(startedAt)],
      ["Took", candidates.length > 0 && formatDuration(durationMs)],
      ["Definition", file],
      ["Version", provenance.subjectVersion],
      ["Commit", provenance.gitCommit?.slice(0, 10)],
      ["Judge", provenance.judgeModel],
      ["Run", html`<code>${id}</code>`],
    ]),
    gatesCard(record),
    candidatesCard(record, links),
    baselineCard(record, links),
    scoresCard(record, links),
    tagsCard(record, links),
    cases,
    card(
      "Notes",
      html`<div class="padded">${notes.length > 0 && bullets(notes)}${fold("Provenance", code(JSON.stringify(provenance, null, 2)))}</div>`,
    ),
  ];
}

function candidatesCard({ id, candidates, baseline, winner }: RunRecord, links: Links): Content {
  const several = candidates.length > 1;
  const rows = candidates.map((candidate, index) => {
    const [label, ...figures] = candidateRow(candidate, baseline).slice(0, -1);
    const name = link(links.cases(id, several ? { candidate: candidate.name } : {}), label);
    const mark = candidate.name === winner && tag("best score");
    return [[several ? lettered(name, index) : name, mark], verdictBadge(candidate.classification), ...figures];
  });
  const chart = several && costQualityChart(candidates);
  const header = ["candidate", "result", ...CANDIDATE_HEADER.slice(1, -1)];
  return (
    rows.length > 0 &&
    card("Candidates", html`<div class="${chart ? "beside" : ""}">${table(header, rows)}${chart}</div>`)
  );
}

function baselineCard(record: RunRecord, links: Links): Content {
  const [header = [], ...rows] = baselineRows(record);
  const compared = record.candidates.flatMap(({ name, comparison }) => (comparison ? [{ name, comparison }] : []));
  const baselineRun = record.baseline === undefined ? record.provenance.baselineRun : record.id;
  const lines = compared.map(({ name, comparison: { baseline, broke, fixed } }, index) => {
    const before = typeof baselineRun === "string" && { run: baselineRun, candidate: baseline };
    const href = before ? links.comparison({ run: record.id, candidate: name }, before) : undefined;
    return [name, link(href, `${broke.count} broke, ${fixed.count} fixed`), ...(rows[index] ?? []).slice(1)];
  });
  return (
    lines.length > 0 &&
    card("Against the baseline", table(["candidate", "what changed", ...header.slice(1)], lines), record.baseline)
  );
}
