import type { RunRecord } from "../core/model/run.ts";
import { recordJson } from "../engine/masking/names.ts";
import type { Reportable } from "../reports/junit.ts";
import { assembleReport, type RenderedCase, renderCase } from "./report/pages.tsx";
import { pickCases } from "./report/pick-cases.ts";

/** A report is smaller than this many bytes. */
const SIZE_LIMIT = 10_000_000;

/** One self-contained HTML file for any number of runs. What does not fit is left out, passes first, and it says so. */
export async function renderReport(given: Reportable[]): Promise<string> {
  const runs = given
    .map((run) => ({ ...run, record: withSecretsMasked(run.record) }))
    .sort((a, b) => Number(a.record.verdict === "pass") - Number(b.record.verdict === "pass"));
  const { cases, totals } = await pickCases(runs, SIZE_LIMIT);
  const rendered: RenderedCase[] = [];
  let size = 0;
  for (const picked of cases) {
    if (size >= SIZE_LIMIT) break;
    const each = renderCase(picked);
    rendered.push(each);
    size += Buffer.byteLength(each.html);
  }
  // The lists and links around the cases take room too, so shrink in proportion until the whole file fits.
  let [caseCount, runCount] = [rendered.length, runs.length];
  while (true) {
    const html = assembleReport({
      runs: runs.slice(0, runCount),
      omittedRuns: runs.length - runCount,
      cases: rendered.slice(0, caseCount),
      totals,
    });
    const shareThatFits = SIZE_LIMIT / Buffer.byteLength(html);
    if (shareThatFits > 1) return html;
    if (caseCount > 0) caseCount = Math.floor(caseCount * shareThatFits * 0.98);
    else runCount = Math.floor(runCount * shareThatFits * 0.98);
  }
}

function withSecretsMasked(record: RunRecord): RunRecord {
  return JSON.parse(recordJson(record));
}
