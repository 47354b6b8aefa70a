import { html } from "hono/html";
import type { CandidateRecord, RunRecord } from "../../core/model/run.ts";
import { formatNumber } from "../../core/util/text.ts";
import { tagRows } from "../../reports/tables.ts";
import type { Links } from "../links.ts";
import { type Content, card, lettered, link, table } from "../parts.ts";
import { figure } from "./gates.ts";

const MAX_TAGS = 40;

function header(first: string, candidates: CandidateRecord[]): Content[] {
  return [first, ...candidates.map(({ name }, index) => (candidates.length > 1 ? lettered(name, index) : name))];
}

/** A check's name leads to the cases that failed it. */
export function scoresCard({ id, candidates }: RunRecord, links: Links): Content {
  const sources = new Map(candidates.flatMap(({ scores }) => scores.map(({ name, source }) => [name, source])));
  const rows = [...sources].map(([name, source]) => [
    link(source === "METRIC" ? undefined : links.cases(id, { check: name }), name),
    ...candidates.map(({ scores }) => figure(scores.find((score) => score.name === name))),
  ]);
  return (
    rows.length > 0 && card("Scores", table(header("evaluator or metric", candidates), rows), "with 95% intervals")
  );
}

export function tagsCard(record: RunRecord, links: Links): Content {
  const [, ...weakestFirst] = tagRows(record, Infinity);
  const cell = ({ tags }: CandidateRecord, tag: string): Content => {
    const { overallScore, passRate, cases } = tags.find((each) => each.tag === tag) ?? {};
    if (overallScore == null || passRate == null) return "-";
    return html`<svg class="meter" aria-hidden="true"><rect width="${overallScore * 100}%" height="100%"/></svg><b>${formatNumber(overallScore)}</b> <small>${Math.round(passRate * 100)}% of ${cases} pass</small>`;
  };
  const rows = weakestFirst
    .slice(0, MAX_TAGS)
    .map(([tag = ""]) => [
      link(links.cases(record.id, { tag }), tag),
      ...record.candidates.map((each) => cell(each, tag)),
    ]);
  const scope =
    rows.length < weakestFirst.length ? `the ${rows.length} weakest of ${weakestFirst.length}` : "weakest first";
  return rows.length > 0 && card("Tags", table(header("tag", record.candidates), rows), `overall score, ${scope}`);
}
