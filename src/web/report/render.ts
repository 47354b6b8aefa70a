import type { RunRecord } from "../../core/model/run.ts";
import { recordJson } from "../../engine/masking/names.ts";
import type { ReportableRun } from "../../reports/junit.ts";
import { assembleReport, type RenderedCase, renderCase } from "./pages.tsx";
import { type PickedCase, pickCases } from "./pick-cases.ts";

/** A report is smaller than this many bytes. */
const SIZE_LIMIT = 10_000_000;

/** Sizes are estimated, so aiming a little under the limit usually saves assembling the report again. */
const TARGET_SHARE = 0.98;

/** One self-contained HTML file for any number of runs. What does not fit is left out, passes first, and it says so. */
export async function renderReport(given: ReportableRun[]): Promise<string> {
  const failingFirst = given
    .map((run) => ({ ...run, record: withSecretsMasked(run.record) }))
    .sort((a, b) => Number(a.record.verdict === "pass") - Number(b.record.verdict === "pass"));
  const { runs, cases } = await pickCases(failingFirst, SIZE_LIMIT);
  const rendered = renderWhatFits(cases);
  // The runs' own pages take room too. If the file is too large, shrink it in proportion until it fits.
  let [caseCount, runCount] = [rendered.length, runs.length];
  while (true) {
    const html = assembleReport({
      runs: runs.slice(0, runCount),
      omittedRuns: runs.length - runCount,
      cases: rendered.slice(0, caseCount),
    });
    const shareThatFits = SIZE_LIMIT / Buffer.byteLength(html);
    if (shareThatFits > 1) return html;
    if (caseCount > 0) caseCount = Math.floor(caseCount * shareThatFits * TARGET_SHARE);
    else runCount = Math.floor(runCount * shareThatFits * TARGET_SHARE);
  }
}

/** Renders cases until the report is full. The one that does not fit is left out, with all that follow it. */
function renderWhatFits(cases: PickedCase[]): RenderedCase[] {
  const rendered: RenderedCase[] = [];
  let room = SIZE_LIMIT * TARGET_SHARE;
  for (const picked of cases) {
    const each = renderCase(picked);
    room -= each.size;
    if (room < 0) break;
    rendered.push(each);
  }
  return rendered;
}

function withSecretsMasked(record: RunRecord): RunRecord {
  return JSON.parse(recordJson(record));
}
