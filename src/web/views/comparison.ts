import { html } from "hono/html";
import { isReal } from "../../core/model/comparison.ts";
import type { CandidateComparison } from "../../engine/baseline/compare.ts";
import { changeSentences, checkRows, standingPhrase } from "../../reports/comparison.ts";
import type { CaseRow } from "../case-row.ts";
import { formatSide, type Links } from "../links.ts";
import { bullets, type Content, card, counted, textTable } from "../parts.ts";
import { caseLine, caseTable } from "./cases.ts";
import { banner } from "./verdict.ts";

/** Some of the cases that moved one way, as each side has them. */
export interface Moved {
  before: CaseRow[];
  after: CaseRow[];
  footer?: Content;
  /** The id that a link to another page of the list lands on. */
  anchor?: string;
}

export interface ComparisonPage {
  comparison: CandidateComparison;
  /** The ids of the two runs. */
  before: string;
  after: string;
  broke: Moved;
  fixed: Moved;
}

/** What broke and what was fixed from A to B, under whether the change is real. */
export function comparisonView(page: ComparisonPage, links: Links): Content {
  const { comparison } = page;
  const tone = !isReal(comparison) ? "quiet" : comparison.difference > 0 ? "good" : "bad";
  const none = { count: 0, ids: [] };
  const leftOut = changeSentences({ ...comparison, broke: none, fixed: none });
  const side = (letter: string, candidate: string, run: string): Content =>
    html`<b>${letter}</b> is ${candidate} in <a href="${links.run(run)}">${run}</a>`;
  const sides = [side("A", comparison.baseline, page.before), side("B", comparison.candidate, page.after)];
  const tally = `Of ${counted(comparison.paired, "case")}, ${comparison.broke.count} got worse and ${comparison.fixed.count} better.`;
  return [
    banner(tone, `Against A, B is ${standingPhrase(comparison)}`, bullets([...sides, tally, ...leftOut])),
    card("Scores", textTable(checkRows(comparison))),
    movedCard("Broke or got worse", "broke", page, links),
    movedCard("Fixed or got better", "fixed", page, links),
  ];
}

function movedCard(title: string, way: "broke" | "fixed", page: ComparisonPage, links: Links): Content {
  const { baseline, candidate, [way]: listed } = page.comparison;
  const { before, after, footer, anchor } = page[way];
  const against = formatSide({ run: page.before, candidate: baseline });
  const rows = after.map((row, index) =>
    caseLine(row, links.case({ run: page.after, candidate }, row.id, { against }), [
      ["A", before[index]?.cells.get(baseline)],
      ["B", row.cells.get(candidate)],
    ]),
  );
  const columns = html`<th scope="col">A: ${baseline}</th><th scope="col">B: ${candidate}</th>`;
  return card(
    anchor ? html`<span id="${anchor}">${title}</span>` : title,
    [rows.length > 0 && caseTable(columns, rows), footer],
    counted(listed.count, "case"),
  );
}
